"""The sets of options that routes are planned with. Agents that share one are planned in one batch."""

import math
from dataclasses import replace
from typing import cast

import numpy as np

from waymind.core.arrays import FloatGrid, Ints, Points, new_table
from waymind.core.stateful import Derived, Saved, Stateful
from waymind.level.body import Body, keys_of
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.level.stacks import FREE
from waymind.motion.bodies import LEAST_RADIUS
from waymind.paths import FlowField
from waymind.paths.flow_field import recipe_of
from waymind.paths.planner import Flow, Landmarks, Planner, Profile
from waymind.paths.records import PathPointRow, PathPoints, Requests, Results

_TRAFFIC_WEIGHT = 1.3  # delays are estimates, and an exact search round them takes several times as long
_REFIT_COST = 4000
_MOST_SEEDS = 2_000_000  # round the goals of a flow field that are in walls


class PlanOptions(Stateful):
    body: Saved[Body]
    extra_cost: Saved[FloatGrid | None]
    closed: Saved[Patch | None]
    flow_field: Saved[FlowField | None]
    within: Saved[float]  # how near to come to those of the field's goals that are in a wall
    _flow: Derived[tuple[Planner, Flow] | None]  # the field, made again for this body on that planner's level

    def __init__(
        self,
        body: Body,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
        flow_field: FlowField | None = None,
        within: float = 0.0,
    ) -> None:
        self.body, self.extra_cost, self.closed, self.flow_field = body, extra_cost, closed, flow_field
        self.within = within
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._flow = None

    def profile(self, planner: Planner) -> Profile:
        return planner.profile(self.body, LEAST_RADIUS)

    @property
    def refit_cost(self) -> int:
        """The work of fitting a lattice to its keys. Always counted, so that no cache changes a trace."""
        return _REFIT_COST if self.body.keys else 0

    @property
    def closed_cells(self) -> Patch | None:
        return self.closed if self.flow_field is None else recipe_of(self.flow_field).closed

    def with_body(self, body: Body) -> "PlanOptions":
        return PlanOptions(body, self.extra_cost, self.closed, self.flow_field, self.within)

    def plan(
        self, planner: Planner, requests: Requests, budget: int, avoided: Patch | None
    ) -> tuple[Results, PathPoints, int]:
        """Paths for as many requests as the budget allows, round any `avoided` cells, and the work done."""
        extra_cost = self.extra_cost if self.flow_field is None else recipe_of(self.flow_field).extra_cost
        closed = self.closed_cells
        closed = closed.joined(avoided) if closed and avoided else closed or avoided
        return planner.plan(self.profile(planner), requests, budget, extra_cost=extra_cost, closed=closed)

    def plan_round_delays(
        self, planner: Planner, request: Requests, delays: Ints, most_expanded: int
    ) -> tuple[PathPoints, int]:
        if self.extra_cost is not None:
            return new_table(PathPointRow, 0), 0
        return planner.plan_round_delays(
            self.profile(planner), request, self.closed, delays, most_expanded, _TRAFFIC_WEIGHT
        )

    def follow_field(
        self, planner: Planner, requests: Requests, budget: int
    ) -> tuple[Results, PathPoints, int]:
        """The same down the flow field, which chooses the goals."""
        grid, flow = planner.grid, self._flow[1] if self._flow and self._flow[0] is planner else None
        if flow is None or grid.changes_since(flow.version, keys_of(self.body)):
            _, goals, _, extra_cost, closed, diagonal_cost = recipe_of(cast(FlowField, self.flow_field))
            seeds = _with_ground_round_solid(goals, grid, self.within) if self.within else goals
            flow = planner.flow(
                self.profile(planner),
                seeds,
                extra_cost=extra_cost,
                closed=closed,
                diagonal_cost=diagonal_cost,
            )
        self._flow = planner, replace(flow, version=grid.version)
        return planner.follow(flow, requests, budget)

    def is_like(self, other: "PlanOptions") -> bool:
        if self is other:
            return True
        if (self.body, self.within) != (other.body, other.within) or self.flow_field is not other.flow_field:
            return False
        (rect, mask), (other_rect, other_mask) = self.closed or (None, 0), other.closed or (None, 0)
        same_costs = np.array_equal(self.extra_cost, other.extra_cost)  # type: ignore[arg-type]
        return rect == other_rect and np.array_equal(mask, other_mask) and same_costs


def _with_ground_round_solid(goals: Points, grid: Grid, within: float) -> Points:
    """The goals, and the middles of the cells from which one in a wall may be in range."""
    cells, states = goals.astype(np.intp), grid.states
    solid = cells[states[cells[:, 1], cells[:, 0]] != FREE]
    reach = int(min(within + 1, max(math.sqrt(_MOST_SEEDS / max(len(solid), 1)) / 2, 1), max(states.shape)))
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    offsets = offsets[np.hypot(*offsets.T) <= max(within, 1)]
    around = solid[:, None] + offsets
    if grid.area_count:
        columns, rows = np.clip(around, 0, np.array(states.shape[::-1]) - 1).T
        around = around[(grid.area_ids[rows, columns] == grid.area_ids[solid[:, 1], solid[:, 0]]).T]
    return np.concatenate([goals, around.reshape(-1, 2) + 0.5])


class PlanOptionsTable(Stateful):
    """Gives each distinct set an id, for the tables to hold."""

    planner: Saved[Planner]
    _by_id: Saved[dict[int, PlanOptions]]
    _of_bodies: Saved[dict[Body, int]]
    _of_orders: Saved[list[int]]
    _next_id: Saved[int]

    def __init__(self, grid: Grid) -> None:
        self.planner = Planner(grid, Landmarks(grid, mends=False))
        self._by_id, self._of_bodies, self._of_orders = {}, {}, []
        self._next_id = 0

    def __getitem__(self, options_id: int) -> PlanOptions:
        return self._by_id[options_id]

    def add_for_body(self, body: Body, used: Ints) -> int:
        """Return the id of a body's own options. Raises if the level does not know its abilities.

        Now and then, those no longer in `used` are dropped: a game may give each spawn its own radius.
        """
        planned = Body(
            body.radius,
            abilities=body.abilities,
            costs=body.costs,
            keys=body.keys,
            opens_doors=body.opens_doors,
        )
        if planned not in self._of_bodies:
            options = PlanOptions(planned)
            options.profile(self.planner)
            if len(self._of_bodies) > 2 * len(used):
                kept = set(used.tolist())
                for old in [old for old, its_id in self._of_bodies.items() if its_id not in kept]:
                    del self._by_id[self._of_bodies.pop(old)]
            self._of_bodies[planned] = self._add(options)
        return self._of_bodies[planned]

    def add_for_order(self, body_ids: Ints, options: PlanOptions, used: Ints) -> Ints:
        """For each id of a body's options, return one with an order's. Those not in `used` are dropped."""
        for options_id in set(self._of_orders).difference(np.unique(used).tolist()):
            self._of_orders.remove(options_id)
            del self._by_id[options_id]
        distinct, inverse = np.unique(body_ids, return_inverse=True)
        ids = [self._add_once(options.with_body(self[body_id].body)) for body_id in distinct.tolist()]
        return np.array(ids, np.int32)[inverse]

    def _add_once(self, new: PlanOptions) -> int:
        for options_id in self._of_orders:
            if self[options_id].is_like(new):
                return options_id
        self._of_orders.append(self._add(new))
        return self._of_orders[-1]

    def _add(self, options: PlanOptions) -> int:
        self._by_id[self._next_id] = options
        self._next_id += 1
        return self._next_id - 1
