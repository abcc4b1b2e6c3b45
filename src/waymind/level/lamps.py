"""Lamps, as frozen data, and the table of those that are lit. No change of light is an edit of the cells."""

from dataclasses import KW_ONLY, dataclass
from operator import setitem
from typing import TYPE_CHECKING, Any, TypeAlias

from waymind.core import checks
from waymind.core.arrays import Record, Table, as_table, joined, new_table
from waymind.core.atomic import atomically
from waymind.core.frozen import set_fields
from waymind.core.stateful import Saved, Stateful
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.body import STANDING_HEIGHT
from waymind.level.frame import Frame


@dataclass(frozen=True)
class Lamp:
    """A light that casts shadows by the rule of sight. It is added, moved and switched as an obstacle is.

    Attributes:
        center: Where it is, which must be on the level.
        radius: The distance at which its light has faded, evenly, to nothing.
        brightness: Its light at its centre. All light together counts up to 1.
        facing: Where its cone points, in degrees. The `angle` of `level.move` sets this.
        fov: The width of its cone, in degrees.
        height: How high it hangs.
        name: What `level.obstacles(name=...)` finds it by.
    """

    center: Vec2
    radius: float
    brightness: float = 1.0
    facing: float = 0.0
    fov: float = 360.0
    height: float = STANDING_HEIGHT
    _: KW_ONLY
    name: str = ""

    if TYPE_CHECKING:  # any pair goes in, and a Vec2 comes out

        def __init__(self, center: PointLike, radius: float, *more: float, **options: Any) -> None: ...

    def __post_init__(self) -> None:
        checks.instance(self.name, "name", str)
        set_fields(
            self,
            center=checks.point(self.center, "center"),
            radius=checks.non_negative(self.radius, "radius", infinite=True),
            brightness=checks.non_negative(self.brightness, "brightness"),
            facing=checks.number(self.facing, "facing"),
            fov=checks.between(self.fov, "fov", 0, 360),
            height=checks.non_negative(self.height, "height"),
        )


class LampRow(Record):
    x: float
    y: float
    radius: float
    brightness: float
    facing: float
    fov: float
    height: float
    obstacle: int


Lamps: TypeAlias = Table[LampRow]


class Lighting(Stateful):
    ambient: Saved[float]
    lamps: Saved[Lamps]  # those that are lit, by id, in cell units
    version: Saved[int]

    def __init__(self) -> None:
        self.ambient, self.lamps, self.version = 1.0, new_table(LampRow, 0), 0

    @property
    def has_dark(self) -> bool:
        return self.ambient < 1

    def set_ambient(self, ambient: float) -> None:
        if ambient != self.ambient:
            self._commit(setattr, self, "ambient", ambient)

    def light(self, obstacle: int, lamp: Lamp, frame: Frame) -> None:
        """Add a lamp, or change one that is lit."""
        place = *frame.locate(lamp.center, "a lamp's center"), lamp.radius / frame.cell_size
        row = *place, lamp.brightness, lamp.facing, lamp.fov, lamp.height, obstacle
        at, is_lit = self._find(obstacle)
        if is_lit:
            self._commit(setitem, self.lamps, at, row)
        else:
            self._commit(
                setattr, self, "lamps", joined(self.lamps[:at], as_table(LampRow, [row]), self.lamps[at:])
            )

    def put_out(self, obstacle: int) -> None:
        at, is_lit = self._find(obstacle)
        if is_lit:
            self._commit(setattr, self, "lamps", joined(self.lamps[:at], self.lamps[at + 1 :]))

    def _find(self, obstacle: int) -> tuple[int, bool]:
        """Where a lamp's row belongs, and whether it is there."""
        ids = self.lamps["obstacle"]
        at = int(ids.searchsorted(obstacle))
        return at, at < len(ids) and ids[at] == obstacle

    def _commit(self, *write: Any) -> None:
        atomically(write, (setattr, self, "version", self.version + 1))
