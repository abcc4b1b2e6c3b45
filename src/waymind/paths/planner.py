"""Paths in cell units and in batches, for the layers above and for `Pathfinder`. Nothing here is checked."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Floats, IntGrid, Ints, Longs, Points, as_table
from waymind.core.planar import Pair
from waymind.core.stateful import Derived, Saved, Scratch, Stateful
from waymind.level.area_ids import NO_AREA, area_id_at
from waymind.level.body import Body
from waymind.level.directions import DIAGONAL
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.level.stacks import FREE
from waymind.paths.graph.cache import LatticeCache, build_work
from waymind.paths.graph.lattice import HopRow, Hops, Lattice
from waymind.paths.graph.profile import Profile, lattice_radius, profile_of, shared_profile
from waymind.paths.graph.regions import region_labels
from waymind.paths.graph.snap import hops_by_row, snapped
from waymind.paths.graph.terrain import TerrainCensus
from waymind.paths.landmarks.keeping import Landmarks
from waymind.paths.reachability import Reachability
from waymind.paths.records import PathPoints, RequestRow, Requests, Results
from waymind.paths.search.backtrace import Field
from waymind.paths.search.dijkstra import Flooder, Spread
from waymind.paths.search.heuristic import NO_BOUNDS
from waymind.paths.search.job import UNLIMITED, Rules
from waymind.paths.search.worker import NO_FIELD, Worker

__all__ = [
    "UNLIMITED",
    "WALKING_RULES",
    "Flow",
    "HopRow",
    "Landmarks",
    "Lattice",
    "Planner",
    "Profile",
    "build_work",
    "hops_by_row",
    "lattice_radius",
]

WALKING_RULES = Rules()
NO_ENDS = np.zeros(0, np.int64)

# The least recently used caches are dropped, past as many as hold this many cells, within bounds.
_CACHED_CELLS = 2**25
_FEWEST_CACHES, _MOST_CACHES = 4, 64
_MOST_CELLS_IN_USE = 2**28  # the same for the kinds of body that a world has, which take a gigabyte by then
_SMALL_LEVEL_CELLS = 2**17  # reading one whole takes a few milliseconds, and is neither counted nor spread


@dataclass(frozen=True, eq=False)
class Flow:
    """A flow field by node, as the level was when it was made."""

    profile: Profile
    costs: Floats  # by node
    field: Field
    hops: Hops
    extra_cost: FloatGrid | None
    closed: Patch | None


class Suspended(NamedTuple):
    """What a search that ran out of budget was looking for."""

    profile: Profile
    request: tuple[Any, ...]
    extra_cost: FloatGrid | None
    closed: Patch | None
    version: int
    worker: Worker  # which holds its open list

    def matches(self, other: "Suspended") -> bool:
        if (self.profile, self.request) != (other.profile, other.request):
            return False
        rect, mask = self.closed or (None, None)
        other_rect, other_mask = other.closed or (None, None)
        return rect == other_rect and _equal(mask, other_mask) and _equal(self.extra_cost, other.extra_cost)


def _equal(a: Any, b: Any) -> bool:
    return a is b or np.array_equal(a, b)


class Planner(Stateful):
    """Plans on one grid. Arrays and patches passed to it must not be changed afterward."""

    grid: Saved[Grid]
    landmarks: Saved[Landmarks | None]
    _suspended: Saved[Suspended | None]
    _owed: Saved[dict[Profile, int]]  # by kind of body: the work on its lattice that no budget has paid for
    # No answer or count of work depends on having the rest already.
    _caches: Derived[dict[Profile, LatticeCache]]
    _latest: Derived[tuple[Profile, int, LatticeCache] | None]  # and the version that it holds for
    _census: Derived[TerrainCensus]
    _workers: Scratch[list[Worker]]
    _flooder: Scratch[Flooder | None]

    def __init__(self, grid: Grid, landmarks: Landmarks | None = None) -> None:
        self.grid, self.landmarks = grid, landmarks
        self._suspended, self._owed = None, {}
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._caches, self._latest, self._flooder = {}, None, None
        self._census = TerrainCensus(self.grid)
        self._workers = [self._suspended.worker] if self._suspended else []

    def profile(self, body: Body, least_radius: float = 0.0, *, ignores_terrain: bool = False) -> Profile:
        profile = profile_of(body, self.grid, least_radius)
        return profile._replace(costs=(), ignores_terrain=True) if ignores_terrain else profile

    @property
    def is_small(self) -> bool:
        return self.grid.states.size <= _SMALL_LEVEL_CELLS

    @property
    def is_building(self) -> bool:
        return any(self._owed.values())

    def is_ready(self, profile: Profile, in_use: Callable[[], Collection[Profile]]) -> bool:
        """Whether a body's lattice is paid for. If not, `build` will see to it, and it is then kept.

        `in_use` gives the profiles whose lattices are worth keeping, should there be many.
        """
        kind = self.kind_of(profile)
        if kind not in self._owed:
            most = max(_MOST_CELLS_IN_USE // self.grid.states.size, _FEWEST_CACHES)
            if len(self._owed) >= self._room:
                used = set(map(self.kind_of, in_use()))
                self._drop([old for old in self._owed if old not in used], self._room)
                self._drop([old for old, owed in self._owed.items() if not owed], most)
            if len(self._owed) >= most:
                return False
            self._owed[kind] = 0 if self.is_small else build_work(self.grid, kind)
        return not self._owed[kind]

    def build(self, least_share: float, budget: int) -> tuple[int, bool]:
        """Go on with the lattice that was asked for first, by a budget or a share of it, whichever is more.

        Returns the work done, and whether it is finished.
        """
        kind, owed = next((kind, owed) for kind, owed in self._owed.items() if owed)
        whole = build_work(self.grid, kind)
        spent = min(max(budget, math.ceil(least_share * whole)), owed)
        self._latest = None  # which may name a cache that is about to be dropped
        self._cache_of(kind).build(whole - owed + spent)
        self._owed[kind] = owed - spent
        return spent, spent == owed

    def plan(
        self,
        profile: Profile,
        requests: Requests,
        budget: int,
        *,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
    ) -> tuple[Results, PathPoints, int]:
        """Smoothed paths for the first requests, and the work done, in units of about 50 ns.

        A search that runs out of budget goes on in the next call, if that begins with
        the same request and options, and is otherwise dropped. `extra_cost` must be finite.
        """

        def search_for(index: int) -> Suspended:
            return Suspended(profile, requests.item(index), extra_cost, closed, self.grid.version, worker)

        cache, worker = self.lattice_cache(profile), self.worker()
        lattice = cache.lattice(profile, extra_cost, closed)
        requests, last = as_table(RequestRow, requests), self._suspended
        self._suspended = None  # or an interrupt would leave it naming a search that the worker has left
        resume = last is not None and len(requests) > 0 and last.matches(search_for(0))
        if last and resume:
            worker.prepare_to_resume(edited=last.version != self.grid.version)
        # Landmarks for keys would hold on to a game's objects, and a save would need them.
        is_plain = extra_cost is None and closed is None and not (profile.keys and self.grid.has_doors)
        landmarks = self.landmarks if is_plain else None
        bounds, work = landmarks.bounds(cache, profile, budget // 2) if landmarks else (NO_BOUNDS, 0)
        answered, written, spent = worker.run(
            cache, lattice, WALKING_RULES, requests, max(budget - work, 1), NO_FIELD, resume, bounds
        )
        self._suspended = search_for(answered) if worker.is_suspended else None
        results, points = worker.answers(answered, written)
        if landmarks:
            landmarks.credit(profile, results["expanded"].tolist())
        return results, points, spent + work

    def note_edits(self) -> None:
        """Call it in each step that follows an edit, since a save holds only the edits after the last."""
        if self.landmarks:
            self.landmarks.note_edits()

    def plan_at_once(
        self, profile: Profile, request: Requests, *, extra_cost: FloatGrid | None, closed: Patch | None
    ) -> PathPoints:
        """The points of one smoothed path, whatever it takes. A suspended search is left as it is."""
        cache, worker = self.lattice_cache(profile), self.worker(1 if self._suspended else 0)
        lattice = cache.lattice(profile, extra_cost, closed)
        answered, written, _ = worker.run(cache, lattice, WALKING_RULES, request, UNLIMITED)
        return worker.answers(answered, written)[1]

    def plan_round_delays(
        self,
        profile: Profile,
        request: Requests,
        closed: Patch | None,
        delays: Ints,
        most_expanded: int,
        weight: float = 1.0,
    ) -> tuple[PathPoints, int]:
        """One smoothed path, or none if it takes too many nodes, and the work done. `weight` is a rule."""
        cache, worker = self.lattice_cache(profile), self.worker(1 if self._suspended else 0)
        lattice = cache.lattice(profile, None, closed)._replace(delays=delays, uniform=False)
        answered, written, spent = worker.run(
            cache, lattice, Rules(most_expanded=most_expanded, weight=weight), request, UNLIMITED
        )
        return worker.answers(answered, written)[1], spent

    def flow(
        self,
        profile: Profile,
        goals: Points,
        *,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
        diagonal_cost: float = DIAGONAL,
    ) -> Flow:
        """The field toward the nearest goal. Goals where the body cannot stand are left out."""
        lattice = self.lattice_cache(profile).lattice(profile, extra_cost, closed)
        nodes, places = snapped(lattice, goals, are_starts=False)
        seeds, firsts = np.unique(nodes, return_index=True)
        costs, field = self.flooder().toward(
            lattice, Rules(diagonal_cost=diagonal_cost), seeds, places[firsts]
        )
        return Flow(profile, costs, field, lattice.hops, extra_cost, closed)

    def follow(self, flow: Flow, requests: Requests, budget: int) -> tuple[Results, PathPoints, int]:
        """Smoothed paths down a field from the requests' starts. A suspended search is left as it is."""
        lattice = self.lattice_cache(flow.profile).lattice(flow.profile, flow.extra_cost, flow.closed)
        return self.trace(flow.profile, lattice._replace(hops=flow.hops), flow.field, requests, budget)

    def trace(
        self, profile: Profile, lattice: Lattice, field: Field, requests: Requests, budget: int
    ) -> tuple[Results, PathPoints, int]:
        """The same on the lattice that was last handed out for a profile."""
        cache, worker = self.lattice_cache(profile), self.worker(1 if self._suspended else 0)
        requests = as_table(RequestRow, requests)
        answered, written, spent = worker.run(cache, lattice, WALKING_RULES, requests, budget, field)
        return *worker.answers(answered, written), spent

    def spread(
        self, profile: Profile, x: float, y: float, limit: float, *, keeps_to_area: bool = False
    ) -> tuple[IntGrid, Floats]:
        """Each free (column, row) whose node a walk from a point reaches within `limit`, and its cost."""
        lattice, area = self.lattice(profile), area_id_at(self.grid.area_ids, x, y)
        nodes, costs, _, _ = self.flood(lattice, WALKING_RULES, (x, y), limit)
        is_kept = self.grid.states.take(nodes) == FREE
        if keeps_to_area and area != NO_AREA:
            is_kept &= self.grid.area_ids.take(nodes) == area
        cells = np.stack(np.divmod(nodes[is_kept], lattice.columns)[::-1], axis=1)
        return cells.astype(np.int32), costs[is_kept]

    def flood(
        self, lattice: Lattice, rules: Rules, start: Pair, limit: float, ends: Longs = NO_ENDS
    ) -> Spread:
        """Outward from a point. The first node is the point's own, and there is none if it is blocked."""
        seeds, _ = snapped(lattice, np.array([start]), are_starts=True)
        return self.flooder().outward(lattice, rules, seeds, limit, ends)

    def lattice(self, profile: Profile) -> Lattice:
        """The graph for a body as the level is now, with no extra costs and no closed cells."""
        return self.lattice_cache(profile).lattice(profile, None, None)

    def reachability(self, profile: Profile, closed: Patch | None) -> Reachability:
        cache = self.lattice_cache(profile)
        lattice, regions = cache.lattice(profile, None, closed), cache.regions()
        return Reachability(lattice, regions, np.zeros(len(regions.of_piece) + 1, np.int64))

    def regions(self, profile: Profile) -> IntGrid:
        """Labels from 1, and 0 where the body cannot stand. A one-way link joins no regions."""
        cache = self.lattice_cache(profile)
        return region_labels(cache.lattice(profile, None, None), cache.regions())

    def kind_of(self, profile: Profile) -> Profile:
        """What is common to all who share a lattice, as the level is now."""
        return shared_profile(profile, self._census.shared_costs(profile.costs))

    def lattice_cache(self, profile: Profile) -> LatticeCache:
        latest = self._latest
        if latest is None or latest[0] != profile or (profile.costs and latest[1] != self.grid.version):
            latest = self._latest = profile, self.grid.version, self._cache_of(self.kind_of(profile))
        return latest[2]

    def _cache_of(self, kind: Profile) -> LatticeCache:
        cache = self._caches.pop(kind, None)
        if cache is None:
            cache, spare = (
                LatticeCache(self.grid, kind, self._census),
                self._caches.keys() - self._owed.keys(),
            )
            excess = len(spare) + 1 - max(self._room - len(self._owed), _FEWEST_CACHES)
            for old in [old for old in self._caches if old in spare][: max(excess, 0)]:
                del self._caches[old]
        self._caches[kind] = cache
        return cache

    @property
    def _room(self) -> int:
        return min(max(_CACHED_CELLS // self.grid.states.size, _FEWEST_CACHES), _MOST_CACHES)

    def _drop(self, kinds: list[Profile], room: int) -> None:
        """Forget as many of some kinds as it takes to leave room for one more."""
        for kind in kinds[: max(len(self._owed) + 1 - room, 0)]:
            del self._owed[kind]

    def worker(self, index: int = 0) -> Worker:
        while index >= len(self._workers):
            self._workers.append(Worker(self.grid.states.size))
        return self._workers[index]

    def flooder(self) -> Flooder:
        self._flooder = self._flooder or Flooder(self.grid.frame.columns, self.grid.frame.rows)
        return self._flooder
