"""The sets of options that routes are planned with. Agents that share one are planned in one batch."""

from dataclasses import dataclass, field, replace

import numpy as np

from waymind.core.arrays import FloatGrid, Ints
from waymind.level.body import Body
from waymind.level.grid import Grid
from waymind.level.raster import Patch
from waymind.motion.bodies import LEAST_RADIUS
from waymind.paths import FlowField
from waymind.paths.flow_field import recipe_of
from waymind.paths.graph.profile import Profile
from waymind.paths.planner import Flow, Planner
from waymind.paths.records import Requests, Results, Waypoints


@dataclass(eq=False)
class Way:
    body: Body
    extra_cost: FloatGrid | None = None
    closed: Patch | None = None
    flow_field: FlowField | None = None
    # The field, made again for this body, and the planner on whose level that was.
    _fresh: tuple[Planner, Flow] | None = field(default=None, init=False)

    def profile(self, planner: Planner) -> Profile:
        return planner.profile(self.body, LEAST_RADIUS)

    def plan(
        self, planner: Planner, requests: Requests, budget: int, obstacles: Patch | None
    ) -> tuple[Results, Waypoints, int]:
        """Routes for as many requests as the budget allows. With `obstacles`, they go round those cells."""
        profile, extra_cost, closed = self.profile(planner), self.extra_cost, self.closed
        if self.flow_field is not None:
            recipe = recipe_of(self.flow_field)
            extra_cost, closed = recipe.extra_cost, recipe.closed
            if obstacles is None:
                if not self._fresh or (self._fresh[0], self._fresh[1].version) != (
                    planner,
                    planner.grid.version,
                ):
                    self._fresh = (
                        planner,
                        planner.flow(profile, recipe.goals, extra_cost=extra_cost, closed=closed),
                    )
                return planner.follow(self._fresh[1], requests, budget)
        closed = closed.joined(obstacles) if closed and obstacles else closed or obstacles
        return planner.plan(profile, requests, budget, extra_cost=extra_cost, closed=closed)

    def is_like(self, other: "Way") -> bool:
        if self.body != other.body or self.flow_field is not other.flow_field:
            return False
        (rect, mask), (other_rect, other_mask) = self.closed or (None, 0), other.closed or (None, 0)
        same_costs = np.array_equal(self.extra_cost, other.extra_cost)  # type: ignore[arg-type]
        return rect == other_rect and np.array_equal(mask, other_mask) and same_costs


class Ways:
    def __init__(self, grid: Grid) -> None:
        self.planner = Planner(grid)
        self._ways: dict[int, Way] = {}
        self._plain: dict[Body, int] = {}
        self._special: list[int] = []
        self._next = 0

    def __getitem__(self, way: int) -> Way:
        return self._ways[way]

    def of_body(self, body: Body, used: Ints) -> int:
        """The way of a body with no options. Raises if the level does not know its abilities.

        Now and then, those no longer in `used` are dropped: a game may give each spawn its own radius.
        """
        planned = Body(body.radius, abilities=body.abilities, costs=body.costs)
        if planned not in self._plain:
            Way(planned).profile(self.planner)
            if len(self._plain) > 2 * len(used):
                kept = set(used.tolist())
                for old in [old for old, way in self._plain.items() if way not in kept]:
                    del self._ways[self._plain.pop(old)]
            self._plain[planned] = self._add(Way(planned))
        return self._plain[planned]

    def with_options(self, own_ways: Ints, options: Way, used: Ints) -> Ints:
        """For each body's own way, one with an order's options. Those no longer in `used` are dropped."""
        for way in set(self._special).difference(np.unique(used).tolist()):
            self._special.remove(way)
            del self._ways[way]
        distinct, inverse = np.unique(own_ways, return_inverse=True)
        ways = [self._special_way(replace(options, body=self._ways[way].body)) for way in distinct.tolist()]
        return np.array(ways, np.int32)[inverse]

    def _special_way(self, new: Way) -> int:
        for way in self._special:
            if self._ways[way].is_like(new):
                return way
        self._special.append(self._add(new))
        return self._special[-1]

    def _add(self, way: Way) -> int:
        self._ways[self._next] = way
        self._next += 1
        return self._next - 1
