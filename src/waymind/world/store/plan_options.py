"""The sets of options that routes are planned with. Agents that share one are planned in one batch."""

from typing import cast

import numpy as np

from waymind.core.arrays import FloatGrid, Ints, new_table
from waymind.core.stateful import Derived, Saved, Stateful
from waymind.level.body import Body
from waymind.level.grid import Grid
from waymind.level.rects import Patch
from waymind.motion.bodies import LEAST_RADIUS
from waymind.paths import FlowField
from waymind.paths.flow_field import recipe_of
from waymind.paths.kept_flows import FlowKey, KeptFlows, key_of
from waymind.paths.planner import Landmarks, Planner, Profile
from waymind.paths.records import PathPointRow, PathPoints, Requests, Results

_TRAFFIC_WEIGHT = 1.3  # delays are estimates, and an exact search round them takes several times as long
_REFIT_COST = 4000


class PlanOptions(Stateful):
    body: Saved[Body]
    extra_cost: Saved[FloatGrid | None]
    closed: Saved[Patch | None]
    flow_field: Saved[FlowField | None]
    within: Saved[float]  # how near to come to those of the field's goals that are in a wall
    _digest: Derived[int | None]

    def __init__(
        self,
        body: Body,
        extra_cost: FloatGrid | None = None,
        closed: Patch | None = None,
        flow_field: FlowField | None = None,
        within: float = 0.0,
        digest: int | None = None,
    ) -> None:
        self.body, self.extra_cost, self.closed, self.flow_field = body, extra_cost, closed, flow_field
        self.within, self._digest = within, digest

    def _make_unsaved(self) -> None:
        self._digest = None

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
        return PlanOptions(body, self.extra_cost, self.closed, self.flow_field, self.within, self.digest)

    @property
    def digest(self) -> int:
        """Of all but the body. It is the same for those that are alike, and seldom for others."""
        if self._digest is None:
            grids = self.extra_cost, self.closed and self.closed.mask
            sums = [grid.sum(axis).tobytes() for grid in grids if grid is not None for axis in (0, 1)]
            self._digest = hash((self.flow_field, self.within, self.closed and self.closed.rect, *sums))
        return self._digest

    def flow_key(self, planner: Planner) -> FlowKey:
        """It must have a flow field."""
        return key_of(cast(FlowField, self.flow_field), self.profile(planner), self.within)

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

    def is_like(self, other: "PlanOptions") -> bool:
        if self is other:
            return True
        if (self.body, self.within) != (other.body, other.within) or self.flow_field is not other.flow_field:
            return False
        (rect, mask), (other_rect, other_mask) = self.closed or (None, 0), other.closed or (None, 0)
        pairs = (mask, other_mask), (self.extra_cost, other.extra_cost)
        return rect == other_rect and all(a is b or np.array_equal(a, b) for a, b in pairs)  # type: ignore[arg-type]


class PlanOptionsTable(Stateful):
    """Gives each distinct set an id, for the tables to hold."""

    planner: Saved[Planner]
    flows: Saved[KeptFlows]
    _by_id: Saved[dict[int, PlanOptions]]
    _of_bodies: Saved[dict[Body, int]]
    _of_orders: Saved[list[int]]
    _next_id: Saved[int]
    _by_digest: Derived[dict[tuple[Body, int], list[int]] | None]  # those of orders
    _sweep_at: Derived[int]  # how many of those there may be before the unused are dropped

    def __init__(self, grid: Grid) -> None:
        self.planner = Planner(grid, Landmarks(grid, mends=False))
        self.flows = KeptFlows(self.planner)
        self._by_id, self._of_bodies, self._of_orders = {}, {}, []
        self._next_id = 0
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._by_digest, self._sweep_at = None, 0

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
        """For each id of a body's options, return one with an order's.

        Those not in `used` are dropped once a quarter more have been added, so each order pays a share.
        """
        if len(self._of_orders) > self._sweep_at:
            self._drop_unused(used)
        if len(body_ids) == 1:
            return np.array([self._add_once(options.with_body(self[body_ids.item()].body))], np.int32)
        distinct, inverse = np.unique(body_ids, return_inverse=True)
        ids = [self._add_once(options.with_body(self[body_id].body)) for body_id in distinct.tolist()]
        return np.array(ids, np.int32)[inverse]

    def with_ids(self, ids: Ints) -> list[PlanOptions]:
        """Each once."""
        return [self._by_id[its_id] for its_id in np.unique(ids).tolist()]

    def _drop_unused(self, used: Ints) -> None:
        old, self._by_digest = self._of_orders, None
        self._of_orders = np.array(old)[np.isin(old, used)].tolist()
        for options_id in set(old).difference(self._of_orders):
            del self._by_id[options_id]
        # On a level with fewer cells than agents, even a few grids are cheaper to keep than to look for.
        self._sweep_at = len(self._of_orders) * 5 // 4 + 1 + len(used) // self.planner.grid.states.size

    def _add_once(self, new: PlanOptions) -> int:
        index, self._by_digest = self._by_digest, None  # it is made anew if an interrupt leaves it short
        if index is None:
            index = {}
            for its_id in self._of_orders:
                index.setdefault((self[its_id].body, self[its_id].digest), []).append(its_id)
        alike = index.setdefault((new.body, new.digest), [])
        options_id = next((its_id for its_id in alike if self[its_id].is_like(new)), None)
        if options_id is None:
            self._of_orders.append(options_id := self._add(new))
            alike.append(options_id)
        self._by_digest = index
        return options_id

    def _add(self, options: PlanOptions) -> int:
        self._by_id[self._next_id] = options
        self._next_id += 1
        return self._next_id - 1
