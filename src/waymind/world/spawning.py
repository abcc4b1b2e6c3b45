"""Fills the rows of new agents, and of those that start again."""

import math

import numpy as np

from waymind.core.arrays import Floats, Longs, Points
from waymind.motion import controls
from waymind.world.navigation.orders import give_order
from waymind.world.senses import Senses
from waymind.world.store.lives import REST
from waymind.world.store.orders import Order
from waymind.world.store.routes import set_up_routes
from waymind.world.store.spawns import Spawn
from waymind.world.store.state import State


def fill_rows(state: State, slots: Longs, spawn: Spawn, body_options_id: int) -> None:
    """Make idle agents of slots that have just been taken."""
    tables = state.tables
    state.has_misplaced = True
    state.has_kinematic |= spawn.kinematic
    state.has_immovable |= spawn.body.mass == math.inf
    controls.set_measures(tables.bodies, slots, controls.measures_of(spawn.body, state.frame))
    controls.set_start(tables.bodies, slots, spawn.points, spawn.velocities, spawn.facings, spawn.kinematic)
    set_up_routes(tables.routes, slots, body_options_id, spawn.explores, spawn.body.opens_doors)
    state.teams.assign(slots, spawn.team)
    give_order(state, slots, Order(REST, afresh=True), spawn.points)


def respawns_of(
    state: State, senses: dict[int, Senses], slots: Longs, points: Points, facings: Floats
) -> list[tuple[Longs, Spawn, int]]:
    """What `fill_rows` takes to make some agents again, for each kind among them.

    `points` and `facings` have a row for each, or one for all.
    """
    bodies, routes = state.tables.bodies, state.tables.routes
    traits = state.teams.numbers[slots], bodies["kinematic"][slots], routes["explores"][slots]
    kinds: dict[tuple[int, ...], list[int]] = {}
    for row, (slot, *rest) in enumerate(np.column_stack([slots, *traits]).tolist()):
        # By identity, since a body is slow to hash, and those spawned together share theirs.
        kinds.setdefault((id(state.body_specs[slot]), id(senses.get(slot)), *rest), []).append(row)
    respawns = []
    for (*_, kinematic, explores), rows in kinds.items():
        slot = int(slots[rows[0]])
        spawn = Spawn(
            points if len(points) == 1 else points[rows],
            np.zeros((1, 2)),
            facings if len(facings) == 1 else facings[rows],
            state.body_specs[slot],
            senses.get(slot),
            state.teams.of_slot(slot),
            bool(kinematic),
            bool(explores),
        )
        respawns.append((slots[rows], spawn, int(routes["body_options_id"][slot])))
    return respawns
