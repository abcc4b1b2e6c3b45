"""Declares what each attribute is to a copy, and checks the tables of one that is unpickled."""

import functools
import inspect
import typing
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar

import numpy as np

from waymind.core.arrays import layout_in
from waymind.core.errors import InputError, bad_input

Value = TypeVar("Value")
Fields = TypeVar("Fields", bound=tuple[Any, ...])

Saved: TypeAlias = Annotated[Value, "saved"]
"""It cannot be worked out from anything else, so a copy holds it."""

Derived: TypeAlias = Annotated[Value, "derived"]
"""It follows from what is saved, so a copy makes it again."""

Scratch: TypeAlias = Annotated[Value, "scratch"]
"""It is written before it is read, so a copy starts with none."""


class Stateful:
    """An object whose class annotates every attribute as `Saved`, `Derived` or `Scratch`."""

    _saved_hints: ClassVar[dict[str, Any]] = {}
    _unsaved_names: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        for name, hint in inspect.get_annotations(cls).items():
            marks = getattr(hint, "__metadata__", ())
            if "saved" in marks:
                cls._saved_hints = cls._saved_hints | {name: hint}
            elif "derived" in marks or "scratch" in marks:
                cls._unsaved_names |= {name}

    def _make_unsaved(self) -> None:
        """Set the derived and the scratch attributes. It is called on each copy, and by `__init__`."""

    def __getstate__(self) -> dict[str, Any]:
        """What is not declared is kept too, since a game may put attributes of its own on a world."""
        state: Any = super().__getstate__()
        attributes = state[0] | state[1] if isinstance(state, tuple) else state  # a subclass may have slots
        return {name: value for name, value in attributes.items() if name not in self._unsaved_names}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        owner = type(self).__name__
        for name, hint in self._saved_hints.items():
            if name not in saved:
                raise _of_another_version(
                    f"the attributes of {owner}", sorted(self._saved_hints), sorted(saved)
                )
            check_layout(saved[name], hint, f"{owner}.{name}")
        for name, value in saved.items():
            setattr(self, name, value)
        self._make_unsaved()


def check_layout(value: Any, hint: Any, name: str) -> None:
    """Refuse an array, alone or in a named tuple, that is not as annotated. A kernel would misread it."""
    if layout := layout_in(hint):
        expected = np.dtype(layout.dtype), layout.ndim, True
        found = (
            (value.dtype, value.ndim, value.flags.c_contiguous) if isinstance(value, np.ndarray) else value
        )
        if found != expected:
            raise _of_another_version(f"the layout of {name}", "this version's", found)
    elif isinstance(value, tuple) and hasattr(value, "_fields"):
        for field, field_hint in _field_hints(type(value)).items():
            check_layout(getattr(value, field), field_hint, f"{name}.{field}")


def unpickled(kind: Callable[..., Fields], *fields: Any) -> Fields:
    """A checked named tuple, for the `__reduce__` of one that is pickled outside any `Stateful`."""
    value = kind(*fields)
    check_layout(value, kind, type(value).__name__)
    return value


@functools.cache
def _field_hints(kind: type) -> dict[str, Any]:
    return typing.get_type_hints(kind, include_extras=True)


def _of_another_version(name: str, expected: object, found: object) -> InputError:
    return bad_input(name, f"{expected} (a pickle opens only in the waymind that made it)", found)
