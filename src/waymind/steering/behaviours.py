"""The behaviours that `agent.steer` takes, as frozen data in world units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypeAlias, get_args, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.core.vec2 import PointLike
from waymind.paths import FlowField, Path


@runtime_checkable
class Mover(Protocol):
    """An agent, as far as this layer needs to know one."""

    @property
    def id(self) -> int: ...


Target: TypeAlias = Mover | PointLike
"""An agent or a point. In an order to a group it may also be an (n, 2) array, a point for each."""

PathMode = Literal["once", "loop", "to_and_fro"]


def _target(value: Any, name: str = "target") -> Any:
    if checks.is_one_point(value):
        return checks.point(value, name)
    return value if isinstance(value, Mover) else checks.points(value, name)


def _length(value: float | None, name: str) -> float | None:
    return None if value is None else checks.positive(value, name)


@dataclass(frozen=True, eq=False)
class Behaviour:
    """What every behaviour has.

    Attributes:
        weight: Scales its desired velocity. Those of one order are added up, and the sum is cut to
            the top speed. So a behaviour that brakes, such as `Arrive`, is best left at 1.
    """

    weight: float = field(default=1.0, kw_only=True)

    def __post_init__(self) -> None:
        set_fields(self, weight=checks.non_negative(self.weight, "weight"))


@dataclass(frozen=True, eq=False)
class _Aimed(Behaviour):
    target: Target

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, target=_target(self.target))


@dataclass(frozen=True, eq=False)
class Seek(_Aimed):
    """Head for a target at top speed. It never brakes, so it overshoots and comes back: see `Arrive`."""


@dataclass(frozen=True, eq=False)
class Flee(_Aimed):
    """Run straight away from a target that is within `radius`, which by default is any distance."""

    radius: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, radius=_length(self.radius, "radius"))


@dataclass(frozen=True, eq=False)
class Arrive(_Aimed):
    """Head for a target and come to rest on it, with an `Arrived` event.

    Within `threshold` the desired speed falls in step with the distance; one too short for the body's
    brakes overshoots. With `None`, the body brakes as late as it can, and never overshoots.
    """

    threshold: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, threshold=_length(self.threshold, "threshold"))


@dataclass(frozen=True, eq=False)
class Pursue(_Aimed):
    """Head for where a target can be met if it keeps its velocity, up to `horizon` seconds ahead."""

    horizon: float = 3.0

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, horizon=checks.non_negative(self.horizon, "horizon"))


@dataclass(frozen=True, eq=False)
class Evade(Flee):
    """Flee from where a target within `radius` is about to be, up to `horizon` seconds ahead."""

    horizon: float = 3.0

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, horizon=checks.non_negative(self.horizon, "horizon"))


@dataclass(frozen=True, eq=False)
class OffsetPursuit(_Aimed):
    """Keep a place in a leader's formation. A follower needs speed in hand to catch up.

    `offset` turns with the leader: its +x is the way that the leader faces.
    """

    offset: PointLike

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, offset=checks.points(self.offset, "offset"))


@dataclass(frozen=True, eq=False)
class Interpose(_Aimed):
    """Keep between two targets, `share` of the way from the first to the other, as a bodyguard does."""

    other: Target
    share: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, other=_target(self.other, "other"), share=checks.between(self.share, "share", 0, 1))


@dataclass(frozen=True, eq=False)
class Wander(Behaviour):
    """Roam on a smooth random curve, turning by at most `turn_rate` degrees a second.

    The world's seed decides the curve. It is blind to walls: add `AvoidWalls`.
    """

    turn_rate: float = 150.0

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, turn_rate=checks.non_negative(self.turn_rate, "turn_rate"))


@dataclass(frozen=True, eq=False)
class FollowPath(Behaviour):
    """Go straight from point to point: `"once"`, in a `"loop"`, or `"to_and_fro"`.

    A point counts as passed within `reach`, by default half a tile. Nothing is planned, and no obstacle
    is crossed: `go_to` does that.
    """

    points: Path | ArrayLike | Sequence[PointLike]
    mode: PathMode = "once"
    reach: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        points = checks.points(self.points.points if isinstance(self.points, Path) else self.points, "points")
        if not len(points):
            raise bad_input("points", "at least one point", self.points)
        checks.one_of(self.mode, "mode", get_args(PathMode))
        set_fields(self, points=points, reach=_length(self.reach, "reach"))


@dataclass(frozen=True, eq=False)
class FollowFlow(Behaviour):
    """Go the way that a flow field points, as the level was when the field was made.

    `go_to(field)` also keeps the field fresh and crosses obstacles, but does not blend.
    """

    field: FlowField

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.instance(self.field, "field", FlowField)


@dataclass(frozen=True, eq=False)
class AvoidWalls(Behaviour):
    """Turn away from walls up to `distance` ahead, by default two tiles.

    Walls hold in any case: this makes a body swerve instead of scraping along them. It sees no way
    round a pocket, which takes a route. Put it first in a `Priority`, or give it a high weight.
    """

    distance: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, distance=_length(self.distance, "distance"))


@dataclass(frozen=True, eq=False)
class _Social(Behaviour):
    radius: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        set_fields(self, radius=_length(self.radius, "radius"))


@dataclass(frozen=True, eq=False)
class Separation(_Social):
    """Move away from agents within `radius`, by default 1.5 tiles: the nearer, the harder."""


@dataclass(frozen=True, eq=False)
class Alignment(_Social):
    """Head the way that agents within `radius` do on average. By default that is 3 tiles."""


@dataclass(frozen=True, eq=False)
class Cohesion(_Social):
    """Move toward the middle of the agents within `radius`, by default 3 tiles: the farther, the harder."""


@dataclass(frozen=True, eq=False)
class Face(_Aimed):
    """Turn toward a target at the body's turn rate, whichever way it moves. It desires no velocity."""


@dataclass(frozen=True)
class Steered:
    """The agents that a `Custom` function steers, a row each, in world units.

    Attributes:
        ids: Their ids.
        positions: An (n, 2) array.
        velocities: An (n, 2) array.
        max_speeds: Their top speeds.
        time: The world's clock.
        dt: The length of the step that is about to be taken.
    """

    ids: NDArray[np.int64]
    positions: NDArray[np.float64]
    velocities: NDArray[np.float64]
    max_speeds: NDArray[np.float64]
    time: float
    dt: float


SteeringFunction: TypeAlias = Callable[[Steered], ArrayLike]


@dataclass(frozen=True, eq=False)
class Custom(Behaviour):
    """Your own behaviour: a function from `Steered` to an (n, 2) array of desired velocities.

    It is called once before each step, for all the agents that were given it in one order. If it gives
    orders, they take hold in that step. A bare function does as well, where its weight is 1.
    """

    function: SteeringFunction

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.function):
            raise bad_input("a behaviour", "one from waymind.steering, or a function", self.function)


Steering: TypeAlias = Behaviour | SteeringFunction


@dataclass(frozen=True, eq=False, init=False)
class Priority(Behaviour):
    """Take the first choice that desires anything, so that opposed behaviours cannot cancel out.

    A choice is a behaviour, or a list of them to blend by weight.
    """

    choices: tuple[tuple[Behaviour, ...], ...]

    def __init__(self, *choices: Steering | Sequence[Steering], weight: float = 1.0) -> None:
        blends = tuple(
            blend_of(choice if isinstance(choice, list | tuple) else [choice]) for choice in choices
        )
        if any(isinstance(behaviour, Priority) for blend in blends for behaviour in blend):
            raise bad_input("a Priority's choices", "free of other Priorities: list theirs in line", choices)
        set_fields(self, choices=blends, weight=checks.non_negative(weight, "weight"))


def blend_of(behaviours: Sequence[Any]) -> tuple[Behaviour, ...]:
    for behaviour in behaviours:
        if isinstance(behaviour, type):
            raise bad_input("a behaviour", f"an instance, such as {behaviour.__name__}(...)", behaviour)
    return tuple(each if isinstance(each, Behaviour) else Custom(each) for each in behaviours)
