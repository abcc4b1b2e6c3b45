"""What kernels take for granted of several fields together. A loaded world must bear all of it out."""

import numpy as np

from waymind.paths.records import NO_TRAVERSAL
from waymind.saves.reader import Cast
from waymind.saves.spans import require
from waymind.world.status import ARRIVED, IDLE, UNREACHABLE, WAITING
from waymind.world.store.lives import (
    DRIVE,
    GO,
    NO_PASSAGE,
    NO_TURN,
    NOT_YIELDING,
    ON_LEG,
    REST,
    STEER,
    TAKING,
)
from waymind.world.store.places import NO_PLACE, STATION


def check_rules(cast: Cast) -> None:
    state = cast.state
    lives, orders, routes, bodies = (
        table.take(cast.slots)
        for table in (state.tables.lives, state.tables.orders, state.tables.routes, state.tables.bodies)
    )
    order, status, turn, places = lives["order"], lives["status"], lives["turn"], state.tables.places["kind"]
    has_route, is_on_order = (routes["count"] > 0) | routes["wanted"], lives["yielding"] == NOT_YIELDING
    is_looking = (order == REST) & (status == WAITING) & (orders["search"] > 0)
    require(((order == REST) == (status == IDLE)) | is_looking, "just those with no order must be idle")
    is_free = np.isin(order, (STEER, DRIVE))
    require(~is_free | (is_on_order & ~has_route), "one that is steered or driven must have no route")
    require((order == GO) | ~is_on_order | ~has_route, "one with no order must have no route but to make way")
    require((order == GO) | (places[cast.slots] == NO_PLACE), "only an order to go may claim a place")
    require((order == GO) | (lives["leg"] == ON_LEG), "only an order to go may pass a goal")
    require(
        (orders["passing_radii"] > 0) | (lives["leg"] == ON_LEG), "a goal must be passed only for another"
    )
    require(
        (lives["passage"] == NO_PASSAGE) | (routes["count"] > 0), "a turn in a passage must be on a route"
    )
    require((turn != TAKING) | bodies["crossing"], "a turn must be taken only by crossing")
    require((turn == NO_TURN) | (routes["count"] > 1), "a turn at a crossing must be on a route")
    ahead = state.waypoints.rows["traversal"][routes["first"][turn != NO_TURN]]
    require(ahead != NO_TRAVERSAL, "a turn must be at a crossing")
    is_marching = places[cast.slots] == STATION
    is_resting = np.isin(status, (ARRIVED, UNREACHABLE)) | lives["is_parked"]
    require(~(is_marching & is_resting), "one that rests must not be on the march")
    for key in np.unique(orders["formation"][is_marching]).tolist():
        slots, formation = cast.slots[is_marching & (orders["formation"] == key)], state.formations.get(key)
        is_listed = formation and not formation.is_escort and np.isin(slots, formation.members["slot"])
        require(is_listed, "one that marches must be a member of a formation under way")
