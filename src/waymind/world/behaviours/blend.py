"""The kernel that evaluates and blends the behaviours of steered agents."""

import math
from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Int32, Ints, Record, Table, UInt8
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.jit.prefetch import prefetch
from waymind.core.planar import Pair, capped, norm, turned, with_length
from waymind.level.walls import Walls
from waymind.motion import controls
from waymind.motion.bodies import NOBODY, WALKING, Bodies, BodyRow
from waymind.motion.spatial_hash import Flock, SpatialHash, flock_around, slot_ahead
from waymind.steering.laws import arrive, avoid_walls, evade, intercept, keep_station, wander
from waymind.world import lifecycle
from waymind.world.store.lives import STEER, LifeRow
from waymind.world.store.orders import OrderRow

# Kinds of behaviour, those with a target first.
SEEK, FLEE, ARRIVE, PURSUE, OFFSET, INTERPOSE, FACE, WANDER, PATH, WALLS, GIVEN = range(11)
SEPARATION, ALIGNMENT, COHESION = range(11, 14)
ONCE, LOOP, TO_AND_FRO = range(3)


class BehaviourRow(Record):
    kind: UInt8
    mode: UInt8  # of a path
    priority: Int32  # which `Priority` of the order it is in, or 0
    choice: Int32  # and which of its choices
    feed: Int32  # the function or the field that gives its velocity
    weight: float
    length: float  # a radius, a threshold or a reach
    factor: float  # a horizon, a share or a turn rate
    x: float  # the target, or the given velocity
    y: float
    target: int  # a slot, if the target is an agent
    target_id: int
    other_x: float  # a second target, or an offset
    other_y: float
    other: int
    other_id: int
    first: int  # the points of a path
    count: int
    passed: int


class PointRow(Record):
    x: float
    y: float


BehaviourRows: TypeAlias = Table[BehaviourRow]

GRAIN = 1500  # bodies that are worth a thread
_NEGLIGIBLE = 0.01  # the share of top speed under which a choice desires nothing


class Setting(NamedTuple):
    """What behaviours look at. Other agents are read from the bins or their positions, which hold still."""

    bins: SpatialHash
    walls: Walls
    points: Table[PointRow]
    seed: int
    now: float
    dt: float


@kernel
@trusting
def steer(
    bodies: Bodies,
    lives: Table[LifeRow],
    orders: Table[OrderRow],
    behaviours: BehaviourRows,
    setting: Setting,
    found: Ints,
    start: int,
    stop: int,
) -> None:
    """Set the desired velocities of the steered in a range of peers: in that order, a flock is cached."""
    gil = release_gil_if(stop - start >= GRAIN)
    for index in range(start, stop):
        slot, ahead = setting.bins.slots[index] + 0, slot_ahead(setting.bins, index)
        if lives[ahead].order == STEER:
            prefetch(bodies[ahead])
            prefetch(orders[ahead])
        body, life, order = bodies[slot], lives[slot], orders[slot]
        if life.order != STEER or body.crossing:
            continue
        total_x = total_y = choice_x = choice_y = 0.0
        flock, flock_radius, decided = Flock(0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0), -1.0, -1
        last = order.first + order.count - 1
        for at in range(order.first, last + 1):
            behaviour, following = behaviours[at], behaviours[min(at + 1, last)]
            if behaviour.priority == decided:
                continue
            if behaviour.kind >= SEPARATION:
                if behaviour.length != flock_radius:
                    flock_radius = behaviour.length
                    flock = flock_around(setting.bins, slot, body.x, body.y, flock_radius, found)
                x, y = _social(behaviour, flock, body.top_speed)
            else:
                x, y = _evaluate(behaviour, body, life, bodies, setting)
            choice_x, choice_y = choice_x + x * behaviour.weight, choice_y + y * behaviour.weight
            if at == last or (following.priority, following.choice) != (behaviour.priority, behaviour.choice):
                final = at == last or following.priority != behaviour.priority
                if final or norm(choice_x, choice_y) > _NEGLIGIBLE * body.top_speed:
                    total_x, total_y, decided = total_x + choice_x, total_y + choice_y, behaviour.priority
                choice_x = choice_y = 0.0
        vx, vy = capped(total_x, total_y, body.top_speed)
        controls.desire(body, vx, vy, WALKING)
    retake_gil(gil)


@helper
def _social(behaviour: BehaviourRow, flock: Flock, speed: float) -> Pair:
    if behaviour.kind == SEPARATION:
        return capped(flock.repulsion_x * speed, flock.repulsion_y * speed, speed)
    if behaviour.kind == ALIGNMENT:
        return with_length(flock.vx, flock.vy, speed)
    pull = speed / (behaviour.length * max(flock.size, 1))
    return flock.offset_x * pull, flock.offset_y * pull


@inlined
def _evaluate(
    behaviour: BehaviourRow, body: BodyRow, life: LifeRow, bodies: Bodies, setting: Setting
) -> Pair:
    kind, speed = behaviour.kind, body.top_speed
    if kind == GIVEN:
        return behaviour.x, behaviour.y
    if kind == PATH:
        return _follow_path(behaviour, body, life, setting.points, setting.dt)
    if kind < WANDER:
        return _steer_by_target(behaviour, body, life, bodies, setting.dt)
    heading = with_length(body.vx, body.vy, 1.0)
    if norm(body.vx, body.vy) < _NEGLIGIBLE * speed:
        heading = turned(1.0, 0.0, math.radians(body.facing))
    if kind == WALLS:
        return avoid_walls(setting.walls, body.x, body.y, heading, body.radius, behaviour.length, speed)
    return wander(heading, speed, behaviour.factor, setting.seed + body.id * 7919, setting.now, setting.dt)


@helper
def _locate(
    bodies: Bodies, slot: int, agent_id: int, x: float, y: float
) -> tuple[bool, float, float, float, float, float]:
    """Whether a target is still there, and its position, velocity and facing."""
    if slot == NOBODY:
        return True, x, y, 0.0, 0.0, 0.0
    body = bodies[slot]
    return body.alive and body.id == agent_id, body.x, body.y, body.vx, body.vy, body.facing


@inlined
def _steer_by_target(
    behaviour: BehaviourRow, body: BodyRow, life: LifeRow, bodies: Bodies, dt: float
) -> Pair:
    kind, speed = behaviour.kind, body.top_speed
    there, x, y, vx, vy, facing = _locate(
        bodies, behaviour.target, behaviour.target_id, behaviour.x, behaviour.y
    )
    x, y = x - body.x, y - body.y
    if not there:
        return 0.0, 0.0
    if kind == SEEK:
        return with_length(x, y, speed)
    if kind == FLEE:
        return evade(x, y, vx, vy, speed, behaviour.length, behaviour.factor)
    if kind == ARRIVE:
        return _come_to_rest(body, life, x, y, behaviour.length, dt)
    if kind == PURSUE:
        x, y = intercept(x, y, vx, vy, speed, behaviour.factor)
        return with_length(x, y, speed)
    if kind == FACE:
        controls.aim_facing(body, math.degrees(math.atan2(y, x)) if x or y else body.facing)
        return 0.0, 0.0
    if kind == OFFSET:
        aside_x, aside_y = turned(behaviour.other_x, behaviour.other_y, math.radians(facing))
        return keep_station(x + aside_x, y + aside_y, vx, vy, speed, body.acceleration, dt)
    other = _locate(bodies, behaviour.other, behaviour.other_id, behaviour.other_x, behaviour.other_y)
    share = behaviour.factor
    x, y = x + (other[1] - body.x - x) * share, y + (other[2] - body.y - y) * share
    vx, vy = vx + (other[3] - vx) * share, vy + (other[4] - vy) * share
    return keep_station(x, y, vx, vy, speed, body.acceleration, dt) if other[0] else (0.0, 0.0)


@helper
def _come_to_rest(body: BodyRow, life: LifeRow, x: float, y: float, threshold: float, dt: float) -> Pair:
    """Keep the status up to date, and return the velocity that arrives at an offset."""
    distance = norm(x, y)
    if distance > body.radius:
        lifecycle.mark_moving(life)
    elif distance < 0.1 * body.radius and norm(body.vx, body.vy) <= 0.02 * body.top_speed:
        lifecycle.mark_arrived(life)
    return arrive(x, y, body.top_speed, threshold, body.acceleration, dt)


@inlined
def _follow_path(
    behaviour: BehaviourRow, body: BodyRow, life: LifeRow, points: Table[PointRow], dt: float
) -> Pair:
    count, x, y = behaviour.count, 0.0, 0.0
    for _ in range(count):
        index = behaviour.passed % count
        if behaviour.mode == TO_AND_FRO:
            index = count - 1 - abs(behaviour.passed % max(2 * count - 2, 1) - (count - 1))
        x, y = points[behaviour.first + index].x - body.x, points[behaviour.first + index].y - body.y
        if index == count - 1 and (behaviour.mode == ONCE or count == 1):
            return _come_to_rest(body, life, x, y, 0.0, dt)
        if norm(x, y) > max(behaviour.length, body.top_speed * dt):
            break
        behaviour.passed += 1
    # It slows as if to stop just past the point, or else it might circle one for ever.
    past_x, past_y = with_length(x, y, norm(x, y) + behaviour.length)
    return arrive(past_x, past_y, body.top_speed, 0.0, body.acceleration, dt)
