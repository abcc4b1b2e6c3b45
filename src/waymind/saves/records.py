"""The records that a save is made of: how one is written, and how its fields are read and checked."""

from collections import deque
from collections.abc import Iterable, KeysView, Mapping
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.arrays import FloatGrid
from waymind.core.errors import InputError, bad_input
from waymind.core.limits import MAX_MAGNITUDE
from waymind.core.vec2 import Vec2
from waymind.level.frame import Frame
from waymind.level.rects import Patch, Rect
from waymind.saves.spans import FLAG, Columns, Span, checked_columns, extent_of, require

Kind = TypeVar("Kind")


class Fields:
    def __init__(self, record: object, name: str) -> None:
        self._record, self.name = checks.instance(record, name, dict), name

    def __getitem__(self, key: str) -> Any:
        """Unchecked."""
        try:
            return self._record[key]
        except KeyError:
            raise InputError(f"{self.name} has no {key}") from None

    def keys(self) -> KeysView[str]:
        return self._record.keys()

    def argument(self, key: str) -> Any:
        """For a constructor to go through. A range, or lists that share lists, could be of any length."""
        unseen = [self[key]]
        while unseen:
            if isinstance(value := unseen.pop(), tuple):
                unseen.extend(value)
            elif isinstance(value, list | deque | range):
                raise InputError(f"{self.name}.{key} must not hold a {type(value).__name__}")
        return self[key]

    def number(self, key: str, span: Span) -> Any:
        return span.one(self[key], f"{self.name}.{key}")

    def flag(self, key: str) -> bool:
        return bool(self.number(key, FLAG))

    def numbers(self, key: str, span: Span) -> list[Any]:
        return [span.one(each, f"each of {self.name}.{key}") for each in self.of(key, tuple)]

    def point(self, key: str, x: Span, y: Span) -> Vec2:
        name, pair = f"{self.name}.{key}", self.of(key, tuple)
        if len(pair) != 2:
            raise bad_input(name, "a pair of numbers (x, y)", pair)
        return Vec2(x.one(pair[0], f"the x of {name}"), y.one(pair[1], f"the y of {name}"))

    def of(self, key: str, kind: type[Kind]) -> Kind:
        return checks.instance(self[key], f"{self.name}.{key}", kind)

    def optional(self, key: str, kind: type[Kind]) -> Kind | None:
        return None if self[key] is None else self.of(key, kind)

    def all_of(self, key: str, kind: type[Kind]) -> list[Kind]:
        return [checks.instance(each, f"each of {self.name}.{key}", kind) for each in self.of(key, tuple)]

    def record(self, key: str) -> "Fields":
        return Fields(self[key], f"{self.name}.{key}")

    def records(self, key: str) -> list["Fields"]:
        return [Fields(each, f"{self.name}.{key}[{index}]") for index, each in enumerate(self.of(key, tuple))]

    def array(self, key: str, span: Span, shape: tuple[int | None, ...]) -> NDArray[Any]:
        """A new one. A side of `None` may have any length."""
        name, array = f"{self.name}.{key}", self._take(key)
        if array.ndim != len(shape) or any(
            s not in (None, n) for s, n in zip(shape, array.shape, strict=True)
        ):
            raise bad_input(f"the shape of {name}", str(shape).replace("None", "n"), array.shape)
        return span.many(array, name)

    def table(self, key: str, spans: Mapping[str, Span], rows: int | None = None) -> Columns:
        return checked_columns(self._take(key), spans, f"{self.name}.{key}", rows)

    def points(self, key: str, frame: Frame) -> NDArray[np.float64]:
        """On the level, in cell units."""
        points, extent = self.array(key, Span(float), (None, 2)), extent_of(frame)
        extent.x.many(points[:, 0], f"the x of {self.name}.{key}")
        extent.y.many(points[:, 1], f"the y of {self.name}.{key}")
        return points

    def rect(self, key: str, frame: Frame) -> Rect:
        sides = self.numbers(key, Span(int, 0))
        if len(sides) != 4 or not (
            sides[0] <= sides[2] <= frame.columns and sides[1] <= sides[3] <= frame.rows
        ):
            raise bad_input(
                f"{self.name}.{key}", "the left, top, right and bottom of cells on the level", sides
            )
        return Rect(*sides)

    def patch(self, key: str, frame: Frame) -> Patch | None:
        if self[key] is None:
            return None
        fields = self.record(key)
        rect = fields.rect("rect", frame)
        return Patch(rect, fields.array("mask", FLAG, rect.shape))

    def overlays(self, frame: Frame) -> tuple[FloatGrid | None, Patch | None]:
        """The extra costs and the closed cells that routes are planned with."""
        span = Span(float, 0, MAX_MAGNITUDE)
        extra_cost = None if self["extra_cost"] is None else self.array("extra_cost", span, frame.shape)
        return extra_cost, self.patch("blocked", frame)

    def _take(self, key: str) -> NDArray[Any]:
        """An array serves once, and is then marked. Or a small file could fill the memory with copies."""
        array = self.of(key, np.ndarray)
        require(array.flags.writeable, f"{self.name}.{key} must be an array of its own")
        array.flags.writeable = False
        return array


class Record(dict[str, Any]):
    """Fields to be written in place, as a JSON object. A game's dictionary is a value with an identity."""


class Palette(Generic[Kind]):
    """Lists each of some objects once, for a table to refer to by index. `None` is -1.

    Those of just the class `alike` count as one if they are equal, as a game may make one for each agent.
    """

    def __init__(self, alike: type | None = None) -> None:
        self.items: list[Kind] = []
        self._alike, self._indices = alike, dict[object, int]({id(None): -1})

    def index(self, item: Kind | None) -> int:
        if id(item) not in self._indices:
            index = len(self.items)
            if type(item) is self._alike:
                index = self._indices.setdefault(item, index)
            if index == len(self.items):
                self.items.append(cast(Kind, item))
            self._indices[id(item)] = index
        return self._indices[id(item)]

    def indices(self, items: Iterable[Kind | None]) -> NDArray[np.int32]:
        return np.array([self.index(item) for item in items], np.int32)


def rect_record(rect: Rect) -> tuple[int, ...]:
    return tuple(map(int, rect))


def patch_record(patch: Patch | None) -> Record | None:
    return patch and Record(rect=rect_record(patch.rect), mask=patch.mask.view())


def overlays_record(extra_cost: FloatGrid | None, closed: Patch | None) -> Record:
    """Others may share the arrays, so it has views, which are saved as arrays of their own."""
    return Record(extra_cost=None if extra_cost is None else extra_cost.view(), blocked=patch_record(closed))
