"""What a route needs first: the lattice for a kind of body, and the flow field that it follows."""

from collections.abc import Callable
from functools import partial

import numpy as np

from waymind.core.arrays import Flags
from waymind.paths.kept_flows import FlowKey, KeptFlows
from waymind.paths.planner import Planner, Profile
from waymind.world.navigation.level_edits import review_field_routes
from waymind.world.store.lives import GO
from waymind.world.store.plan_options import PlanOptions
from waymind.world.store.state import State

_CALL_COST = 1000  # the Python round each piece of it
_LONGEST_SECONDS = 2.0  # that a piece takes, whatever the budget and the level


class Groundwork:
    """That of all the planners of a world, for one step. On a small level it is done as it is asked for."""

    def __init__(self, state: State, own_flows: dict[int, KeptFlows]) -> None:
        self._state, self._own_flows = state, own_flows
        shared = state.plan_options.flows
        self._spread = [] if shared.planner.is_small else [shared, *own_flows.values()]
        for flows in self._spread:
            if outdated := flows.note_edits():
                _ask_for_walkers(state, flows, outdated)

    def flows_of(self, slot: int) -> KeptFlows:
        return self._own_flows.get(slot) or self._state.plan_options.flows

    def is_done_for(self, flows: KeptFlows, options: PlanOptions, by_field: bool) -> bool:
        """Whether routes can be planned. Whatever is missing or out of date becomes due."""
        state, planner = self._state, flows.planner
        if not planner.is_ready(options.profile(planner), partial(_profiles_in_use, state, planner)):
            return False
        if by_field:
            key = options.flow_key(planner)
            if key not in flows.by_key and flows.by_key:
                _drop_unused(state, flows, key)
            flows.ask(key, state.time)
        return True

    def is_due(self) -> bool:
        return self._next_piece() is not None

    def advance(self, budget: int, dt: float) -> tuple[int, bool]:
        """Lattices come first, then the field that has waited longest.

        Returns what is left of the budget, and whether any has been finished.
        """
        has_finished = False
        while (piece := self._next_piece()) and (budget > 0 or not has_finished):
            spent, is_finished = piece(dt / _LONGEST_SECONDS, budget)
            budget, has_finished = budget - spent - _CALL_COST, has_finished or is_finished
            if not is_finished:
                return 0, has_finished
        return budget, has_finished

    def _next_piece(self) -> Callable[[float, int], tuple[int, bool]] | None:
        for flows in self._spread:
            if flows.planner.is_building:
                return flows.planner.build
        if not (due := [(*most, flows) for flows in self._spread if (most := flows.most_due())]):
            return None
        _, key, flows = min(due, key=lambda each: each[0])
        return partial(flows.flood, key, self._state.time, partial(self._review, flows, key))

    def _review(self, flows: KeptFlows, key: FlowKey) -> None:
        """Those who have had to make do with the last field ask again."""
        state, planner = self._state, flows.planner
        slots = np.flatnonzero(_follow_fields(state))
        if flows is not state.plan_options.flows:
            slots = np.intersect1d(slots, [slot for slot, own in self._own_flows.items() if own is flows])
        ids, table = state.tables.orders["options_id"][slots], state.plan_options
        each = ((its_id, table[its_id]) for its_id in np.unique(ids).tolist())
        served = [
            i for i, options in each if options.flow_field is key.field and options.flow_key(planner) == key
        ]
        review_field_routes(state, planner.grid, slots[np.isin(ids, served)])


def flow_keys_in_use(state: State, planner: Planner) -> set[FlowKey]:
    return {options.flow_key(planner) for options in _options_with_fields(state)}


def _ask_for_walkers(state: State, flows: KeptFlows, outdated: list[FlowKey]) -> None:
    """Have those fields made again that someone is walking down."""
    ids = state.tables.orders["options_id"][_follow_fields(state) & (state.tables.routes["count"] > 0)]
    fields = {key.field for key in outdated}
    walked = {
        each.flow_key(flows.planner) for each in state.plan_options.with_ids(ids) if each.flow_field in fields
    }
    for key in outdated:
        if key in walked:
            flows.ask(key, state.time)


def _drop_unused(state: State, flows: KeptFlows, new: FlowKey) -> None:
    """Keep the fields that are followed; and of the one that is asked for, just the kinds that follow it."""
    used = _options_with_fields(state)
    fields = {options.flow_field for options in used} - {new.field}
    keys = {options.flow_key(flows.planner) for options in used if options.flow_field is new.field}
    flows.keep_only(lambda key: key.field in fields or key in keys)


def _follow_fields(state: State) -> Flags:
    tables = state.tables
    return np.asarray(tables.orders["follows_field"] & (tables.lives["order"] == GO) & tables.bodies["alive"])


def _options_with_fields(state: State) -> list[PlanOptions]:
    return state.plan_options.with_ids(state.tables.orders["options_id"][_follow_fields(state)])


def _profiles_in_use(state: State, planner: Planner) -> list[Profile]:
    ids = state.tables.routes["body_options_id"][state.tables.bodies["alive"]]
    return [options.profile(planner) for options in state.plan_options.with_ids(ids)]
