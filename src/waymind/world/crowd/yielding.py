"""The pass that breaks deadlocks, which avoidance alone cannot do in a door or a corridor.

A body that is held up starts to push those of lower rank. Where there is no room for that, it asks the
one in its way to step into a pocket, wait until it has passed, and then go on. Either way its rank is
handed on, so that those behind the other back off too: priority inheritance, as in PIBT (Okumura and
others, 2022), but off the grid. One who only follows another does neither.

Through transitions, it changes yields, routes and detours, and has bodies push.
"""

from waymind.core.arrays import ByteGrid, Longs
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import norm
from waymind.core.stateful import Scratch, Stateful
from waymind.motion import controls
from waymind.motion.bodies import LONGEST_CHAIN, NOBODY, WALKING, are_one_chain, is_willing
from waymind.motion.precedence import FOLLOWS, goes_first, relation
from waymind.world import lifecycle
from waymind.world.crowd.pocket_search import (
    HORIZON_RADII,
    MOST_NODES,
    NO_POCKET,
    PAST_ITS_GOAL,
    PAST_NOBODY,
    PocketNodes,
    PocketScratch,
    Surroundings,
    YieldRequest,
    find_pocket,
    is_out_of_way,
    new_pocket_scratch,
)
from waymind.world.crowd.shared_places import try_to_sort_out_places
from waymind.world.navigation.detour_bodies import seek_detour, stands_fast
from waymind.world.navigation.goal_range import ground_of
from waymind.world.navigation.route_queries import distance_to_route, has_room_to_pass
from waymind.world.navigation.stuck import is_held_up, may_be_held_up
from waymind.world.status import STUCK
from waymind.world.store.lives import BARRED, DRIVE, YIELDING, can_make_way, is_resting, makes_way_for
from waymind.world.store.progress import HOLD_UP_SECONDS
from waymind.world.store.routes import Waypoints, set_route, write_waypoint
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, Tables, chain_head_of, rows_of
from waymind.world.store.yields import has_lost_to, note_cornered, note_refusal, schedule_ask, set_gate

_MOST_SEARCHES = 24  # in one step, so that a great jam cannot stall a frame
_PUSH_SECONDS = 2.0 * HOLD_UP_SECONDS  # that a body pushes for, each time that it is found to be held up
_ASKING_GAP_RADII = 3.0
_PUSH_LIMIT_RADII = 12.0  # how long pushing is tried, as the radii that could be walked meanwhile
_RETRY_SECONDS = 1.0
_LONG_WAIT_SECONDS = 0.5
_USUAL_YIELD_SECONDS = 2.0  # after which it waits only while the other is getting on
_LONGEST_YIELD_SECONDS = 24.0


class YieldSystem(Stateful):
    _pockets: Scratch[PocketScratch | None]

    def __init__(self) -> None:
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._pockets = None

    def make_way(self, state: State) -> None:
        """Deal with each body that is held up, and let those go on who have made way for long enough."""
        tables, arena = state.tables, state.waypoints
        arena.reserve(2 * MOST_NODES, state.tables.routes)
        self._pockets = self._pockets or new_pocket_scratch()
        surroundings = Surroundings(
            arena.rows,
            ground_of(state, state.grid),
            state.bins,
            tables.bodies,
            tables.lives,
            tables.yields,
            state.time,
        )
        _make_way(state.tables, surroundings, self._pockets, arena.used, state.time)


@kernel
@trusting
def _make_way(tables: Tables, around: Surroundings, pockets: PocketScratch, used: Longs, now: float) -> None:
    """Routes to pockets are appended to the waypoints, of which `used` holds the count."""
    searches = 0
    for slot in range(len(tables.bodies)):
        agent = rows_of(tables, slot)
        # The small tables come first, so that most bodies' rows are never fetched.
        if agent.life.yielding != YIELDING and not (
            may_be_held_up(agent) and now >= agent.yielding.next_ask_at
        ):
            continue
        if not agent.body.alive or agent.body.crossing:
            continue
        if agent.life.yielding == YIELDING:
            asker = rows_of(tables, agent.yielding.yield_to)
            if _may_go_on(agent, asker, around.waypoints, now) or _waits_for_itself(tables, slot):
                lifecycle.resume(agent, now)
        if not is_held_up(agent) or now < agent.yielding.next_ask_at:
            continue
        if searches == _MOST_SEARCHES or used[0] + MOST_NODES > len(around.waypoints):
            continue
        schedule_ask(agent.yielding, now + HOLD_UP_SECONDS)
        yielder, asker_slot = _act_on_hold_up(tables, around, agent, now)
        if yielder != NOBODY:
            searches += 1
            other = rows_of(tables, asker_slot)
            request = YieldRequest(rows_of(tables, yielder), other, rows_of(tables, chain_head_of(other)))
            _send_to_pocket(request, around, pockets, used, now)


@inlined
def _act_on_hold_up(tables: Tables, around: Surroundings, agent: AgentRows, now: float) -> tuple[int, int]:
    """Settle, push or go round, if that will do. Or else return who is to find a pocket, and for whom."""
    body, life, route, yielding = agent.body, agent.life, agent.route, agent.yielding
    blocker = rows_of(tables, body.blocker if agent.turn.occupant == NOBODY else agent.turn.occupant)
    if not _is_in_the_way(agent, blocker):
        return NOBODY, NOBODY
    if life.yielding == YIELDING:
        asker = rows_of(tables, yielding.yield_to)
        if is_out_of_way(
            YieldRequest(agent, asker, rows_of(tables, chain_head_of(asker))),
            around.waypoints,
            body.x,
            body.y,
        ):
            lifecycle.drop_route(agent)
            return NOBODY, NOBODY
    elif route.count > 0:
        is_in_lane = blocker.slot == agent.turn.occupant
        if not is_in_lane and try_to_sort_out_places(agent, blocker, around.waypoints, around.ground, now):
            return NOBODY, NOBODY
    if relation(body, blocker.body) == FOLLOWS:
        return NOBODY, NOBODY
    has_asked_in_vain = life.status == STUCK and has_lost_to(blocker.yielding, body.id)
    if has_asked_in_vain or (has_lost_to(yielding, blocker.body.id) and is_resting(blocker.life)):
        note_refusal(yielding, now)
        if route.count > 0 and life.yielding != YIELDING and life.status != STUCK:
            seek_detour(agent, now)
        return NOBODY, NOBODY
    if now > yielding.refused_at + 2.0 * _RETRY_SECONDS:
        controls.push_for(body, _PUSH_SECONDS)
    is_cornered = life.yielding == YIELDING and now < blocker.yielding.cornered_until
    if _must_give_way(blocker, agent) and not is_cornered:
        if not _is_worth_pushing(agent, blocker, around.ground.states):
            return blocker.slot, agent.slot
    elif life.yielding == YIELDING:
        return agent.slot, yielding.yield_to
    elif stands_fast(blocker.body, blocker.life, body) and route.count > 0:
        note_refusal(yielding, now)
        schedule_ask(yielding, now + _RETRY_SECONDS)
        seek_detour(agent, now)
    return NOBODY, NOBODY


@helper
def _is_in_the_way(agent: AgentRows, blocker: AgentRows) -> bool:
    """Whether a blocker is still there and near, and the agent still going somewhere."""
    body, other = agent.body, blocker.body
    gap = norm(other.x - body.x, other.y - body.y) - body.radius - other.radius
    is_near = gap <= _ASKING_GAP_RADII * body.radius or blocker.slot == agent.turn.occupant
    return is_near and other.alive and (agent.route.count > 0 or agent.life.order == DRIVE)


@helper
def _must_give_way(blocker: AgentRows, agent: AgentRows) -> bool:
    body, other = agent.body, blocker.body
    is_parked_in_chain = other.avoid_mode != WALKING and are_one_chain(body.rank, other.rank)
    is_outranked = goes_first(body, other) or is_parked_in_chain or agent.life.order == DRIVE
    if blocker.slot == agent.turn.occupant:  # even for a tracker, which could not land otherwise
        return is_outranked and can_make_way(other, blocker.life) and is_willing(other, body)
    return is_outranked and makes_way_for(other, blocker.life, body)


@helper
def _is_worth_pushing(agent: AgentRows, blocker: AgentRows, states: ByteGrid) -> bool:
    """Whether the other is a walker who waits, goes along or can be got round, and pushing has not failed."""
    body, other, progress = agent.body, blocker.body, agent.progress
    tried = progress.slow_seconds if agent.life.yielding == YIELDING else progress.stalled_seconds
    if other.avoid_mode != WALKING or tried * body.top_speed >= _PUSH_LIMIT_RADII * body.radius:
        return False
    is_going_along = other.desired_vx * body.desired_vx + other.desired_vy * body.desired_vy > 0.0
    if is_going_along or blocker.life.passage == BARRED:
        return True
    reach = body.radius + other.radius
    return has_room_to_pass(states, body.x, body.y, reach) and has_room_to_pass(
        states, other.x, other.y, reach
    )


@inlined
def _send_to_pocket(
    request: YieldRequest, around: Surroundings, pockets: PocketScratch, used: Longs, now: float
) -> None:
    """Have an agent yield, by swapping places if there is no other pocket. If there is none, it refuses."""
    agent, asker, _ = request
    is_chained = asker.life.yielding == YIELDING
    may_swap = makes_way_for(asker.body, asker.life, agent.body) and not (is_chained and asker.yielding.swaps)
    for leads in range(1 + (PAST_ITS_GOAL if may_swap else PAST_NOBODY)):
        pocket = find_pocket(request, around, pockets, leads)
        if pocket != NO_POCKET:
            lifecycle.begin_yield(agent, asker, leads != PAST_NOBODY, now)
            used[0] += _lay_route(agent, pockets.nodes, pocket, around.waypoints, used[0])
            return
    if is_chained:  # others may yet make room
        note_cornered(agent.yielding, now + 2.0 * _RETRY_SECONDS)
    else:
        note_refusal(agent.yielding, now)
        note_refusal(asker.yielding, now)
        controls.push_for(asker.body, 0.0)
    schedule_ask(agent.yielding, now + _RETRY_SECONDS)
    schedule_ask(asker.yielding, now + _RETRY_SECONDS)


@helper
def _lay_route(agent: AgentRows, nodes: PocketNodes, pocket: int, waypoints: Waypoints, first: int) -> int:
    """Write the route to a pocket at `first`, from its end back. Returns its count of waypoints."""
    count, node = 0, pocket
    while node > 0:
        count, node = count + 1, nodes[node].parent
    node = pocket
    for index in range(first + count - 1, first - 1, -1):
        write_waypoint(waypoints[index], nodes[node].x, nodes[node].y)
        node = nodes[node].parent
    set_route(agent.route, waypoints, first, count, False)
    gate = nodes[nodes[pocket].parent]
    set_gate(agent.yielding, gate.x, gate.y)
    return count


@helper
def _may_go_on(agent: AgentRows, asker: AgentRows, waypoints: Waypoints, now: float) -> bool:
    """Whether the one that a body has made way for has passed, or is not going to."""
    yielding, radius, other = agent.yielding, agent.body.radius, asker.body
    waited = now - yielding.yielded_at
    if not other.alive or other.id != yielding.yield_to_id or waited > _LONGEST_YIELD_SECONDS:
        return True
    is_overdue = waited > _USUAL_YIELD_SECONDS
    if asker.life.yielding == YIELDING:
        if asker.yielding.yield_to == agent.slot and asker.yielding.swaps:
            return asker.route.count == 0
        return is_overdue and asker.progress.stalled_seconds > _LONG_WAIT_SECONDS
    if asker.route.wanted or (yielding.swaps and agent.route.count > 0):
        return False
    horizon = HORIZON_RADII * radius
    gap = distance_to_route(yielding.gate_x, yielding.gate_y, other, asker.route, waypoints, horizon)
    has_stopped = asker.route.count == 0 and other.desired_vx == 0.0 and other.desired_vy == 0.0
    has_passed = gap > 1.5 * (radius + other.radius) or (has_stopped and waited > _RETRY_SECONDS)
    return has_passed or (is_overdue and asker.progress.slow_seconds > _LONG_WAIT_SECONDS)


@helper
def _waits_for_itself(tables: Tables, slot: int) -> bool:
    """Whether it is one of a ring who all stand in their pockets, each for the next.

    One who has swapped with the next is left to wait, or the swap would be undone.
    """
    other = slot
    for _ in range(LONGEST_CHAIN):
        if tables.lives[other].yielding != YIELDING or tables.routes[other].count > 0:
            return False
        other = tables.yields[other].yield_to
        if other == slot:
            return not tables.yields[slot].swaps
    return False
