"""The pathfinder: checks what users ask, and has the planner answer it."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import new_table
from waymind.core.threads import thread_count
from waymind.core.vec2 import PointLike
from waymind.level.body import Body, body_or_default
from waymind.level.directions import DIAGONAL
from waymind.level.level import Level, grid_of
from waymind.level.shapes import Shape
from waymind.paths.arguments import checked_overlays, goal_points, requests_of, rules_of, stepping_rules
from waymind.paths.batches import Batch, find_in_parts
from waymind.paths.flow_field import FlowField, Recipe
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.lattice import Lattice
from waymind.paths.graph.profile import Profile
from waymind.paths.landmarks.keeping import FEW_NODES, WORK_A_NODE, Landmarks
from waymind.paths.nearest import path_to_nearest
from waymind.paths.path import Path
from waymind.paths.planner import Planner
from waymind.paths.reach import Reach, on_own_node
from waymind.paths.records import FOUND, RequestRow
from waymind.paths.search.heuristic import NO_BOUNDS
from waymind.paths.search.job import UNLIMITED, Rules

_STATUS_ONLY = Rules(status_only=True)
_WITH_ROUNDING = 1 + 1e-12
_PATHS_A_ROUND = 512  # so that a long list gains from the landmarks that its first paths have paid for
_LANDMARK_WORK = 8000  # before a query: under half a millisecond, and twice the work of the last searches


class Pathfinder:
    """Finds routes on a level, and keeps up with its edits. Make one and keep it.

    The first query for each kind of body reads the whole level. Later ones read only what has changed.
    """

    def __init__(self, level: Level) -> None:
        self._grid = grid_of(level)
        self._level = level
        self._planner = Planner(self._grid)
        self._landmarks, self._landmark_work = Landmarks(self._grid, mends=True), _LANDMARK_WORK
        self._request = new_table(RequestRow, 1)
        self._latest: tuple[object, int, Profile] | None = None
        self._lock = threading.RLock()  # re-entrant, so that an interrupt cannot lock a thread out
        _finders.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._level,)

    def __repr__(self) -> str:
        return f"<Pathfinder on {self._level!r}>"

    @property
    def level(self) -> Level:
        """The level that it searches."""
        return self._level

    def find(
        self,
        start: PointLike,
        goal: PointLike,
        body: Body | None = None,
        smooth: bool = True,
        partial: bool = False,
        extra_cost: ArrayLike | None = None,
        blocked: Shape | ArrayLike | None = None,
        *,
        budget: int | None = None,
    ) -> Path:
        """The cheapest route between two points.

        Args:
            start: Where it begins.
            goal: Where it ends.
            body: Its size, abilities and terrain costs. By default, `Body()`.
            smooth: Whether it goes at any angle, or only from cell to neighbouring cell.
            partial: If the goal cannot be reached, whether to go to the nearest place that can.
            extra_cost: A `[y, x]` grid, none of it negative, that is added to the costs of the cells.
            blocked: A shape, a cell or a boolean grid that is wall for this query alone.
            budget: The most cells to expand before giving up with `OUT_OF_BUDGET`.
        """
        ends = checks.pair(start, "start") + checks.pair(goal, "goal")
        frame = self._grid.frame
        (left, top), size = frame.origin, frame.cell_size
        x, y = (ends[0] - left) / size, (ends[1] - top) / size
        to_x, to_y = (ends[2] - left) / size, (ends[3] - top) / size
        if not (0 <= x < frame.columns and 0 <= y < frame.rows):
            frame.locate(start, "start")  # only to raise: the lines above are its quicker form
        if not (0 <= to_x < frame.columns and 0 <= to_y < frame.rows):
            frame.locate(goal, "goal")
        request = x, y, to_x, to_y, partial is not False and checks.flag(partial, "partial")
        return self._find_one(
            request, ends, self._profile(body), rules_of(smooth, budget), extra_cost, blocked
        )

    def find_cells(
        self,
        start_cell: PointLike,
        goal_cell: PointLike,
        diagonal_cost: float | None = DIAGONAL,
        cut_corners: bool = False,
        *,
        body: Body | None = None,
        partial: bool = False,
        extra_cost: ArrayLike | None = None,
        blocked: Shape | ArrayLike | None = None,
        budget: int | None = None,
    ) -> Path:
        """The cheapest steps from one (column, row) to another, for turn-based games: see `path.cells`.

        Args:
            start_cell: Where it begins.
            goal_cell: Where it ends.
            diagonal_cost: The length that a diagonal step counts as. With `None`, there are none.
            cut_corners: Whether a diagonal step may pass a wall's corner. It never passes between two.
            body: As for `find`, as are the rest. One with no radius of its own fits in a cell.
        """
        frame = self._grid.frame
        x, y = (index + 0.5 for index in frame.locate_cell(start_cell, "start_cell"))
        to_x, to_y = (index + 0.5 for index in frame.locate_cell(goal_cell, "goal_cell"))
        rules, profile = stepping_rules(diagonal_cost, cut_corners, budget), self._stepping_profile(body)
        request = x, y, to_x, to_y, checks.flag(partial, "partial")
        ends = (*frame.to_world(x, y), *frame.to_world(to_x, to_y))
        return self._find_one(request, ends, profile, rules, extra_cost, blocked)

    def find_many(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        body: Body | None = None,
        smooth: bool = True,
        partial: bool = False,
        extra_cost: ArrayLike | None = None,
        blocked: Shape | ArrayLike | None = None,
        *,
        budget: int | None = None,
        threads: int | None = None,
    ) -> list[Path]:
        """What `find` gives for each start and its goal, on several threads: by default one for each core.

        Either `starts` or `goals` may be a single point. The budget is for each path.
        """
        frame = self._grid.frame
        requests, ends = requests_of(frame, starts, goals)
        requests["partial"] = checks.flag(partial, "partial")
        rules, threads = rules_of(smooth, budget), thread_count(threads)
        profile, paths = self._profile(body), []
        with self._lock:
            cache, lattice = self._lattice(profile, extra_cost, blocked)
            is_plain = _is_plain(rules, extra_cost, blocked)
            for first in range(0, len(requests), _PATHS_A_ROUND):
                part = slice(first, first + _PATHS_A_ROUND)
                bounds = (
                    self._landmarks.bounds(cache, profile, self._landmark_work)[0] if is_plain else NO_BOUNDS
                )
                batch = Batch(cache, lattice, rules, bounds, requests[part], ends[part])
                paths += (found := find_in_parts(self._planner, batch, threads))
                if is_plain:
                    self._credit(profile, [path.expanded for path in found])
        for path in paths if len(lattice.hops) or self._grid.has_doors else ():
            path._name_crossings(self._level, lattice.radius)
        return paths

    def reachable(
        self,
        starts: ArrayLike,
        goals: ArrayLike,
        blocked: Shape | ArrayLike | None = None,
        *,
        body: Body | None = None,
    ) -> Any:
        """Whether a route joins each start to its goal, with no search. `blocked` is as for `find`.

        Either side may be a single point. Two single points give a `bool`, and all else an array of them.
        """
        requests, _ = requests_of(self._grid.frame, starts, goals)
        with self._lock:
            cache, lattice = self._lattice(self._profile(body), None, blocked)
            worker = self._planner.worker()
            worker.run(cache, lattice, _STATUS_ONLY, requests, UNLIMITED)
            found = worker.scratch.results["status"][: len(requests)] == FOUND
        return bool(found[0]) if checks.is_one_point(starts) and checks.is_one_point(goals) else found

    def reach(
        self,
        start: PointLike,
        max_cost: float,
        body: Body | None = None,
        *,
        diagonal_cost: float | None = DIAGONAL,
        cut_corners: bool = False,
        blocked: Shape | ArrayLike | None = None,
        extra_cost: ArrayLike | None = None,
    ) -> Reach:
        """Every cell that costs at most `max_cost` to get to from the cell of a point: a movement range.

        It takes the time of what is within reach, and not of the level. The options are as for `find_cells`.
        """
        frame, rules = self._grid.frame, stepping_rules(diagonal_cost, cut_corners, None)
        here = frame.locate(start, "start")
        limit = checks.non_negative(max_cost, "max_cost", infinite=True) / frame.cell_size * _WITH_ROUNDING
        with self._lock:
            _, lattice = self._lattice(self._stepping_profile(body), extra_cost, blocked)
            spread = self._planner.flood(lattice, rules, on_own_node(lattice, *here), limit)
            return Reach(self._level, lattice, spread, checks.pair(start, "start"))

    def nearest(
        self, start: PointLike, goals: ArrayLike, body: Body | None = None, *, within: float = 0
    ) -> Path:
        """The cheapest steps to any of some points, by one search. `path.goal_index` says to which.

        Args:
            start: Where it begins.
            goals: An (n, 2) array. One in a wall, such as a tree to fell, is reached only with `within`.
            body: As for `find`.
            within: It ends in the first cell whose middle is this near to a goal, with no wall between.
        """
        frame = self._grid.frame
        frame.locate(start, "start")
        frame.locate_many(goals, "goals")
        ends = checks.pair(start, "start"), checks.points(goals, "goals")
        reach = checks.non_negative(within, "within") / frame.cell_size
        with self._lock:
            _, lattice = self._lattice(self._profile(body), None, None)
            return path_to_nearest(self._level, self._planner, lattice, *ends, reach)

    def flow_field(
        self,
        goals: ArrayLike | Shape | Sequence[Shape | PointLike],
        body: Body | None = None,
        *,
        extra_cost: ArrayLike | None = None,
        blocked: Shape | ArrayLike | None = None,
        diagonal_cost: float | None = DIAGONAL,
    ) -> FlowField:
        """The way from everywhere to the nearest goal: a point, or any cell of a shape.

        `diagonal_cost` is as for `find_cells`, and the other options as for `find`.
        """
        profile, places = self._profile(body), goal_points(self._grid, goals)
        diagonal = stepping_rules(diagonal_cost, False, None).diagonal_cost
        extra, closed = checked_overlays(self._grid, extra_cost, blocked)
        recipe = Recipe(self._grid, places, body_or_default(body), extra, closed, diagonal)
        with self._lock:
            flow = self._planner.flow(
                profile, places, extra_cost=extra, closed=closed, diagonal_cost=diagonal
            )
            return FlowField(
                recipe, flow, self._planner.lattice_cache(profile).lattice(profile, extra, closed)
            )

    def _profile(self, body: Body | None) -> Profile:
        latest, traversals = self._latest, len(self._grid.stacks.traversals.known)
        if latest is None or latest[0] is not body or latest[1] != traversals:
            latest = self._latest = body, traversals, self._planner.profile(body_or_default(body))
        return latest[2]

    def _stepping_profile(self, body: Body | None) -> Profile:
        """A body with no radius of its own fits in a cell."""
        profile = self._profile(body)
        return (
            profile._replace(radius=min(profile.radius, 0.5))
            if body is None or body.radius is None
            else profile
        )

    def _lattice(self, profile: Profile, extra_cost: Any, blocked: Any) -> tuple[LatticeCache, Lattice]:
        if extra_cost is not None or blocked is not None:
            extra_cost, blocked = checked_overlays(self._grid, extra_cost, blocked)
        cache = self._planner.lattice_cache(profile)
        return cache, cache.lattice(profile, extra_cost, blocked)

    def _credit(self, profile: Profile, expanded: list[int]) -> None:
        self._landmarks.credit(profile, expanded)
        self._landmark_work = _LANDMARK_WORK + 2 * WORK_A_NODE * sum(expanded)

    def _find_one(
        self,
        request: tuple[Any, ...],
        ends: Any,
        profile: Profile,
        rules: Rules,
        extra_cost: Any,
        blocked: Any,
    ) -> Path:
        with self._lock:
            cache, lattice = self._lattice(profile, extra_cost, blocked)
            worker, is_plain = self._planner.worker(), _is_plain(rules, extra_cost, blocked)
            bounds = self._landmarks.bounds(cache, profile, self._landmark_work)[0] if is_plain else NO_BOUNDS
            self._request[0] = request
            worker.run(cache, lattice, rules, self._request, UNLIMITED, bounds=bounds)
            status, _, count, cost, expanded = worker.scratch.results.item(0)
            if is_plain and expanded > FEW_NODES:
                self._credit(profile, [expanded])
            path = Path(
                self._grid.frame, status, cost, expanded, worker.scratch.path_points[:count].tobytes(), ends
            )
        if len(lattice.hops) or self._grid.has_doors:
            path._name_crossings(self._level, lattice.radius)
        return path


def _is_plain(rules: Rules, extra_cost: Any, blocked: Any) -> bool:
    """Whether landmarks hold for a query, and cannot change its answer."""
    is_octile = rules.diagonal_cost == DIAGONAL and not rules.cut_corners
    return is_octile and rules.most_expanded == UNLIMITED and extra_cost is None and blocked is None


def _unlock_after_fork() -> None:
    """The threads that held the locks are gone, and a planner is sound wherever it was left."""
    for finder in _finders:
        finder._lock = threading.RLock()


_finders: WeakSet[Pathfinder] = WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


@contextmanager
def planner_of(finder: Pathfinder) -> Iterator[Planner]:
    """Lend the planner behind a user's pathfinder to a layer above."""
    with finder._lock:
        yield finder._planner
