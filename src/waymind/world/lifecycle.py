"""An agent's life as one state machine: its order, its status, its yielding and its turn at a crossing.

Each function is a transition, and nothing else writes `lives`. The systems decide when one is due.
docs/architecture.md has them as a table.
"""

import math
from operator import setitem

from waymind.core.atomic import atomically
from waymind.core.jit import helper
from waymind.core.planar import norm
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.world.status import ARRIVED, IDLE, MOVING, STUCK, UNREACHABLE, WAITING
from waymind.world.store.crossings import step_onto_lane
from waymind.world.store.detours import plan_around_bodies
from waymind.world.store.lives import (
    ADMITTED,
    ASKING,
    BARRED,
    DENIED,
    GO,
    GRANTED,
    NO_PASSAGE,
    NO_TURN,
    NOT_YIELDING,
    ON_LEG,
    REACHED,
    REST,
    RETURNING,
    SKIPPED,
    TAKING,
    YIELDING,
    LifeRow,
    is_on_order,
    is_resting,
)
from waymind.world.store.orders import forget_target, note_keeping_pace, note_setting_out, rank_from
from waymind.world.store.places import NO_PLACE, OUTSIDE, STATION, claim_place, release_place
from waymind.world.store.progress import allow_for_moved_goal, forget_slowness, forget_stall, measure_from
from waymind.world.store.ranges import reset_range
from waymind.world.store.reports import StatusReport
from waymind.world.store.routes import Waypoints, advance_route, clear_route, request_route, set_route
from waymind.world.store.state import State
from waymind.world.store.tables import AgentRows, chain_head_of, waits_for_room
from waymind.world.store.turns import (
    NO_EXIT,
    join_queue,
    leave_queue,
    note_occupant,
    note_passage,
    requeue,
)
from waymind.world.store.yields import (
    NEVER_YIELDED,
    borrow_rank,
    forget_evictions,
    has_lost_to,
    note_refusal,
    note_yield,
    start_yield,
)

# Orders.


@helper
def begin_order(agent: AgentRows, kind: int, now: float) -> None:
    """Start on the order that has just been written, from any state."""
    life, body = agent.life, agent.body
    life.order, life.leg = kind, ON_LEG
    life.status = life.reported = IDLE if kind == REST else MOVING
    rank_from(agent.order, body.mass, agent.slot, now)
    controls.aim_facing(body, math.nan)
    forget_evictions(agent.yielding)
    _start_afresh(agent, now)


@helper
def relocate(agent: AgentRows, x: float, y: float, now: float) -> None:
    """Put a body somewhere else, from where it plans again. One that had arrived at a point is idle there."""
    life = agent.life
    controls.place(agent.body, x, y)
    if life.order == GO:
        is_done = life.status == ARRIVED and agent.order.target == NOBODY
        life.order = REST if is_done else GO
        life.status = life.reported = IDLE if is_done else MOVING
    _start_afresh(agent, now)


@helper
def lose_goal(agent: AgentRows) -> None:
    """The agent or the obstacle that it was going to has been removed."""
    life = agent.life
    forget_target(agent.order)
    if agent.order.passing_radii > 0.0:
        life.leg = SKIPPED
        return
    life.order, life.status, life.is_parked = REST, IDLE, False
    if is_on_order(life):  # even in mid-crossing, or it would walk on from the other side
        drop_route(agent)
        leave_queue(agent.turn)
    release_place(agent.place, agent.body)


@helper
def pass_goal(life: LifeRow) -> None:
    """It has reached a goal that is not its last."""
    life.leg = REACHED


@helper
def stop_to_look(agent: AgentRows, now: float) -> None:
    """A member of a search stands, and waits for its next errand."""
    begin_order(agent, REST, now)
    agent.life.status = agent.life.reported = WAITING


@helper
def _start_afresh(agent: AgentRows, now: float) -> None:
    drop_route(agent)
    plan_around_bodies(agent.detour, False)
    measure_from(agent.progress, math.inf)
    forget_stall(agent.progress)
    leave_queue(agent.turn)
    _end_yield(agent)
    note_refusal(agent.yielding, -math.inf)
    note_passage(agent.turn, NO_EXIT, now)
    reset_range(agent.range)
    release_place(agent.place, agent.body)
    agent.life.is_parked = False
    if agent.life.order == GO:
        ask_for_route(agent, now)


# Routes and statuses.


@helper
def ask_for_route(agent: AgentRows, now: float) -> None:
    """To its place if it has one or is going home, and otherwise to its goal."""
    if agent.place.kind != NO_PLACE or agent.life.yielding == RETURNING:
        request_route(agent.route, agent.place.x, agent.place.y, True, now)
    else:
        request_route(agent.route, agent.order.x, agent.order.y, False, now)


@helper
def set_out(agent: AgentRows) -> None:
    """It has been given a route for its order. One that is stuck stays so until it makes headway."""
    life = agent.life
    if not agent.route.to_place:
        release_place(agent.place, agent.body)
    if life.status != STUCK:
        life.status = WAITING if waits_for_room(agent) else MOVING
    life.is_parked = False
    note_setting_out(agent.order)


@helper
def change_route(agent: AgentRows, waypoints: Waypoints, first: int, count: int) -> None:
    """Go on to the same end by waypoints that start at the body. What it adds to the walk is no setback."""
    body, point = agent.body, waypoints[agent.route.first]
    before = norm(point.x - body.x, point.y - body.y) + point.remaining
    drop_route(agent)
    leave_queue(agent.turn)
    set_route(agent.route, waypoints, first, count, False)
    allow_for_moved_goal(agent.progress, waypoints[first].remaining - before)


@helper
def drop_route(agent: AgentRows) -> None:
    """Give up the route, any request for one, and its turns at a crossing and a passage."""
    agent.life.turn, agent.life.passage = NO_TURN, NO_PASSAGE
    clear_route(agent.route)
    note_occupant(agent.turn, NOBODY)
    forget_slowness(agent.progress)


@helper
def fail_route(agent: AgentRows, now: float) -> None:
    """The planner has found no path. One that cannot get to its place tries for its goal."""
    life = agent.life
    drop_route(agent)
    measure_from(agent.progress, math.inf)
    if life.order != GO or life.status == UNREACHABLE:
        _end_yield(agent)
    elif agent.route.to_place:
        lose_place(agent, now)
    else:
        life.status = WAITING if agent.order.has_set_out and not agent.route.explores else UNREACHABLE
        life.is_parked = False
        release_place(agent.place, agent.body)


@helper
def end_route(agent: AgentRows) -> None:
    """It is at the end of a route that does not end its order: to a pocket, a station or its home."""
    drop_route(agent)
    forget_stall(agent.progress)
    if agent.life.yielding == RETURNING:
        _end_yield(agent)


@helper
def mark_stuck(life: LifeRow) -> None:
    life.status = STUCK


@helper
def mark_moving(life: LifeRow) -> None:
    """One that was stuck has made headway, or a steered one is off its target."""
    life.status = MOVING


@helper
def mark_arrived(life: LifeRow) -> None:
    """A steered one has come to rest on its target."""
    life.status = ARRIVED


def report_statuses(state: State) -> None:
    """Report each status that has changed since it was last reported."""
    lives = state.tables.lives
    (changed,) = (lives["status"] != lives["reported"]).nonzero()
    if len(changed):
        ids, statuses = state.tables.bodies["id"][changed], lives["status"][changed]
        report = StatusReport(list(zip(ids.tolist(), statuses.tolist(), strict=True)))
        atomically((setitem, lives["reported"], changed, statuses), (state.reports.append, report))


# Places.


@helper
def take_place(agent: AgentRows, kind: int, x: float, y: float, now: float) -> None:
    """Claim a place and go there. One that has arrived does so with no change of status."""
    life, place = agent.life, agent.place
    is_new = place.kind == NO_PLACE or place.x != x or place.y != y
    was_outside = place.kind == OUTSIDE
    claim_place(place, kind, x, y, agent.order, now)
    if not is_new and (kind == OUTSIDE) == was_outside:
        return
    life.is_parked = False
    measure_from(agent.progress, math.inf)
    if life.yielding != YIELDING:
        life.yielding = RETURNING if life.status == ARRIVED else NOT_YIELDING
        ask_for_route(agent, now)


@helper
def take_station(agent: AgentRows, x: float, y: float, now: float) -> None:
    """Walk to a point on its formation's march."""
    claim_place(agent.place, STATION, x, y, agent.order, now)
    ask_for_route(agent, now)


@helper
def arrive(agent: AgentRows, kind: int, x: float, y: float, now: float) -> None:
    """The body is at a place in range, or at one outside that rests against those who fill it."""
    life, order = agent.life, agent.order
    if life.status != ARRIVED and not math.isnan(order.facing):
        controls.aim_facing(agent.body, order.facing)
    elif life.status != ARRIVED and order.in_sight:
        controls.aim_facing(agent.body, math.degrees(math.atan2(order.y - y, order.x - x)))
    life.status, life.is_parked = ARRIVED, False
    if order.has_kept_pace:
        life.reported = ARRIVED
    note_keeping_pace(order, order.keeps_pace)
    claim_place(agent.place, kind, x, y, order, now)
    end_route(agent)


@helper
def park(agent: AgentRows, x: float, y: float, now: float) -> None:
    """The body is at a place outside its range. Whether that is arriving depends on the others."""
    life = agent.life
    life.is_parked = True
    if life.status != ARRIVED:
        life.status = MOVING if agent.order.settles else WAITING
    claim_place(agent.place, OUTSIDE, x, y, agent.order, now)
    end_route(agent)


@helper
def lose_place(agent: AgentRows, now: float) -> None:
    """Its place will no longer do, so it sets out for the goal again. It goes on making way, if it is."""
    life = agent.life
    release_place(agent.place, agent.body)
    measure_from(agent.progress, math.inf)
    if life.status == ARRIVED and agent.order.in_sight:
        controls.aim_facing(agent.body, math.nan)
    if life.status == ARRIVED or life.is_parked:
        life.status, life.is_parked = MOVING, False
    if life.yielding != YIELDING:
        _end_yield(agent)
        ask_for_route(agent, now)


# Making way.


@helper
def begin_yield(agent: AgentRows, other: AgentRows, swaps: bool, now: float) -> None:
    """Make way for another, or find a new pocket for the same one. The caller lays the route there."""
    yielding = agent.yielding
    if agent.life.yielding != YIELDING or yielding.yield_to != other.slot:
        is_eviction = other.life.yielding == RETURNING or other.life.status == STUCK
        start_yield(yielding, other.slot, other.body.id, is_eviction, now)
    borrow_rank(yielding, other.body.rank, chain_head_of(other), swaps)
    agent.life.yielding = YIELDING
    drop_route(agent)


@helper
def resume(agent: AgentRows, now: float) -> None:
    """After making way, go on with the order, or back to where it was resting."""
    life, body = agent.life, agent.body
    drop_route(agent)
    if not is_resting(life):
        life.yielding = NOT_YIELDING
        if life.order == GO:
            ask_for_route(agent, now)
    elif agent.place.kind == NO_PLACE and has_lost_to(agent.yielding, agent.yielding.yield_to_id):
        _end_yield(agent)
        forget_evictions(agent.yielding)
        release_place(agent.place, body)
    else:
        life.yielding = RETURNING
        measure_from(agent.progress, math.inf)
        rank_from(agent.order, body.mass, agent.slot, now)
        ask_for_route(agent, now)


@helper
def _end_yield(agent: AgentRows) -> None:
    agent.life.yielding = NOT_YIELDING
    note_yield(agent.yielding, NEVER_YIELDED)


# Passages.


@helper
def wait_at_passage(agent: AgentRows, exit: int, now: float) -> None:
    """One that asks for the same passage again, as with a new route, keeps its place."""
    agent.life.passage = BARRED
    if agent.turn.passage_exit != exit:
        note_passage(agent.turn, exit, now)


@helper
def forfeit_passage(agent: AgentRows, now: float) -> None:
    """It was let in but cannot get there, and asks anew."""
    agent.life.passage = BARRED
    note_passage(agent.turn, agent.turn.passage_exit, now)


@helper
def enter_passage(agent: AgentRows, exit: int) -> None:
    agent.life.passage = ADMITTED
    note_passage(agent.turn, exit, agent.turn.passage_asked_at)


@helper
def leave_passage(life: LifeRow) -> None:
    life.passage = NO_PASSAGE


# Crossings.


@helper
def ask_turn(agent: AgentRows, due_at: float) -> None:
    """Queue for the crossing ahead, which it would reach at `due_at`."""
    agent.life.turn = ASKING
    join_queue(agent.turn, due_at)


@helper
def answer_turn(life: LifeRow, is_next: bool) -> None:
    life.turn = GRANTED if is_next else DENIED


@helper
def await_turn(agent: AgentRows) -> None:
    """Show in the status whether it is kept waiting."""
    life = agent.life
    if not is_resting(life) and life.status != STUCK:
        life.status = WAITING if life.turn == DENIED or waits_for_room(agent) else MOVING
    if life.turn == DENIED:
        excuse_wait(agent)


@helper
def excuse_wait(agent: AgentRows) -> None:
    """Waiting for a turn does not count as being held up."""
    forget_stall(agent.progress)
    forget_slowness(agent.progress)


@helper
def forfeit_turn(agent: AgentRows, due_at: float) -> None:
    """It cannot get to the crossing, and goes back in the queue as if it came at `due_at`."""
    agent.life.turn = DENIED
    requeue(agent.turn, due_at)


@helper
def begin_crossing(agent: AgentRows, vx: float, vy: float, is_on_route: bool) -> None:
    """Start along the lane that has been set, in its turn or else as a player does."""
    if is_on_route:
        agent.life.turn = TAKING
    step_onto_lane(agent.crossing, agent.body)
    controls.hand_to_crossing(agent.body, vx, vy)


@helper
def finish_crossing(agent: AgentRows, now: float) -> None:
    """Walk on along the route. If the crossing was not on it, plan again from the exit."""
    life, crossing = agent.life, agent.crossing
    controls.take_from_crossing(agent.body, crossing.is_solid)
    if life.turn == TAKING:
        life.turn = NO_TURN
        advance_route(agent.route)
        leave_queue(agent.turn)
    elif life.order == GO:
        relocate(agent, crossing.exit_x, crossing.exit_y, now)


@helper
def abort_crossing(agent: AgentRows, x: float, y: float, now: float) -> None:
    controls.take_from_crossing(agent.body, agent.crossing.is_solid)
    relocate(agent, x, y, now)
