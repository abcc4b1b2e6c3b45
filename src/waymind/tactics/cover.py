"""Places to hide from threats, as users ask for them."""

import enum
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.vec2 import Cell, PointLike, Vec2
from waymind.level.body import STANDING_HEIGHT, Body, body_or_default
from waymind.level.frame import Frame
from waymind.level.level import grid_of
from waymind.paths.finder import Pathfinder, planner_of
from waymind.sight.arguments import one_or_each
from waymind.tactics.hideouts import NO_THREAT, Hideouts, find_hideouts

_DEFAULT_WALK = 12.0  # tiles


class Fire(enum.Enum):
    """How to fire from cover. Only `NONE` is false."""

    NONE = 0
    """No threat can be seen from there, or from a step away."""
    STAND_UP = 1
    """Stand up, and fire over it."""
    STEP_OUT = 2
    """Step out to `firing_position`, which is at most a tile away along each axis."""

    def __bool__(self) -> bool:
        return self is not Fire.NONE


@dataclass(frozen=True)
class Cover:
    """A place where a crouching body is hidden from all of some threats.

    Attributes:
        position: Where the body should be.
        cell: The (column, row) that holds that.
        cost: Of the walk there, from cell to cell.
        must_crouch: Whether a threat would see the body if it stood.
        fire: How to get a line of sight to a threat.
        firing_position: Where to stand for that, or `None`.
        firing_cell: The (column, row) that holds that, or `None`.
        threat: The index of the first threat that can be seen from there, or `None`.
    """

    position: Vec2
    cell: Cell
    cost: float
    must_crouch: bool
    fire: Fire
    firing_position: Vec2 | None
    firing_cell: Cell | None
    threat: int | None


Score: TypeAlias = Callable[[Cover], float]


def find_cover(
    finder: Pathfinder,
    near: PointLike,
    threats: ArrayLike,
    *,
    body: Body | None = None,
    within: float | None = None,
    threat_height: ArrayLike = STANDING_HEIGHT,
    score: Score | None = None,
    count: int | None = None,
) -> list[Cover]:
    """The places right behind cover that can be walked to and that no threat sees, cheapest first.

    Args:
        finder: Knows the level.
        near: Where the walk starts.
        threats: A point, or (n, 2) points. They are taken to look every way, and any distance.
        body: Its size, abilities and heights. By default, `Body()`.
        within: The most that the walk may cost. By default 12 tiles. It may be infinite.
        threat_height: Where the threats see from: one number, or one for each.
        score: A function of a `Cover`. With it the highest score comes first, and the cheapest of equals.
        count: The most places to return.
    """
    frame = grid_of(checks.instance(finder, "finder", Pathfinder).level).frame
    start, points = frame.locate(near, "near"), frame.locate_many(threats, "threats")
    heights = one_or_each(threat_height, "threat_height", len(points), checks.non_negative)
    eyes = np.column_stack([points, np.broadcast_to(heights, len(points))])
    body, limit, score = body_or_default(body), walk_in_cells(within, frame), checked_score(score)
    count = None if count is None else checks.whole(count, "count")
    with planner_of(finder) as planner:
        hideouts = find_hideouts(planner, body, start, eyes, limit)
    return list(islice(ranked(hideouts, frame, score), count))


def walk_in_cells(within: float | None, frame: Frame) -> float:
    if within is None:
        return _DEFAULT_WALK * frame.cells_per_tile
    return checks.non_negative(within, "within", infinite=True) / frame.cell_size


def checked_score(score: Score | None) -> Score | None:
    if score is not None and not callable(score):
        raise bad_input("score", "None or a function of a Cover", score)
    return score


def ranked(hideouts: Hideouts, frame: Frame, score: Score | None) -> Iterator[Cover]:
    """Best first. With no score, each is made only when it is asked for."""
    covers = (_cover(frame, *hideout.item()) for hideout in hideouts)
    if score is None:
        return covers
    return iter(sorted(covers, key=lambda cover: -_checked_result(score(cover))))


def _checked_result(value: float) -> float:
    if isinstance(value, float) and np.isinf(value):
        return value
    return checks.number(value, "what score returns")


def _cover(
    frame: Frame,
    x: float,
    y: float,
    cost: float,
    must_crouch: bool,
    threat: int,
    fire_x: float,
    fire_y: float,
) -> Cover:
    place = frame.to_world(x, y), (int(x), int(y)), cost * frame.cell_size, must_crouch
    if threat == NO_THREAT:
        return Cover(*place, Fire.NONE, None, None, None)
    fire = Fire.STAND_UP if must_crouch else Fire.STEP_OUT
    return Cover(*place, fire, frame.to_world(fire_x, fire_y), (int(fire_x), int(fire_y)), threat)
