"""What can be added to a level, as frozen data in world units."""

import math
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, Self

from waymind.core import checks
from waymind.core.affine import Affine
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.core.names import tidy
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.doors import Door
from waymind.level.lamps import Lamp
from waymind.level.traversals import Traversal, check_traversal


@dataclass(frozen=True, kw_only=True)
class Matter:
    """What fills a cell or a shape, whatever its outline."""

    height: float = math.inf
    base: float = 0.0
    traversal: str | Traversal | Door | None = None
    blocks_sight: bool = True
    blocks_movement: bool = True

    def __post_init__(self) -> None:
        base = checks.non_negative(self.base, "base")
        height = checks.non_negative(self.height, "height", infinite=True)
        if height < base:
            raise bad_input("height", f"at least the base, {base:g}: it is the top", self.height)
        _check_crossing(self.traversal)
        set_fields(
            self,
            height=height,
            base=base,
            blocks_sight=checks.flag(self.blocks_sight, "blocks_sight"),
            blocks_movement=checks.flag(self.blocks_movement, "blocks_movement"),
        )


@dataclass(frozen=True, kw_only=True)
class _Named(Matter):
    name: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.instance(self.name, "name", str)


@dataclass(frozen=True)
class Box(_Named):
    """A rectangle of `size` (along x, along y), turned by `angle` degrees about its `center`.

    The attributes below are keywords that every shape takes.

    Attributes:
        height: Its top. A pit has height 0.
        base: Its underside. A beam has one above 0.
        traversal: How it can be crossed: `"jump"`, `"climb"`, `"crouch"`, a `Traversal` or a `Door`.
        blocks_sight: False for glass.
        blocks_movement: False for smoke.
        name: What `level.obstacles(name=...)` finds it by.
    """

    center: Vec2
    size: Vec2
    angle: float = 0.0

    if TYPE_CHECKING:  # any pair goes in, and a Vec2 comes out

        def __init__(self, center: PointLike, size: PointLike, angle: float = 0.0, **matter: Any) -> None: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        size = checks.point(self.size, "size")
        if min(size) < 0:
            raise bad_input("size", "zero or more on both axes", self.size)
        center, angle = checks.point(self.center, "center"), checks.number(self.angle, "angle")
        set_fields(self, center=center, size=size, angle=angle)

    @property
    def points(self) -> tuple[Vec2, ...]:
        """The four corners."""
        x, y = self.size / 2
        corners = (Vec2(-x, -y), Vec2(x, -y), Vec2(x, y), Vec2(-x, y))
        return tuple(self.center + corner.rotated(self.angle) for corner in corners)


@dataclass(frozen=True)
class Circle(_Named):
    """A disc. It takes the same keywords as a `Box`."""

    center: Vec2
    radius: float

    if TYPE_CHECKING:

        def __init__(self, center: PointLike, radius: float, **matter: Any) -> None: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        center, radius = checks.point(self.center, "center"), checks.non_negative(self.radius, "radius")
        set_fields(self, center=center, radius=radius)


@dataclass(frozen=True)
class Polygon(_Named):
    """Any outline through `points`.

    With `closed=False` it is a line of wall with no inside. It takes the same keywords as a `Box`.
    """

    points: tuple[Vec2, ...]
    _: KW_ONLY
    closed: bool = True

    if TYPE_CHECKING:

        def __init__(self, points: Any, *, closed: bool = True, **matter: Any) -> None: ...

    def __post_init__(self) -> None:
        super().__post_init__()
        closed = checks.flag(self.closed, "closed")
        points = tuple(Vec2(x, y) for x, y in checks.points(self.points, "points").tolist())
        if len(points) < (3 if closed else 2):
            raise bad_input("points", "at least three, or two with closed=False", self.points)
        set_fields(self, points=points, closed=closed)

    @property
    def center(self) -> Vec2:
        """The mean of the points."""
        return sum(self.points, Vec2(0.0, 0.0)) / len(self.points)

    def _placed(self, center: Vec2, turn: float) -> Self:
        pivot = self.center
        return replace(self, points=tuple(center + (point - pivot).rotated(turn) for point in self.points))


Shape = Box | Circle | Polygon


@dataclass(frozen=True)
class Link:
    """A way from one point to another, whatever lies between: a ladder, a zip line, a teleporter.

    Attributes:
        cost: The whole cost of taking it, as a length. By default its own length, or one tile
            if it is instant or joins two areas.
        one_way: Whether it leads only from `start` to `end`.
        traversal: The state machine that takes a body along it. With `None`, any body may use the
            link, and travels it in the time that walking `cost` would take. An instant one may have a `Door`.
        height: What the elevations of the traversal's phases are shares of.
        name: What `level.obstacles(name=...)` finds it by.
        instant: Whether a body is at one end and then at the other, as on stairs or a teleporter.
    """

    start: Vec2
    end: Vec2
    _: KW_ONLY
    cost: float | None = None
    one_way: bool = False
    traversal: str | Traversal | Door | None = None
    height: float = 1.0
    name: str = ""
    instant: bool = False

    if TYPE_CHECKING:

        def __init__(self, start: PointLike, end: PointLike, **options: Any) -> None: ...

    def __post_init__(self) -> None:
        checks.instance(self.name, "name", str)
        _check_crossing(self.traversal)
        set_fields(
            self,
            start=checks.point(self.start, "start"),
            end=checks.point(self.end, "end"),
            cost=None if self.cost is None else checks.positive(self.cost, "cost"),
            one_way=checks.flag(self.one_way, "one_way"),
            height=checks.non_negative(self.height, "height"),
            instant=checks.flag(self.instant, "instant"),
        )
        if isinstance(self.traversal, Door) and not self.instant:
            raise bad_input("instant", "True for a link with a Door", self.instant)
        if self.start == self.end:
            raise bad_input("a link's end", "another point than its start", self.end)


@dataclass(frozen=True)
class Marker:
    """A place that a level file names and that is no obstacle: a spawn point, a patrol route.

    Attributes:
        id: The editor's id for it.
        name: Its name.
        class_: Its class, or type.
        position: Its centre, or the first point of a line.
        shape: Its outline, or `None` for a point.
        properties: Its custom properties.
        layer: The name of its layer.
    """

    id: int | str
    name: str
    class_: str
    position: Vec2
    shape: Shape | None = None
    properties: Mapping[str, Any] = field(default_factory=dict, hash=False)
    layer: str = ""


class Markers(tuple[Marker, ...]):
    """A tuple of markers, which can also be called to pick some of them."""

    __slots__ = ()

    def __call__(self, name: str | None = None, *, class_: str | None = None) -> list[Marker]:
        """Those of a name, of a class or of both, in order. Either may hold the wildcards `*` and `?`."""
        has_name, has_class = name_test(name, "name"), name_test(class_, "class_")
        return [marker for marker in self if has_name(marker.name) and has_class(marker.class_)]


def with_points_moved(value: Any, move: Affine) -> Any:
    """A copy of a marker's properties, or of one of their values, in which each `Vec2` is a point."""
    if type(value) is dict:
        return {key: with_points_moved(member, move) for key, member in value.items()}
    if type(value) is list:
        return [with_points_moved(member, move) for member in value]
    return move(value) if isinstance(value, Vec2) else value


def name_test(pattern: str | None, role: str) -> Callable[[str], bool]:
    """A test for a user's pattern. With `None`, all names pass."""
    escaped = "*" if pattern is None else checks.instance(pattern, role, str).replace("[", "[[]")
    tidied = tidy(escaped)
    return lambda name: fnmatchcase(name, escaped) or fnmatchcase(tidy(name), tidied)


def door_of(matter: Matter | Link | Lamp) -> Door | None:
    """What blocks no movement is no door, whatever its traversal."""
    if isinstance(matter, Lamp):
        return None
    blocks = isinstance(matter, Link) or matter.blocks_movement
    return matter.traversal if blocks and isinstance(matter.traversal, Door) else None


def _check_crossing(traversal: object) -> None:
    if not isinstance(traversal, Door | None):
        check_traversal(traversal)


def placed(shape: Shape, center: PointLike | None, angle: float | None, current_angle: float) -> Shape:
    """A shape at another centre or angle. `None` keeps what it has."""
    moved = shape.center if center is None else checks.point(center, "center")
    turned = current_angle if angle is None else checks.number(angle, "angle")
    if isinstance(shape, Polygon):
        return shape._placed(moved, turned - current_angle)
    if isinstance(shape, Box):
        return replace(shape, center=moved, angle=turned)
    return replace(shape, center=moved)
