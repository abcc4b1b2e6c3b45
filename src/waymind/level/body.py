"""What a character is made of, as frozen data."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

from waymind.core import checks
from waymind.core.errors import LimitError, bad_input
from waymind.core.frozen import FrozenMapping, set_fields
from waymind.core.limits import MAX_BODY_RADIUS
from waymind.level.doors import NO_KEYS, Keys, check_key
from waymind.level.frame import Frame
from waymind.level.traversals import Traversal, check_traversal

STANDING_HEIGHT = 1.6
CROUCHING_HEIGHT = 0.8

_DEFAULT_RADIUS = 0.4  # tiles
_DEFAULT_SPEED = 3.0  # tiles a second
_SECONDS_TO_TOP_SPEED = 0.125
_PEDESTRIAN: dict[str, Any] = {
    "radius": 0.2,
    "max_speed": 1.34,
    "max_acceleration": 5.0,
    "time_gap": 0.55,
    "wall_margin": 0.1,
}


@dataclass(frozen=True)
class Body:
    """The size, speed and abilities of a character. A length left as `None` scales with the tile.

    Attributes:
        radius: Of the disc that it takes up. By default 0.4 tiles.
        max_speed: By default 3 tiles a second.
        max_acceleration: By default, enough to reach top speed in an eighth of a second.
        abilities: The traversals that it may use, as names or objects. `None` is all of them.
        costs: Its own cost for a terrain, by name. Infinity keeps its routes off that terrain.
        turn_rate: How fast `facing` turns, in degrees a second.
        mass: The heavier body has right of way. One of infinite mass is never moved by others.
        avoids: If false, it neither avoids nor touches other bodies, as a flock needs.
        height: Where it sees from, and is seen at, when standing.
        crouch_height: The same when crouching.
        yields_to: Whom it makes way for: `"anyone"`, or its own `"team"` alone.
        strafes: If false, it moves only the way that it faces, as a tank or a horse does.
        time_gap: The seconds that it keeps behind whoever is ahead and goes its way.
        wall_margin: The room that it keeps from walls, where there is room.
        keys: The keys that it holds, one for each lock: see `Door`.
        opens_doors: If false, every shut door is a wall to it.
    """

    radius: float | None = None
    max_speed: float | None = None
    max_acceleration: float | None = None
    abilities: Collection[str | Traversal] | None = None
    costs: Mapping[str, float] | None = None
    _: KW_ONLY
    turn_rate: float = 720.0
    mass: float = 1.0
    avoids: bool = True
    height: float = STANDING_HEIGHT
    crouch_height: float = CROUCHING_HEIGHT
    yields_to: Literal["anyone", "team"] = "anyone"
    strafes: bool = True
    time_gap: float = 0.0
    wall_margin: float = 0.0
    keys: Collection[Hashable] = ()
    opens_doors: bool = True

    def __post_init__(self) -> None:
        if self.radius is not None:
            set_fields(self, radius=checks.non_negative(self.radius, "radius"))
        if self.max_speed is not None:
            set_fields(self, max_speed=checks.non_negative(self.max_speed, "max_speed"))
        if self.max_acceleration is not None:
            acceleration = checks.positive(self.max_acceleration, "max_acceleration", infinite=True)
            set_fields(self, max_acceleration=acceleration)
        set_fields(
            self,
            abilities=None if self.abilities is None else _checked_abilities(self.abilities),
            costs=None if self.costs is None else _checked_costs(self.costs),
            turn_rate=checks.non_negative(self.turn_rate, "turn_rate", infinite=True),
            mass=checks.positive(self.mass, "mass", infinite=True),
            avoids=checks.flag(self.avoids, "avoids"),
            height=checks.non_negative(self.height, "height"),
            crouch_height=checks.non_negative(self.crouch_height, "crouch_height"),
            yields_to=checks.one_of(self.yields_to, "yields_to", ("anyone", "team")),
            strafes=checks.flag(self.strafes, "strafes"),
            time_gap=checks.non_negative(self.time_gap, "time_gap"),
            wall_margin=checks.non_negative(self.wall_margin, "wall_margin"),
            keys=_checked_keys(self.keys),
            opens_doors=checks.flag(self.opens_doors, "opens_doors"),
        )

    @classmethod
    def pedestrian(cls, **changes: Any) -> Self:
        """An adult on foot, in metres and seconds, as crowds were measured. Any field may be changed."""
        return cls(**_PEDESTRIAN | changes)


def _checked_abilities(abilities: object) -> frozenset[str | Traversal]:
    if isinstance(abilities, str | Traversal):
        abilities = [abilities]
    if not checks.is_collection(abilities):
        raise bad_input("abilities", "None or a collection of names or Traversals", abilities)
    listed = list(abilities)
    for ability in listed:
        check_traversal(ability, "an ability")
    return frozenset(listed)


def _checked_keys(keys: object) -> frozenset[Hashable]:
    if isinstance(keys, str):
        keys = [keys]
    if not checks.is_collection(keys):
        raise bad_input("keys", "a collection of keys", keys)
    listed = list(keys)
    for key in listed:
        check_key(key, "each of keys")
    return frozenset(listed) or NO_KEYS


def _checked_costs(costs: object) -> FrozenMapping[float]:
    if not isinstance(costs, Mapping) or not all(isinstance(name, str) for name in costs):
        raise bad_input("costs", "a mapping of terrain names to costs", costs)
    return FrozenMapping(
        {name: checks.positive(cost, f"the cost of {name!r}", infinite=True) for name, cost in costs.items()}
    )


DEFAULT_BODY = Body()


def body_or_default(body: object) -> Body:
    return DEFAULT_BODY if body is None else checks.instance(body, "body", Body)


def keys_of(body: Body) -> Keys:
    return frozenset(body.keys) if body.opens_doors else None


def radius_in_cells(body: Body, frame: Frame) -> float:
    radius = _DEFAULT_RADIUS * frame.cells_per_tile if body.radius is None else body.radius / frame.cell_size
    if radius > MAX_BODY_RADIUS:
        raise bad_input("a body's radius in cells", f"at most {MAX_BODY_RADIUS}", radius, LimitError)
    return radius


def speed_in_cells(body: Body, frame: Frame) -> float:
    if body.max_speed is None:
        return _DEFAULT_SPEED * frame.cells_per_tile
    return body.max_speed / frame.cell_size


def acceleration_in_cells(body: Body, frame: Frame) -> float:
    if body.max_acceleration is not None:
        return body.max_acceleration / frame.cell_size
    # A slow body keeps the usual brakes, in case its speed is raised later.
    return max(speed_in_cells(body, frame), speed_in_cells(DEFAULT_BODY, frame)) / _SECONDS_TO_TOP_SPEED
