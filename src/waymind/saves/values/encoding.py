"""Turns values into JSON. A tuple is an array, a record an object, and anything else an object of one tag.

What has an identity is an entry in a list, and is referred to. So what is shared stays so, and a chain of
objects may be of any length.
"""

import base64
import enum
from collections import deque
from collections.abc import Callable, Mapping
from types import MethodType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.errors import InputError
from waymind.core.frozen import FrozenMapping
from waymind.core.vec2 import Vec2
from waymind.level.level import Level
from waymind.saves.records import Record
from waymind.saves.spans import require
from waymind.saves.values.containers import CONTAINERS, TAGS
from waymind.saves.values.forms import FORMS, base_of
from waymind.saves.values.instances import is_plain_class, name_of_method, state_of
from waymind.saves.values.names import Names
from waymind.world.handles.group import Group

Json: TypeAlias = Any
Handles: TypeAlias = Mapping[type, Callable[[Any], Json]]
_Place: TypeAlias = tuple[Any, str, Any]  # the place that holds it, and a format and a key for the step

PLAIN = frozenset([type(None), bool, int, float, str])


class At(NamedTuple):
    """A value with what the game would call it, for errors."""

    label: str
    value: Any


class _Unsavable(InputError):
    """Its message says where, already."""


class Encoder:
    def __init__(self, level: Level, names: Names, handles: Handles) -> None:
        self._entries: dict[int, Json] = {}
        self._buffers: list[bytes] = []  # of the arrays
        self._level, self._names, self._handles = level, names, handles
        self._indices: dict[int, tuple[int, Any]] = {}  # by `id`, with the value, so that no other gets that
        self._pending: deque[tuple[int, Any, _Place]] = deque()
        self._buffered = 0

    def encode(self, value: Any, label: str) -> Json:
        encoded = self._encode(value, (None, "{}", label))
        while self._pending:
            index, held, place = self._pending.popleft()
            self._entries[index] = self._guarded(self._entry_of, held, place)
        return encoded

    def take_new(self) -> tuple[list[Json], bytes]:
        """The entries, and the bytes of the arrays, since it was last asked."""
        new = list(self._entries.values()), b"".join(self._buffers)
        self._entries, self._buffers = {}, []
        return new

    def _encode(self, value: Any, place: _Place) -> Json:
        kind = type(value)
        if kind in PLAIN:
            return value
        if kind is tuple:
            return self._each(value, place)
        if kind is Record:
            return self._fields(value, place)
        if kind is Vec2:
            return {"$point": self._each(value, place)}
        if kind is At:
            return self._encode(value.value, (None, "{}", value.label))
        if id(value) in self._indices:
            return {"$ref": self._indices[id(value)][0]}
        if tagged := self._guarded(self._tagged, value, place):
            return tagged
        index = len(self._indices)
        self._indices[id(value)] = index, value
        self._pending.append((index, value, place))
        return {"$ref": index}

    def _each(self, values: Any, place: _Place, step: str = "[{}]") -> list[Json]:
        return [
            value if type(value) in PLAIN else self._encode(value, (place, step, index))
            for index, value in enumerate(values)
        ]

    def _fields(self, record: Record, place: _Place) -> Json:
        if len(record) == 1 and next(iter(record)).startswith("$"):  # it would read as a tag
            return self._encode(dict(record), place)
        return {
            name: value if type(value) in PLAIN else self._encode(value, (place, ".{}", name))
            for name, value in record.items()
        }

    def _tagged(self, value: Any, place: _Place) -> Json:
        """What has no identity to keep, or one that the world keeps. For anything else, `None`."""
        kind = type(value)
        if kind is Group:  # each is a handle of its own, which may serve as a team or a key
            return None
        for base in kind.__mro__:
            if base in self._handles:
                return self._handles[base](value)
        if named := self._names.encode(value):
            return named
        if isinstance(value, enum.Enum):
            return {
                "$enum": [self._name_of(kind), value.value if isinstance(value, enum.Flag) else value.name]
            }
        if isinstance(value, tuple):
            require(not getattr(value, "__dict__", None), "it is a tuple with attributes besides its items")
            return {"$tuple": [self._name_of(kind), self._each(value, place)]}
        if kind is MethodType and (name := name_of_method(value)):
            return {"$method": [self._encode(value.__self__, (place, ".{}", "__self__")), name]}
        if isinstance(value, np.generic) and type(value.item()) in PLAIN and value.dtype.kind in "biufU":
            return {"$scalar": [value.dtype.str, value.item()]}
        if kind is frozenset:
            return {"$frozenset": self._each(value, place, " (a member)")}
        if kind is FrozenMapping:
            return {"$frozen_mapping": self._fields(Record(value), place)}
        if kind is bytes:
            return {"$bytes": base64.b64encode(value).decode()}
        if kind is complex:
            return {"$complex": [value.real, value.imag]}
        return {"$range": [value.start, value.stop, value.step]} if kind is range else None

    def _entry_of(self, value: Any, place: _Place) -> Json:
        kind = type(value)
        if kind in TAGS:
            return {TAGS[kind]: self._parts_of(value, place)}
        if kind is Group:
            return self._handles[Group](value)
        if kind is np.ndarray:
            return self._array(value, place)
        if callable(value) and hasattr(value, "__name__") and not self._names.is_of_game(kind):
            raise InputError(f"it is {_title_of(value)}, which is not in `types`")
        name, base = self._name_of(kind), base_of(kind)
        if not is_plain_class(kind):
            raise InputError(f"it is {_title_of(kind, 'an instance of')}, which keeps more than attributes")
        fields = self._fields(FORMS[base].fields_of(value, self._level), place) if base else None
        state = state_of(value, FORMS[base].attributes if base else ())
        return {"$instance": [name, fields, self._encode(state, place)]}

    def _parts_of(self, container: Any, place: _Place) -> list[Json]:
        parts = list(CONTAINERS[TAGS[type(container)]].parts_of(container))
        if not isinstance(container, dict):
            return self._each(parts, place, " (a member)" if type(container) is set else "[{}]")
        encoded: list[Json] = []
        for key, value in zip(parts[::2], parts[1::2], strict=False):
            encoded += (
                self._encode(key, (place, " (a key)", None)),
                self._encode(value, (place, "[{!r}]", key)),
            )
        return encoded + self._each(parts[len(encoded) :], place, ".default_factory")

    def _array(self, array: NDArray[Any], place: _Place) -> Json:
        if array.dtype == object:
            return {"$objects": [list(array.shape), self._each(array.flat, place, ".flat[{}]")]}
        if array.dtype.hasobject:
            raise InputError(f"it is an array of {array.dtype}, whose values are not in its bytes")
        offset, self._buffered = self._buffered, self._buffered + array.nbytes
        self._buffers.append(array.tobytes())
        dtype = np.lib.format.dtype_to_descr(array.dtype)
        return {"$array": [self._encode(dtype, place), list(array.shape), offset]}

    def _name_of(self, kind: type) -> Json:
        if named := self._names.encode(kind):
            return named
        raise InputError(f"it is {_title_of(kind, 'an instance of')}, which is not in `types`")

    def _guarded(self, encode: Callable[[Any, _Place], Json], value: Any, place: _Place) -> Json:
        try:
            return encode(value, place)
        except _Unsavable:
            raise
        except Exception as error:  # a game's `__getstate__` may raise anything
            raise _Unsavable(f"{_label_of(place)} cannot be saved: {error}") from error


def _title_of(thing: Any, article: str = "") -> str:
    noun = "the class" if isinstance(thing, type) else "the function"
    return f"{article or noun} {getattr(thing, '__qualname__', thing.__name__)}"


def _label_of(place: _Place | None) -> str:
    steps = []
    while place:
        place, step, key = place
        steps.append(step.format(key))
    return "".join(reversed(steps))
