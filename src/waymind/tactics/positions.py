"""The general tactical query: generate places by a walk, filter them by sight, rank them and thin them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import Flags, Floats, Points
from waymind.core.errors import bad_input
from waymind.core.planar import Pair
from waymind.core.vec2 import PointLike
from waymind.level.body import Body, body_or_default
from waymind.level.level import grid_of
from waymind.paths.finder import Pathfinder, planner_of
from waymind.tactics.cover import walk_in_cells
from waymind.tactics.observers import Observers, eyes_of
from waymind.tactics.sightlines import NO_EYE, first_seen, first_unseen
from waymind.tactics.spacing import spaced

_ROUNDING = 1e-9  # so that a walk of just `within`, or a gap of just `spacing`, counts at any cell size

Scorer: TypeAlias = Callable[[NDArray[np.float64], NDArray[np.float64]], ArrayLike]


@dataclass(frozen=True, eq=False, repr=False)
class Positions:
    """The places that `find_positions` found, best first. It has a length, and is false if there are none.

    Attributes:
        positions: An (n, 2) array of where the body should be.
        costs: Of the walk to each, from cell to cell.
        scores: What `score` gave each. With no `score`, its cost negated.
    """

    positions: NDArray[np.float64]
    costs: NDArray[np.float64]
    scores: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Positions of {len(self)} places>"

    def __len__(self) -> int:
        return len(self.costs)


def find_positions(
    finder: Pathfinder,
    near: PointLike,
    *,
    within: float | None = None,
    body: Body | None = None,
    sees: Observers | None = None,
    hidden_from: Observers | None = None,
    score: Scorer | None = None,
    count: int | None = None,
    spacing: float = 0,
) -> Positions:
    """The places that a body can walk to, and from which it sees some things and is hidden from others.

    Args:
        finder: Knows the level.
        near: Where the walk starts.
        within: The most that the walk may cost. By default 12 tiles. It may be infinite.
        body: Its size, abilities, keys and heights. By default, `Body()`.
        sees: Standing, it has a sight line to all of these: a point, an agent, or a collection of either.
            An agent counts at its `eye_height`, and a point at 1.6.
        hidden_from: Crouching, it has a sight line to none of these, which are given in the same way.
        score: Given (n, 2) positions and n costs, it returns n numbers. The highest comes first, and the
            cheapest of equals. It is called once, if there is any place. By default the cheapest is best.
        count: The most places to return.
        spacing: A place is left out if it is nearer than this to a better one that is returned.
    """
    grid = grid_of(checks.instance(finder, "finder", Pathfinder).level)
    frame, body = grid.frame, body_or_default(body)
    start, limit = frame.locate(near, "near"), walk_in_cells(within, frame)
    targets, threats = eyes_of(frame, sees, "sees"), eyes_of(frame, hidden_from, "hidden_from")
    count = None if count is None else checks.whole(count, "count")
    gap = checks.non_negative(spacing, "spacing") / frame.cell_size * (1 - _ROUNDING)
    if score is not None and not callable(score):
        raise bad_input("score", "None or a function of positions and costs", score)

    places, costs = _walkable(finder, body, start, limit * (1 + _ROUNDING))
    places, costs = _subset(places, costs, first_seen(grid, places, body.crouch_height, threats) == NO_EYE)
    places, costs = _subset(places, costs, first_unseen(grid, places, body.height, targets) == NO_EYE)
    positions, costs = frame.many_to_world(places), costs * frame.cell_size
    scores = _scores(score, positions, costs)
    best = np.lexsort((places[:, 1] * frame.columns + places[:, 0], costs, -scores))
    best = best[spaced(places.take(best, axis=0), grid.area_ids, gap, count)] if gap else best[:count]
    return Positions(positions.take(best, axis=0), costs[best], scores[best])


def _walkable(finder: Pathfinder, body: Body, start: Pair, limit: float) -> tuple[Points, Floats]:
    """The nodes within a walk, and its cost to each."""
    with planner_of(finder) as planner:
        profile = planner.profile(body)
        cells, costs = planner.spread(profile, *start, limit)
        return cells.astype(np.float64) + planner.lattice(profile).offset, costs


def _subset(places: Points, costs: Floats, is_kept: Flags) -> tuple[Points, Floats]:
    return places.compress(is_kept, axis=0), costs[is_kept]  # several times as quick as a mask on rows


def _scores(score: Scorer | None, positions: Points, costs: Floats) -> Floats:
    if score is None or not len(costs):
        return 0.0 - costs  # unlike `-costs`, it makes no negative zero
    # It gets copies, so it is free to work in place.
    scores = checks.array(score(positions.copy(), costs.copy()), "what score returns").astype(np.float64)
    if scores.shape != costs.shape:
        raise bad_input("the shape of what score returns", f"{costs.shape}, one for each place", scores.shape)
    if np.isnan(scores).any():
        raise bad_input("every value that score returns", "a number", math.nan)
    return scores
