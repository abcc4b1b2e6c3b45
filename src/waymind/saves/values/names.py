"""The classes and functions that a save may name. Nothing else is ever looked up."""

import inspect
from collections.abc import Hashable, Mapping
from types import MethodType
from typing import Any

from waymind.brains.tree import Node
from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.saves.values.forms import BUILT_IN

_BUILT_IN_NAMES = {id(thing): name for name, thing in BUILT_IN.items()}


class Names:
    """A game's `types`, beside waymind's own. A name may stand in both."""

    def __init__(self, types: Any) -> None:
        self._things = _checked_types(types)
        self._names = {_identity(thing): name for name, thing in reversed(self._things.items())}
        self.used: dict[str, None] = {}  # of the game's, in order

    def __contains__(self, name: str) -> bool:
        return name in self._things

    def encode(self, thing: object) -> dict[str, str] | None:
        if id(thing) in _BUILT_IN_NAMES:
            return {"$builtin": _BUILT_IN_NAMES[id(thing)]}
        if (name := self._names.get(_identity(thing))) is None:
            return None
        self.used[name] = None
        return {"$name": name}

    def of_game(self, name: Any) -> Any:
        if name not in self._things:
            raise not_in_types([name])
        return self._things[name]

    def is_of_game(self, thing: object) -> bool:
        return _identity(thing) in self._names and id(thing) not in _BUILT_IN_NAMES


def built_in(name: Any) -> Any:
    if name not in BUILT_IN:
        raise InputError(f"it names {name!r}, which this waymind does not have")
    return BUILT_IN[name]


def not_in_types(names: list[str]) -> InputError:
    return InputError(f"it names {', '.join(map(repr, names))}, which `types` must have")


def _identity(thing: object) -> Hashable:
    """A bound method is made anew at each look."""
    return (id(thing.__self__), id(thing.__func__)) if isinstance(thing, MethodType) else id(thing)


def _checked_types(types: Any) -> dict[str, Any]:
    if isinstance(types, Mapping):
        for name, thing in types.items():
            checks.instance(name, "each name in types", str)
            if not (callable(thing) or isinstance(thing, Node)):
                raise bad_input(f"types[{name!r}]", "a class, a function or the root of a tree", thing)
        return dict(types)
    if inspect.isclass(types) or not checks.is_collection(types):  # an enum can be iterated
        raise bad_input("types", "a list of classes and functions, or a dictionary of them by name", types)
    things: dict[str, Any] = {}
    for thing in types:
        if not (callable(thing) and isinstance(name := getattr(thing, "__name__", None), str)):
            raise bad_input("each of types", "a class or a function, or else be named in a dictionary", thing)
        if things.setdefault(name, thing) != thing:
            raise InputError(f"two of types are called {name!r}: give a dictionary, with a name for each")
    return things
