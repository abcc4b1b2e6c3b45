"""Routes in cell units and in batches, for the layers above and for `Pathfinder`. Nothing here is checked."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Floats, IntGrid, Points
from waymind.level.body import Body
from waymind.level.grid import Grid
from waymind.level.raster import Patch
from waymind.paths.graph.cache import Chart
from waymind.paths.graph.lattice import NO_NODE, Hops, Lattice
from waymind.paths.graph.profile import Profile, lattice_radius, profile_of
from waymind.paths.graph.regions import region_labels
from waymind.paths.graph.snap import find_footings
from waymind.paths.records import REQUEST, RESULT, WALKING, WAYPOINT, Requests, Results, Waypoints
from waymind.paths.search.backtrace import Field
from waymind.paths.search.dijkstra import Flooder
from waymind.paths.search.job import UNLIMITED, Rules
from waymind.paths.search.worker import NO_FIELD, Router

__all__ = ["REQUEST", "RESULT", "UNLIMITED", "WALKING", "WAYPOINT", "Flow", "Planner", "Profile"]

_RULES = Rules()

# The least recently used charts are dropped, past as many as hold this many cells, within bounds.
_CACHED_CELLS = 2**25
_FEWEST_CHARTS, _MOST_CHARTS = 4, 64


@dataclass(frozen=True, eq=False)
class Flow:
    """The way from every node to the nearest goal, as the level was at one version."""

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

    def matches(self, other: "_Suspended") -> bool:
        if (self.profile, self.request) != (other.profile, other.request):
            return False
        rect, mask = self.closed or (None, None)
        other_rect, other_mask = other.closed or (None, None)
        return rect == other_rect and _equal(mask, other_mask) and _equal(self.extra_cost, other.extra_cost)


def _equal(a: Any, b: Any) -> bool:
    return a is b or np.array_equal(a, b)


class Planner:
    """Plans on one grid. Arrays and patches passed to it must not be changed afterward."""

    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self._charts: dict[Profile, Chart] = {}
        self._latest: tuple[Profile, Chart] | None = None
        self._routers: list[Router] = []
        self._suspended: _Suspended | None = None

    def __getstate__(self) -> dict[str, Any]:
        """All else follows from the grid, and no answer or count of work depends on having it already."""
        routers = self._routers[:1] if self._suspended else []
        return vars(Planner(self.grid)) | {"_suspended": self._suspended, "_routers": routers}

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
    ) -> tuple[Results, Waypoints, int]:
        """Smoothed routes for the first requests, and the work done, in units of about 50 ns.

        A search that runs out of budget goes on in the next call, if that begins with
        the same request and options, and is otherwise dropped. `extra_cost` must be finite.
        """

        def search_for(index: int) -> _Suspended:
            return _Suspended(profile, requests.item(index), extra_cost, closed, self.grid.version)

        chart, router = self.chart(profile), self.router()
        lattice = chart.lattice(profile.radius, extra_cost, closed)
        requests, last = np.ascontiguousarray(requests, REQUEST), self._suspended
        resume = last is not None and len(requests) > 0 and last.matches(search_for(0))
        if last and resume:
            router.prepare_to_resume(edited=last.version != self.grid.version)
        answered, written, spent = router.run(chart, lattice, _RULES, requests, budget, NO_FIELD, resume)
        self._suspended = search_for(answered) if router.is_suspended else None
        return *router.answers(answered, written), spent

    def flow(
        self,
        profile: Profile,
        goals: Points,
        *,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
    ) -> Flow:
        """The field toward the nearest goal. Goals where the body cannot stand are left out."""
        lattice = self.chart(profile).lattice(profile.radius, extra_cost, closed)
        nodes, places = _footings(lattice, goals, are_starts=False)
        seeds, firsts = np.unique(nodes, return_index=True)
        costs, field = self._flooder.toward(lattice, seeds, places[firsts])
        return Flow(profile, self.grid.version, costs, field, lattice.hops, extra_cost, closed)

    def follow(self, flow: Flow, requests: Requests, budget: int) -> tuple[Results, Waypoints, int]:
        """Smoothed routes down a field from the requests' starts. A suspended search is left as it is."""
        chart, router = self.chart(flow.profile), self.router(1 if self._suspended else 0)
        lattice = chart.lattice(flow.profile.radius, flow.extra_cost, flow.closed)._replace(hops=flow.hops)
        requests = np.ascontiguousarray(requests, REQUEST)
        answered, written, spent = router.run(chart, lattice, _RULES, requests, budget, flow.field)
        return *router.answers(answered, written), spent

    def spread(self, profile: Profile, x: float, y: float, limit: float) -> tuple[IntGrid, Floats]:
        """Each (column, row) whose node can be reached from a point at a cost up to `limit`, and its cost."""
        lattice = self.chart(profile).lattice(profile.radius, None, None)
        seeds, _ = _footings(lattice, np.array([[x, y]]), are_starts=True)
        nodes, costs = self._flooder.outward(lattice, seeds, limit)
        return np.stack(np.divmod(nodes, lattice.columns)[::-1], axis=1).astype(np.int32), costs

    def regions(self, profile: Profile) -> IntGrid:
        """Labels from 1, and 0 where the body cannot stand. A one-way link joins no regions."""
        chart = self.chart(profile)
        return region_labels(chart.lattice(profile.radius, None, None), chart.regions())

    def chart(self, profile: Profile) -> Chart:
        if self._latest is None or self._latest[0] != profile:
            shared = profile._replace(radius=lattice_radius(profile.radius))
            chart = self._charts.pop(shared, None) or Chart(self.grid, shared)
            room = min(max(_CACHED_CELLS // self.grid.states.size, _FEWEST_CHARTS), _MOST_CHARTS)
            if len(self._charts) == room:
                del self._charts[next(iter(self._charts))]
            self._charts[shared] = chart
            self._latest = profile, chart
        return self._latest[1]

    def router(self, index: int = 0) -> Router:
        while index >= len(self._routers):
            self._routers.append(Router(self.grid.states.size))
        return self._routers[index]

    @cached_property
    def _flooder(self) -> Flooder:
        return Flooder(self.grid.frame.columns, self.grid.frame.rows)


def _footings(lattice: Lattice, points: Points, *, are_starts: bool) -> tuple[Any, Points]:
    """The nodes and the places where the body fits, for those of the points that have them."""
    places, nodes = np.array(points, np.float64, order="C"), np.zeros(len(points), np.int64)
    find_footings(lattice, places, are_starts, nodes)
    return nodes[nodes != NO_NODE], places[nodes != NO_NODE]
