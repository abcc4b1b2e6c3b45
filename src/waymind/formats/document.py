"""What every reader gives: a file's layers in its own pixels, with y down, and nothing yet judged solid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from waymind.core.affine import IDENTITY, ZERO, Affine
from waymind.core.names import folded
from waymind.core.vec2 import Vec2
from waymind.formats.outlines import Outline

_PIXEL = Vec2(1, 1)


@dataclass(frozen=True, eq=False)
class Label:
    """What an editor says of a group, a layer, a tile or an object. The first name is the best."""

    names: Sequence[str] = ()
    properties: Mapping[str, Any] = field(default_factory=dict)
    defaults: Mapping[str, str] = field(default_factory=dict)  # the properties that a class gives, and which


Labels: TypeAlias = tuple[Label, ...]  # from the most general to the most particular


def properties_in(labels: Labels) -> dict[str, Any]:
    """Those that are filled in, by their folded names. The most particular wins."""
    return {
        folded(key): value
        for label in labels
        for key, value in label.properties.items()
        if value is not None and value != ""
    }


@dataclass(frozen=True, eq=False)
class Piece:
    """A kind of tile, or an object.

    Attributes:
        labels: Its own.
        outline: Where it is; for a tile, from the corner of its cell. `None` is exactly that cell.
        colliders: The shapes that collide in its stead.
    """

    labels: Labels = ()
    outline: Outline | None = None
    colliders: Sequence[tuple[Label, Outline]] = ()


@dataclass(frozen=True)
class Item:
    """An object: an obstacle or a marker, once it has been judged."""

    id: int | str
    name: str
    class_: str
    outline: Outline
    labels: Labels = ()
    colliders: Sequence[tuple[Label, Outline]] = ()
    is_note: bool = False  # text on the map, which is never in the way


class Tiles(NamedTuple):
    """A `[y, x]` grid of numbers. Those that are keys of `kinds` are tiles, and the rest are empty."""

    grid: NDArray[Any]
    kinds: Mapping[int, Piece]
    size: Vec2 = _PIXEL
    origin: Vec2 = ZERO


@dataclass(frozen=True)
class Layer:
    name: str
    kind: str
    labels: Labels = ()  # of its groups from the outermost, and then its own
    tiles: Tiles | None = None
    items: Sequence[Item] = ()

    def all_labels(self) -> Iterator[Label]:
        yield from self.labels
        kinds = dict.fromkeys(self.tiles.kinds.values()) if self.tiles else ()
        pieces: list[Piece | Item] = [*kinds, *self.items]
        for piece in pieces:
            yield from piece.labels
            yield from (label for label, _ in piece.colliders)


class Pose(NamedTuple):
    """Where a map lies whose file has units of its own, with y up."""

    resolution: float  # units to a pixel
    origin: Vec2  # of its bottom left corner


class Document(NamedTuple):
    """One level of a file.

    Attributes:
        format: What kind of file it is.
        layers: From the bottom up.
        size: The declared size, whose height `y_up` mirrors in.
        tile_size: The grid to use if no layer of tiles has a bearing on the level.
        bounds: The low and high corners, where they are not the origin and `size`.
        levels: The names of all the levels of a file that may have several.
        level: The name of this one.
        projection: From its ground to the editor's screen.
        pose: Its place in the world, if the file gives one.
        project: The file that its classes are from.
        notes: What a reader has skipped, or finds doubtful.
    """

    format: str
    layers: Sequence[Layer]
    size: Vec2
    tile_size: Vec2 = _PIXEL
    bounds: tuple[Vec2, Vec2] | None = None
    levels: Sequence[str] = ()
    level: str | None = None
    projection: Affine = IDENTITY
    pose: Pose | None = None
    project: str | None = None
    notes: Sequence[str] = ()


class Placed(NamedTuple):
    """A map of a world. Only those of one `world` and one `depth` can adjoin."""

    name: str
    document: Document
    corner: Vec2 | None  # on the editor's screen, if it has a place there
    world: int = 0
    depth: int = 0


class WorldDocument(NamedTuple):
    """All the levels of a file."""

    format: str
    maps: Sequence[Placed]
    levels: Sequence[str]
