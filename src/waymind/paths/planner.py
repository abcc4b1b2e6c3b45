"""Paths in cell units and in batches, for the layers above and for `Pathfinder`. Nothing here is checked."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Floats, IntGrid, Ints, Points, as_table
from waymind.core.stateful import Derived, Saved, Scratch, Stateful
from waymind.level.body import Body
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.lattice import NO_NODE, HopRow, Hops, Lattice
from waymind.paths.graph.profile import Profile, lattice_radius, profile_of
from waymind.paths.graph.regions import region_labels
from waymind.paths.graph.snap import snap_points
from waymind.paths.reachability import Reachability
from waymind.paths.records import PathPoints, RequestRow, Requests, Results
from waymind.paths.search.backtrace import Field
from waymind.paths.search.dijkstra import Flooder
from waymind.paths.search.job import UNLIMITED, Rules
from waymind.paths.search.worker import NO_FIELD, Worker

__all__ = ["UNLIMITED", "Flow", "HopRow", "Lattice", "Planner", "Profile"]

_RULES = Rules()

# The least recently used caches are dropped, past as many as hold this many cells, within bounds.
_CACHED_CELLS = 2**25
_FEWEST_CACHES, _MOST_CACHES = 4, 64


@dataclass(frozen=True, eq=False)
class Flow:
    """A flow field by node, as the level was at one version."""

    profile: Profile
    version: int
    costs: Floats  # by node
    field: Field
    hops: Hops
    extra_cost: FloatGrid | None
    closed: Patch | None


class _Suspended(NamedTuple):
    """What a search that ran out of budget was looking for."""

    profile: Profile
    request: tuple[Any, ...]
    extra_cost: FloatGrid | None
    closed: Patch | None
    version: int
    worker: Worker  # which holds its open list

    def matches(self, other: "_Suspended") -> bool:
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
    _suspended: Saved[_Suspended | None]
    # No answer or count of work depends on having the rest already.
    _caches: Derived[dict[Profile, LatticeCache]]
    _latest: Derived[tuple[Profile, LatticeCache] | None]
    _workers: Scratch[list[Worker]]
    _flooder: Scratch[Flooder | None]

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._suspended = None
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._caches, self._latest, self._flooder = {}, None, None
        self._workers = [self._suspended.worker] if self._suspended else []

    def profile(self, body: Body, least_radius: float = 0.0, *, ignores_terrain: bool = False) -> Profile:
        profile = profile_of(body, self.grid, least_radius)
        return profile._replace(costs=(), ignores_terrain=True) if ignores_terrain else profile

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

        def search_for(index: int) -> _Suspended:
            return _Suspended(profile, requests.item(index), extra_cost, closed, self.grid.version, worker)

        cache, worker = self.lattice_cache(profile), self.worker()
        lattice = cache.lattice(profile.radius, extra_cost, closed)
        requests, last = as_table(RequestRow, requests), self._suspended
        self._suspended = None  # or an interrupt would leave it naming a search that the worker has left
        resume = last is not None and len(requests) > 0 and last.matches(search_for(0))
        if last and resume:
            worker.prepare_to_resume(edited=last.version != self.grid.version)
        answered, written, spent = worker.run(cache, lattice, _RULES, requests, budget, NO_FIELD, resume)
        self._suspended = search_for(answered) if worker.is_suspended else None
        return *worker.answers(answered, written), spent

    def plan_at_once(
        self, profile: Profile, request: Requests, *, extra_cost: FloatGrid | None, closed: Patch | None
    ) -> PathPoints:
        """The points of one smoothed path, whatever it takes. A suspended search is left as it is."""
        cache, worker = self.lattice_cache(profile), self.worker(1 if self._suspended else 0)
        lattice = cache.lattice(profile.radius, extra_cost, closed)
        answered, written, _ = worker.run(cache, lattice, _RULES, request, UNLIMITED)
        return worker.answers(answered, written)[1]

    def plan_round_delays(
        self, profile: Profile, request: Requests, closed: Patch | None, delays: Ints, most_expanded: int
    ) -> tuple[PathPoints, int]:
        """One smoothed path, or none if it takes too many nodes, and the work done."""
        cache, worker = self.lattice_cache(profile), self.worker(1 if self._suspended else 0)
        lattice = cache.lattice(profile.radius, None, closed)._replace(delays=delays, uniform=False)
        answered, written, spent = worker.run(
            cache, lattice, Rules(most_expanded=most_expanded), request, UNLIMITED
        )
        return worker.answers(answered, written)[1], spent

    def flow(
        self,
        profile: Profile,
        goals: Points,
        *,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
    ) -> Flow:
        """The field toward the nearest goal. Goals where the body cannot stand are left out."""
        lattice = self.lattice_cache(profile).lattice(profile.radius, extra_cost, closed)
        nodes, places = _snapped(lattice, goals, are_starts=False)
        seeds, firsts = np.unique(nodes, return_index=True)
        costs, field = self._flooding().toward(lattice, seeds, places[firsts])
        return Flow(profile, self.grid.version, costs, field, lattice.hops, extra_cost, closed)

    def follow(self, flow: Flow, requests: Requests, budget: int) -> tuple[Results, PathPoints, int]:
        """Smoothed paths down a field from the requests' starts. A suspended search is left as it is."""
        cache, worker = self.lattice_cache(flow.profile), self.worker(1 if self._suspended else 0)
        lattice = cache.lattice(flow.profile.radius, flow.extra_cost, flow.closed)._replace(hops=flow.hops)
        requests = as_table(RequestRow, requests)
        answered, written, spent = worker.run(cache, lattice, _RULES, requests, budget, flow.field)
        return *worker.answers(answered, written), spent

    def spread(self, profile: Profile, x: float, y: float, limit: float) -> tuple[IntGrid, Floats]:
        """Each (column, row) whose node can be reached from a point at a cost up to `limit`, and its cost."""
        lattice = self.lattice(profile)
        seeds, _ = _snapped(lattice, np.array([[x, y]]), are_starts=True)
        nodes, costs = self._flooding().outward(lattice, seeds, limit)
        return np.stack(np.divmod(nodes, lattice.columns)[::-1], axis=1).astype(np.int32), costs

    def lattice(self, profile: Profile) -> Lattice:
        """The graph for a body as the level is now, with no extra costs and no closed cells."""
        return self.lattice_cache(profile).lattice(profile.radius, None, None)

    def reachability(self, profile: Profile, closed: Patch | None) -> Reachability:
        cache = self.lattice_cache(profile)
        lattice, regions = cache.lattice(profile.radius, None, closed), cache.regions()
        return Reachability(lattice, regions, np.zeros(len(regions.of_piece) + 1, np.int64))

    def regions(self, profile: Profile) -> IntGrid:
        """Labels from 1, and 0 where the body cannot stand. A one-way link joins no regions."""
        cache = self.lattice_cache(profile)
        return region_labels(cache.lattice(profile.radius, None, None), cache.regions())

    def lattice_cache(self, profile: Profile) -> LatticeCache:
        if self._latest is None or self._latest[0] != profile:
            shared = profile._replace(radius=lattice_radius(profile.radius))
            cache = self._caches.pop(shared, None) or LatticeCache(self.grid, shared)
            room = min(max(_CACHED_CELLS // self.grid.states.size, _FEWEST_CACHES), _MOST_CACHES)
            if len(self._caches) == room:
                del self._caches[next(iter(self._caches))]
            self._caches[shared] = cache
            self._latest = profile, cache
        return self._latest[1]

    def worker(self, index: int = 0) -> Worker:
        while index >= len(self._workers):
            self._workers.append(Worker(self.grid.states.size))
        return self._workers[index]

    def _flooding(self) -> Flooder:
        self._flooder = self._flooder or Flooder(self.grid.frame.columns, self.grid.frame.rows)
        return self._flooder


def _snapped(lattice: Lattice, points: Points, *, are_starts: bool) -> tuple[Any, Points]:
    """The nodes and the places where the body fits, for those of the points that have them."""
    places, nodes = np.array(points, np.float64, order="C"), np.zeros(len(points), np.int64)
    snap_points(lattice, places, are_starts, nodes)
    return nodes[nodes != NO_NODE], places[nodes != NO_NODE]
