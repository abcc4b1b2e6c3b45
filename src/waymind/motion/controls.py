"""All that the layers above may do to a body, in cell units and degrees.

Whatever could set a still body or its neighbours moving clears `is_unchanged`.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from waymind.core.arrays import Floats, Longs, Points
from waymind.core.jit import helper
from waymind.core.limits import MAX_BODY_RADIUS, MAX_MAGNITUDE
from waymind.core.vec2 import Vec2
from waymind.level.body import Body, acceleration_in_cells, radius_in_cells, speed_in_cells
from waymind.level.frame import Frame
from waymind.motion.bodies import LEAST_RADIUS, NOBODY, RESTING, UNAVOIDING, Bodies, BodyRow

_FASTEST_KINEMATIC = 4.0  # top speeds: a longer leap is a teleport, and no reason for others to scatter


# From kernels, on one row.


@helper
def begin_step(body: BodyRow, terrain_speed: float, team: int) -> None:
    """Begin a step as one that rests and desires nothing, on ground that allows a share of its speed."""
    note_change(body, body.top_speed != body.max_speed * terrain_speed or body.team != team)
    body.top_speed = body.max_speed * terrain_speed
    body.desired_vx, body.desired_vy = 0.0, 0.0
    join_stream(body, 0.0, 0.0, False)
    body.stop_distance = math.inf
    body.avoid_mode = UNAVOIDING if body.kinematic or body.holds else RESTING
    body.team = team


@helper
def note_change(body: BodyRow, has_changed: bool) -> None:
    if has_changed:
        body.is_unchanged = False


@helper
def desire(body: BodyRow, vx: float, vy: float, avoid_mode: int) -> None:
    """Set the velocity that avoidance starts from in this step, and the part that the body takes in it."""
    note_change(body, vx != 0.0 or vy != 0.0)
    body.desired_vx, body.desired_vy = vx, vy
    body.avoid_mode = UNAVOIDING if body.kinematic else avoid_mode


@helper
def join_stream(body: BodyRow, way_x: float, way_y: float, may_veer: bool) -> None:
    """Say which way it is going in this step, so that it queues with others who go that way."""
    body.way_x, body.way_y, body.may_veer = way_x, way_y, may_veer


@helper
def expect_stop(body: BodyRow, distance: float) -> None:
    """Say that it will stop so far ahead, so that it need not avoid what lies beyond."""
    body.stop_distance = distance


@helper
def hold_ground(body: BodyRow, holds: bool) -> None:
    note_change(body, holds != body.holds)
    body.holds = holds


@helper
def set_push_priority(body: BodyRow, pushable: bool, rank: int, gathering: int, is_outside: bool) -> None:
    note_change(body, (pushable, rank, gathering) != (body.pushable, body.own_rank, body.gathering))
    note_change(body, is_outside != body.is_outside)
    body.is_outside = is_outside
    body.pushable, body.own_rank, body.gathering = pushable, rank, gathering
    if body.avoid_mode == RESTING and not body.nudged:  # its own push ends with its walk
        body.push_x = body.push_y = body.push_seconds = 0.0


@helper
def push_for(body: BodyRow, seconds: float) -> None:
    """Push lower ranks aside for so long. Zero stops it."""
    body.push_seconds, body.is_unchanged = seconds, False


@helper
def force_swerve(body: BodyRow, swerve: float) -> None:
    """Set how hard it tries to go round others, from 0 to 1."""
    body.swerve, body.is_unchanged = swerve, False


@helper
def aim_facing(body: BodyRow, angle: float) -> None:
    """Turn toward an angle from now on, or with NaN toward where it goes."""
    note_change(body, not math.isnan(angle) and angle != body.facing)
    body.target_facing = angle


@helper
def halt(body: BodyRow) -> None:
    body.vx, body.vy = 0.0, 0.0


@helper
def place(body: BodyRow, x: float, y: float) -> None:
    """Put it somewhere. If it does not fit there, `put_out_of_walls` moves it on."""
    body.x, body.y = x, y
    mark_misplaced(body)


@helper
def mark_misplaced(body: BodyRow) -> None:
    """Have `put_out_of_walls` look at it, as the walls round it have changed."""
    body.misplaced, body.is_unchanged = True, False


@helper
def hand_to_crossing(body: BodyRow, vx: float, vy: float) -> None:
    """From now on a crossing moves it, and others take it to desire this velocity."""
    body.crossing = True
    join_stream(body, 0.0, 0.0, False)
    body.desired_vx, body.desired_vy = vx, vy
    body.avoid_mode = UNAVOIDING
    body.target_facing = math.nan


@helper
def carry(body: BodyRow, x: float, y: float, elevation: float, solid: bool) -> None:
    """Move it along its crossing, through walls and bodies alike."""
    body.x, body.y, body.elevation = x, y, elevation
    body.solid = solid


@helper
def set_velocity(body: BodyRow, vx: float, vy: float) -> None:
    body.vx, body.vy = vx, vy


@helper
def duck(body: BodyRow, ducking: bool) -> None:
    body.ducking = ducking


@helper
def take_from_crossing(body: BodyRow, solid: bool) -> None:
    body.crossing = body.ducking = False
    body.elevation = 0.0
    body.solid = solid
    mark_misplaced(body)


# From Python, on one slot or many.


def measures_of(body: Body, frame: Frame) -> dict[str, float]:
    """The fields of a row that follow from a `Body`."""
    return {
        "radius": max(radius_in_cells(body, frame), LEAST_RADIUS),
        "max_speed": speed_in_cells(body, frame),
        "top_speed": speed_in_cells(body, frame),
        "acceleration": min(acceleration_in_cells(body, frame), MAX_MAGNITUDE),
        "turn_rate": body.turn_rate,
        "mass": body.mass,
        "height": body.height,
        "crouch_height": body.crouch_height,
        "time_gap": body.time_gap,
        "wall_margin": min(body.wall_margin / frame.cell_size, MAX_BODY_RADIUS),
        "solid": body.avoids,
        "strafes": body.strafes,
        "yields_to_all": body.yields_to == "anyone",
    }


def heading_of(body: BodyRow) -> Vec2:
    """The way that it is driven, or else faces."""
    driven = Vec2(float(body["desired_vx"]), float(body["desired_vy"])).normalized()
    return driven if driven.length else Vec2.from_angle(float(body["facing"]))


def set_measures(bodies: Bodies, slots: int | Longs, measures: Mapping[str, ArrayLike]) -> None:
    """Write some or all of `measures_of` a body."""
    bodies["is_unchanged"][slots] = False
    for name, value in measures.items():
        bodies[name][slots] = value
    bodies["misplaced"][slots] = True


def set_start(
    bodies: Bodies, slots: Longs, points: Points, velocities: Points, facings: Floats, kinematic: bool
) -> None:
    """Say where new bodies start, and how."""
    bodies["x"][slots], bodies["y"][slots] = bodies["last_x"][slots], bodies["last_y"][slots] = points.T
    bodies["vx"][slots], bodies["vy"][slots] = velocities.T
    bodies["facing"][slots], bodies["kinematic"][slots] = facings, kinematic
    bodies["avoid_mode"][slots], bodies["blocker"][slots] = RESTING, NOBODY


def shove(bodies: Bodies, slots: int | Longs, vx: ArrayLike, vy: ArrayLike) -> None:
    """Set velocities. A kinematic body's is then not inferred in the next step."""
    bodies["is_unchanged"][slots] = False
    bodies["vx"][slots], bodies["vy"][slots], bodies["last_x"][slots] = vx, vy, math.nan


def set_facing(bodies: Bodies, slots: int | Longs, angles: ArrayLike) -> None:
    bodies["is_unchanged"][slots] = False
    bodies["facing"][slots], bodies["target_facing"][slots] = angles, math.nan


def aim_facings(bodies: Bodies, slots: Longs, angles: Floats) -> None:
    bodies["is_unchanged"][slots] = False
    bodies["target_facing"][slots] = angles


def set_max_speed(bodies: Bodies, slots: int | Longs, speeds: ArrayLike) -> None:
    bodies["max_speed"][slots] = speeds


def set_crouching(bodies: Bodies, slots: int | Longs, crouching: ArrayLike) -> None:
    bodies["crouching"][slots] = crouching


def infer_kinematic_velocities(bodies: Bodies, dt: float) -> bool:
    """Work out how the game has moved its own bodies, unless it has said. Returns whether there are any."""
    slots = np.flatnonzero(bodies["kinematic"])
    rows = bodies[slots]
    vx, vy = (rows["x"] - rows["last_x"]) / dt, (rows["y"] - rows["last_y"]) / dt
    plausible = np.hypot(vx, vy) <= _FASTEST_KINEMATIC * rows["max_speed"]
    given = np.isnan(vx)
    bodies["vx"][slots] = np.where(given, rows["vx"], vx * plausible)
    bodies["vy"][slots] = np.where(given, rows["vy"], vy * plausible)
    bodies["last_x"][slots], bodies["last_y"][slots] = rows["x"], rows["y"]
    return len(slots) > 0
