"""Fills the rows of new agents."""

import math

from waymind.core.arrays import Longs
from waymind.motion import controls
from waymind.world.navigation.orders import give_order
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
