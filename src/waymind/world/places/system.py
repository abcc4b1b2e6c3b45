"""The pass that deals out places, a few times a second, to those who are near their goals.

One who has a point to itself just claims it. The rest are dealt places a gathering at a time.
"""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.motion.bodies import NOBODY
from waymind.world.navigation.place_queries import (
    OVERLAP_SHARE,
    approach_distance,
    is_at_place,
    may_need_place,
    needs_bypass,
    walk_left,
)
from waymind.world.navigation.range_survey import RangeMap, range_map_of
from waymind.world.places.bypass import LONGEST_BYPASS, BypassScratch, new_bypass_scratch, seek_bypass
from waymind.world.places.dealing import deal_places, displace_lesser
from waymind.world.places.index import (
    ClaimIndex,
    add_claim,
    fill_index,
    find_claims,
    hand_over,
    list_gathering,
    new_index,
    room_in,
)
from waymind.world.places.packing import Packing, Site, new_packing, reset_work
from waymind.world.places.takers import Deal, new_deal
from waymind.world.status import ARRIVED
from waymind.world.store.places import NO_PLACE, ON_POINT, claim_place, want_place
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.ranges import is_wide
from waymind.world.store.routes import Waypoints
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, rows_of

_TICK_SECONDS = 0.125
_TICKS_A_REDEAL = 4
_BUDGET = 20_000  # of work in a tick, in units of about 100 ns
_CALL_COST = 300  # the Python round each call of the dealing kernel


class _Scratch(NamedTuple):
    lookup: ClaimIndex
    packing: Packing
    deal: Deal
    bypass: BypassScratch


class _Round(NamedTuple):
    options_id: int  # whom the map is for
    start: int  # the slot to start from
    budget: int
    redeals: bool
    now: float


class Places(Stateful):
    _next_slot: Saved[int]  # where the last tick ran out of budget, so that nobody is left out for ever
    _scratch: Scratch[_Scratch | None]

    def __init__(self) -> None:
        self._next_slot = 0
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._scratch = None

    def deal(self, state: State, dt: float) -> None:
        tick = int((state.time + dt) / _TICK_SECONDS)
        if tick == int(state.time / _TICK_SECONDS):
            return
        tables, arena, slots = state.tables, state.waypoints, len(state.tables.bodies)
        if self._scratch is None or len(self._scratch.deal.is_due) != slots:
            self._scratch = _Scratch(
                new_index(slots), new_packing(slots), new_deal(slots), new_bypass_scratch()
            )
        scratch, budget, redeals = self._scratch, _BUDGET, tick % _TICKS_A_REDEAL == 0
        if not _claim_or_queue(tables, arena.rows, scratch, redeals, state.time):
            return
        state.has_requests = True
        arena.reserve(8 * LONGEST_BYPASS, tables.routes)
        slot = _next_due(scratch.deal.is_due, self._next_slot)
        while slot != NOBODY and budget > 0:
            options_id = int(tables.orders["options_id"][slot])
            where = range_map_of(state, state.plan_options.planner, state.plan_options[options_id])
            turn = _Round(options_id, slot, budget, redeals, state.time)
            budget -= _CALL_COST + _deal_to_like(tables, arena.rows, arena.used, scratch, where, turn)
            slot = _next_due(scratch.deal.is_due, slot)
        self._next_slot = max(slot, 0)


def _next_due(is_due: Flags, start: int) -> int:
    due = np.flatnonzero(is_due)
    return int(due[due.searchsorted(start) % len(due)]) if len(due) else NOBODY


@kernel
@trusting
def _claim_or_queue(
    tables: Tables, waypoints: Waypoints, scratch: _Scratch, redeals: bool, now: float
) -> bool:
    """Serve those who need no deal, and mark the rest as due. Returns whether there are any."""
    fill_index(scratch.lookup, tables)
    is_anyone_due = False
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        is_due = not agent.body.crossing and may_need_place(agent, waypoints)
        if is_due and not redeals and _only_watches_for_room(agent):
            is_due = False
        elif is_due and agent.place.kind == NO_PLACE:
            if _comes_up_to_its_gathering(agent, tables):
                want_place(agent.place)
            is_due = agent.place.wanted or walk_left(agent, waypoints) <= approach_distance(agent)
            is_due = is_due and not _try_alone(agent, tables, scratch, now)
        scratch.deal.is_due[slot] = is_due
        is_anyone_due |= is_due
    return is_anyone_due


@inlined
def _only_watches_for_room(agent: AgentRows) -> bool:
    """Such a one is looked at less often, so that a great gathering at rest costs little."""
    return (
        agent.life.status == ARRIVED
        and is_at_place(agent)
        and not (agent.life.is_parked or agent.place.wanted)
    )


@helper
def _comes_up_to_its_gathering(agent: AgentRows, tables: Tables) -> bool:
    """Whether the body ahead rests at a place by much the same goal, however far off that still is."""
    if agent.body.blocker == NOBODY:
        return False
    other = rows_of(tables, agent.body.blocker)
    apart = norm(other.order.x - agent.order.x, other.order.y - agent.order.y)
    return is_at_place(other) and apart < agent.body.radius + other.body.radius


@helper
def _try_alone(agent: AgentRows, tables: Tables, scratch: _Scratch, now: float) -> bool:
    """Serve one who shares its range with nobody, if that takes no search. Returns whether it did."""
    index, nearby, range_ = scratch.lookup, scratch.packing.nearby, agent.range
    if list_gathering(index, tables, agent, scratch.deal.members[:2]) > 1:
        return False
    if is_wide(range_):
        return not agent.place.wanted  # it stops wherever it comes into range
    for at in range(
        find_claims(index, range_.spot_x, range_.spot_y, agent.body.radius, OVERLAP_SHARE, nearby)
    ):
        if index.claims[nearby[at]].kind == ON_POINT:
            return False
    if now >= agent.order.drifted_at + HOLD_UP_SECONDS:  # a goal that creeps is not worth claiming
        claim = add_claim(index, range_.spot_x, range_.spot_y, agent.body.radius, ON_POINT)
        hand_over(index, claim, agent.slot)
        displace_lesser(index, tables, claim, nearby)
        claim_place(agent.place, ON_POINT, range_.spot_x, range_.spot_y, agent.order, now)
    return True


@kernel
@trusting
def _deal_to_like(
    tables: Tables, waypoints: Waypoints, used: Longs, scratch: _Scratch, where: RangeMap, turn: _Round
) -> int:
    """Deal to those who are due and plan with the same options. Returns the work done."""
    state, slots = scratch.packing.state[0], len(tables.bodies)
    reset_work(scratch.packing)
    for step in range(slots):
        agent = rows_of(tables, (turn.start + step) % slots)
        if scratch.deal.is_due[agent.slot] and agent.order.options_id == turn.options_id:
            site = Site(agent, where, scratch.lookup, scratch.packing)
            if not needs_bypass(agent):
                deal_places(site, tables, waypoints, scratch.deal, turn.redeals, turn.now)
            elif used[0] + LONGEST_BYPASS <= len(waypoints) and room_in(scratch.lookup) > 0:
                seek_bypass(site, tables, scratch.bypass, waypoints, used, turn.now)
            scratch.deal.is_due[agent.slot] = False
            if state.work > turn.budget:
                break
    return state.work
