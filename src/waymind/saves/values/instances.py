"""A game's objects: what to keep of one, and how to put that back with no `__init__`."""

import inspect
from collections.abc import Collection
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType
from typing import Any

from waymind.core.errors import InputError, bad_input
from waymind.saves.records import Record


def is_plain_class(kind: type) -> bool:
    """Whether all that an instance holds is in attributes, and none of it in a base that is written in C."""
    return not any(isinstance(vars(base).get("__new__"), BuiltinFunctionType) for base in kind.__mro__[:-1])


def blank_of(kind: Any, base: type = object) -> Any:
    if not (isinstance(kind, type) and issubclass(kind, base) and is_plain_class(kind)):
        raise bad_input("a class", f"derived from {base.__name__}, and keep only attributes", kind)
    return object.__new__(kind)


def state_of(instance: Any, ours: Collection[str] = ()) -> Any:
    """What its class's `__setstate__` is to be given, or else its attributes. Some are waymind's to keep."""
    state = (
        instance.__getstate__() if _games_own(type(instance), "__getstate__") else _state_by_default(instance)
    )
    if _games_own(type(instance), "__setstate__") and not ours:
        return state
    if isinstance(state, tuple) and len(state) == 2:  # as `object.__getstate__` gives it, with slots
        state = (state[0] or {}) | (state[1] or {})
    if not (state is None or isinstance(state, dict)):
        raise InputError("its `__getstate__` must return a dictionary of attributes")
    return Record({name: value for name, value in (state or {}).items() if name not in ours})


def restore(blank: Any, state: Any, ours: Collection[str] = ()) -> None:
    """Those attributes that are waymind's have been checked and set, and the state may not replace them."""
    kind = type(blank)
    if ours or not _games_own(kind, "__setstate__"):
        if not (
            isinstance(state, dict) and all(isinstance(name, str) and name not in ours for name in state)
        ):
            raise bad_input(f"the state of {kind.__name__}", "its own attributes", state)
        for name, value in state.items() if ours else ():
            if not callable(value) and _is_our_method(getattr(kind, name, None)):
                raise bad_input(f"{kind.__name__}.{name}", "a method", value)
    if _games_own(kind, "__setstate__"):
        if state is not None:  # as in a pickle
            blank.__setstate__(_attributes_of(blank) | state if ours else state)
        return
    for name, value in state.items():
        if isinstance(slot := getattr(kind, name, None), MemberDescriptorType):
            slot.__set__(blank, value)
        else:
            vars(blank)[name] = value


def name_of_method(method: MethodType) -> str | None:
    """The name that `method_of` would find it by, if there is one."""
    kind = method.__self__ if isinstance(method.__self__, type) else type(method.__self__)
    for name in method.__func__.__name__, *(name for base in kind.__mro__ for name in vars(base)):
        if _function_of(kind, name) is method.__func__:
            return name
    return None


def method_of(owner: Any, name: Any) -> MethodType:
    kind = owner if isinstance(owner, type) else type(owner)
    if not isinstance(name, str) or _function_of(kind, name) is None:
        raise InputError(f"it names the method {name!r}, which {kind.__name__} does not have")
    method: MethodType = getattr(owner, name)
    return method


def _function_of(kind: type, name: str) -> FunctionType | None:
    """A method of the game's, or of a brain. A save may not name one of the world's, such as `save`."""
    function = inspect.getattr_static(kind, name, None)
    function = function.__func__ if isinstance(function, classmethod) else function
    if not isinstance(function, FunctionType) or name.endswith("__"):
        return None
    return function if not _is_ours(function) or function.__module__.startswith("waymind.brains") else None


def _state_by_default(instance: object) -> Any:
    """Its attributes, or with slots a pair, as in a pickle. `Bag[int]()` has one that only typing needs."""
    state: Any = object.__getstate__(instance)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    attributes = dict(attributes or {})
    attributes.pop("__orig_class__", None)
    return (attributes or None, slots) if slots else attributes


def _attributes_of(instance: object) -> dict[str, Any]:
    state = _state_by_default(instance)
    return (state[0] or {}) | state[1] if isinstance(state, tuple) else dict(state)


def _is_our_method(thing: object) -> bool:
    return isinstance(thing, FunctionType) and _is_ours(thing)


def _games_own(kind: type, method: str) -> bool:
    """Not if `dataclass` has made it, for slots: that one goes by the order of the fields."""
    function = getattr(kind, method, None)
    return (
        isinstance(function, FunctionType) and not _is_ours(function) and function.__module__ != "dataclasses"
    )


def _is_ours(function: FunctionType) -> bool:
    """The demos are games like any other."""
    module = function.__module__ or ""
    return module.startswith("waymind.") and not module.startswith("waymind.cli.")
