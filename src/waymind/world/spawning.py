"""Adds agents to the tables, and takes them out."""

import math
from typing import Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import LimitError, bad_input
from waymind.core.limits import MAX_AGENTS, MAX_MAGNITUDE
from waymind.level.body import Body, acceleration_in_cells, radius_in_cells, speed_in_cells
from waymind.motion.bodies import LEAST_RADIUS, NOBODY, RESTING
from waymind.world.navigation.orders import Order, give_orders
from waymind.world.store.state import State
from waymind.world.store.tables import REST


def add_bodies(
    state: State, points: Points, body: Body, facing: Any, velocity: Any, kinematic: bool, explores: bool
) -> Longs:
    """Check what is left to check, and only then fill a slot for each point."""
    frame, count = state.frame, len(points)
    if len(state.slot_of) + count > MAX_AGENTS:
        raise bad_input(
            "the number of agents", f"at most {MAX_AGENTS}", len(state.slot_of) + count, LimitError
        )
    facings = checks.number_or_each(facing, count, "facing")
    velocities = checks.one_or_each(checks.points(velocity, "velocity"), count, "velocity") / frame.cell_size
    speed = speed_in_cells(body, frame)
    fields = {
        "x": points[:, 0],
        "y": points[:, 1],
        "last_x": points[:, 0],
        "last_y": points[:, 1],
        "vx": velocities[:, 0],
        "vy": velocities[:, 1],
        "facing": facings,
        "id": state.next_id + np.arange(count),
        "radius": max(radius_in_cells(body, frame), LEAST_RADIUS),
        "max_speed": speed,
        "top_speed": speed,
        "acceleration": min(acceleration_in_cells(body, frame), MAX_MAGNITUDE),
        "turn_rate": body.turn_rate,
        "mass": body.mass,
        "height": body.height,
        "crouch_height": body.crouch_height,
        "solid": body.avoids,
        "kinematic": checks.flag(kinematic, "kinematic"),
        "manner": RESTING,
        "blocker": NOBODY,
        "alive": True,
        "misplaced": True,
    }
    way = state.ways.of_body(body, state.tables.routes["own_way"])

    slots = state.take_slots(count)
    tables = state.tables
    for name, value in fields.items():
        tables.bodies[name][slots] = value
    tables.routes["own_way"][slots], tables.routes["explores"][slots] = way, explores
    give_orders(tables, slots, Order(REST), points, tables.routes["own_way"][slots], state.time)
    state.slot_of.update(zip(range(state.next_id, state.next_id + count), slots.tolist(), strict=True))
    state.next_id += count
    state.has_misplaced = True
    state.has_kinematic |= bool(kinematic)
    state.has_immovable |= body.mass == math.inf
    return slots
