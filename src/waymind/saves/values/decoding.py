"""Turns JSON back into values. It calls nothing but constructors that check, and a game's `__setstate__`.

An entry is made blank when it is first referred to, and is filled after all that it refers to. So only in a
cycle does one get another that is still blank, and one that cannot make do with a blank waits for it.
"""

import base64
import enum
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.brains.tree import Node
from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.core.frozen import FrozenMapping
from waymind.core.vec2 import Vec2
from waymind.level.level import Level
from waymind.saves.records import Fields
from waymind.saves.spans import COUNT, index_into, require
from waymind.saves.values.containers import CONTAINERS
from waymind.saves.values.encoding import PLAIN, Json
from waymind.saves.values.forms import FORMS, base_of
from waymind.saves.values.instances import blank_of, method_of, restore
from waymind.saves.values.names import Names, built_in

_SPARE_WEIGHT = 100_000  # parts that a value may gain by holding the same ones many times over


class Decoder:
    def __init__(
        self,
        entries: list[Json],
        buffer: NDArray[Any],
        names: Names,
        handles: Mapping[str, Callable[[Any], Any]],
        level: Level,
    ) -> None:
        self._level = level
        self._entries, self._names = entries, names
        self._buffer, self._unclaimed = buffer, len(buffer)
        self._references = index_into(len(self._entries))
        self._values: dict[int, Any] = {}
        self._weights: dict[int, int] = {}  # of those that have been begun, and zero until they are filled
        self._group_of = handles["$group"]
        self._tags: dict[str, Callable[[Any], Any]] = {
            "$ref": self._value_at,
            "$name": names.of_game,
            "$builtin": built_in,
            "$point": lambda pair: Vec2(*_items(pair)),
            "$enum": lambda parts: _member(*_items(parts)),
            "$tuple": lambda parts: _named_tuple(*_items(parts)),
            "$method": lambda parts: self._method(*_items(parts)),
            "$scalar": lambda parts: _scalar(*_items(parts)),
            "$frozenset": lambda members: frozenset(_items(members)),
            "$frozen_mapping": lambda record: FrozenMapping(checks.instance(record, "a mapping", dict)),
            "$bytes": base64.b64decode,
            "$complex": lambda parts: complex(*_items(parts)),
            "$range": lambda parts: range(*_items(parts)),
            **{tag: handle for tag, handle in handles.items() if tag != "$group"},
        }

    def decode(self, encoded: Json) -> Any:
        postponed = self._fill_from(_references_in(encoded, []))
        for index in list(postponed):
            self._fill_postponed(index, postponed)
        return self._decode(encoded)

    def _fill_from(self, roots: list[int]) -> dict[int, list[int]]:
        """Depth first, with a stack of its own. Returns the parts of those that a cycle has held up."""
        stack: list[tuple[int, list[int] | None]] = [(root, None) for root in reversed(roots)]
        postponed, is_filled = {}, self._weights.get
        while stack:
            index, parts = stack.pop()
            if parts is None:
                if index not in self._weights:
                    self._value_at(index)
                    self._weights[index] = 0
                    stack.append((index, parts := _references_in(self._entries[index], [])))
                    stack += [(part, None) for part in reversed(parts)]
            elif all(map(is_filled, parts)) or all(map(is_filled, self._needs_of(index))):
                self._fill(index, parts)
            else:
                postponed[index] = parts
        return postponed

    def _fill_postponed(self, index: int, postponed: dict[int, list[int]]) -> None:
        if (parts := postponed.pop(index, None)) is not None:
            for need in self._needs_of(index):
                self._fill_postponed(need, postponed)
            self._fill(index, parts)

    def _needs_of(self, index: int) -> list[int]:
        """The parts that filling it looks into: the keys that are hashed, or our constructor's arguments."""
        blank, (_, encoded) = self._values[index], self._entry_at(index)
        if isinstance(blank, set | dict):
            keys = _references_in(encoded[:: 1 if isinstance(blank, set) else 2], [])
            return [key for key in keys if _is_hashed_by_value(self._values[key])]
        if base_of(type(blank)):
            arguments = _references_in(encoded[1], [], but_in="$method")
            return [each for each in arguments if not self._is_known_by_identity(self._values[each])]
        return []

    def _is_known_by_identity(self, value: Any) -> bool:
        kind = type(value)
        return self._names.is_of_game(kind) and not _is_hashed_by_value(value) and base_of(kind) is None

    def _decode(self, encoded: Json) -> Any:
        if type(encoded) is list:
            return tuple([each if type(each) in PLAIN else self._decode(each) for each in encoded])
        if type(encoded) is not dict:
            return encoded
        fields = {name: each if type(each) in PLAIN else self._decode(each) for name, each in encoded.items()}
        if len(fields) != 1 or not (tag := next(iter(fields))).startswith("$"):
            return fields
        if tag not in self._tags:
            raise InputError(f"it has a value of the unknown kind {tag!r}")
        return self._tags[tag](fields[tag])

    def _value_at(self, index: Any) -> Any:
        if index not in self._values:
            tag, parts = self._entry_at(index)
            self._values[index] = self._blank(tag, parts)
        return self._values[index]

    def _entry_at(self, index: Any) -> tuple[str, list[Json]]:
        entry = self._entries[self._references.one(index, "a reference")]
        ((tag, parts),) = entry.items() if type(entry) is dict and len(entry) == 1 else [("", None)]
        if type(parts) is not list:
            raise bad_input(f"value {index}", "a tag with a list", entry)
        return tag, parts

    def _blank(self, tag: str, parts: list[Json]) -> Any:
        if tag in CONTAINERS:
            return (CONTAINERS[tag].blank or CONTAINERS[tag].kind)()
        if tag == "$group":
            return self._group_of([COUNT.one(each, "each id of a group") for each in parts])
        if tag == "$array":
            return self._array(self.decode(parts[0]), *parts[1:])
        if tag == "$objects":
            return np.empty(len(parts[1]), object).reshape(parts[0])
        if tag != "$instance":
            raise InputError(f"it has a value of the unknown kind {tag!r}")
        return blank_of(self._decode(parts[0]))

    def _fill(self, index: int, parts: list[int]) -> None:
        blank, (tag, encoded) = self._values[index], self._entry_at(index)
        # To hash or to tick what holds the same parts twice at each of many levels would take for ever.
        is_walked = _is_hashed_by_value(blank) or isinstance(blank, Node)
        weight = 1 + sum(self._weights.get(part, 0) for part in parts) * is_walked
        require(weight <= len(self._entries) + _SPARE_WEIGHT, "a value holds the same parts too many times")
        if tag in CONTAINERS:
            CONTAINERS[tag].fill(blank, self._decode(encoded))
        elif tag == "$objects":
            for at, item in enumerate(_items(self._decode(encoded[1]))):
                blank.flat[at] = item
        elif tag == "$instance":
            _, fields, state = self._decode(encoded)
            if base := base_of(type(blank)):
                FORMS[base].fill(blank, Fields(fields, base.__name__), self._level)
            restore(blank, state, FORMS[base].attributes if base else ())
        self._weights[index] = weight

    def _array(self, description: Any, shape: Any, offset: Any) -> NDArray[Any]:
        dtype = np.lib.format.descr_to_dtype(description)
        size = math.prod(COUNT.one(side, "each side of an array") for side in shape) * dtype.itemsize
        self._unclaimed -= size  # or many could be copied out of the same bytes
        content = self._buffer[COUNT.one(offset, "the offset of an array") :][:size]
        require(self._unclaimed >= 0 and len(content) == size, "an array must lie within its bytes")
        return np.frombuffer(content, dtype).reshape(shape).copy()

    def _method(self, owner: Any, name: Any) -> Any:
        kind = owner if isinstance(owner, type) else type(owner)
        if not (self._names.is_of_game(kind) or base_of(kind)):
            raise bad_input("the owner of a method", "a brain or one of the game's objects", kind)
        return method_of(owner, name)


def _references_in(encoded: Json, found: list[int], but_in: str | None = None) -> list[int]:
    if type(encoded) is dict and "$ref" in encoded and len(encoded) == 1:
        found.append(COUNT.one(encoded["$ref"], "a reference"))
    elif type(encoded) is list or (type(encoded) is dict and but_in not in encoded):
        for each in encoded.values() if type(encoded) is dict else encoded:
            if type(each) not in PLAIN:
                _references_in(each, found, but_in)
    return found


def _items(parts: object) -> tuple[Any, ...]:
    """A range in their place could be of any length, in a few bytes."""
    return checks.instance(parts, "the parts of a value", tuple)


def _is_hashed_by_value(value: object) -> bool:
    return type(value).__hash__ not in (None, object.__hash__)


def _member(kind: Any, name: Any) -> enum.Enum:
    if not (isinstance(kind, type) and issubclass(kind, enum.Enum)):
        raise bad_input("the class of an enum's member", "an enum", kind)
    if issubclass(kind, enum.Flag):
        return kind(COUNT.one(name, f"a value of {kind.__name__}"))
    if name not in kind.__members__:
        raise InputError(f"it names {kind.__name__}.{name}, which is no member")
    return kind[name]


def _named_tuple(kind: Any, items: tuple[Any, ...]) -> Any:
    if not (isinstance(kind, type) and issubclass(kind, tuple)):
        raise bad_input("the class of a tuple", "derived from tuple", kind)
    if len(items) != len(getattr(kind, "_fields", items)):
        raise bad_input(f"the items of {kind.__name__}", "one for each of its fields", items)
    return tuple.__new__(kind, _items(items))


def _scalar(name: Any, value: Any) -> Any:
    dtype = np.dtype(checks.instance(name, "the type of a number", str))
    require(dtype.kind in "biufU" and type(value) in PLAIN, "a NumPy scalar must be a number or a string")
    with np.errstate(all="ignore"):
        return dtype.type(value)
