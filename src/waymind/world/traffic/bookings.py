"""What each agent expects to cost the others, at the portals and crossings on its route.

The table of delays is the sum of all bookings, so a booking can be taken back exactly.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import ByteGrid, Int32, Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.directions import DX, DY
from waymind.level.traversals import Traversal
from waymind.motion.bodies import BodyRow
from waymind.paths.delays import DELAY_UNIT, beside, hop_index, opposite_of
from waymind.paths.records import NO_TRAVERSAL
from waymind.world.store.routes import WaypointRow, Waypoints
from waymind.world.traffic.portals import PASSING_RADII, Portals, length_of_leg, list_portals, portal_at

HORIZON_CELLS = 96.0  # of a route
_MOST_ENTRIES = 32
_WIDEST_RADII = 12.0  # of a portal at which there can be a queue
_LANE_RADII = 2.8
_SPACING_RADII = 8.0  # between two entries along a corridor
# Delays are in the booking body's radii, for a portal one lane wide.
_QUEUE_DELAY = 1.0  # to those who go its way, once for each narrowing
_ONCOMING_DELAY = 14.0  # to those who come the other way, at each entry
_STANDING_DELAY = 40.0  # to all, at each side of its cell
# How far ahead a delay counts half.
_FADING_RADII = 100.0
_STANDING_FADING_RADII = 20.0
_LONGEST_DELAY = 2**15 - 1  # units


class BookingRow(Record):
    count: Int32
    indices: Annotated[NDArray[np.int32], (np.int32, _MOST_ENTRIES)]  # into the delays
    spans: Annotated[NDArray[np.int16], (np.int16, _MOST_ENTRIES)]
    along: Annotated[NDArray[np.int16], (np.int16, _MOST_ENTRIES)]
    against: Annotated[NDArray[np.int16], (np.int16, _MOST_ENTRIES)]


Bookings: TypeAlias = Table[BookingRow]


class TurnCostRow(Record):
    """How long a turn at one kind of crossing keeps the next waiting."""

    seconds: float  # of its timed phases
    slowness: float  # the time for the distance, as a multiple of walking it


class Ledger(NamedTuple):
    states: ByteGrid
    delays: Ints
    turn_costs: Table[TurnCostRow]  # by traversal
    portals: Portals  # scratch


def turn_costs_of(traversals: Sequence[Traversal]) -> Table[TurnCostRow]:
    costs = new_table(TurnCostRow, len(traversals))
    for index, kind in enumerate(traversals):
        if kind.capacity:
            seconds = sum(phase.duration or 0.0 for phase in kind.phases)
            slowness = 1 / min(phase.speed for phase in kind.phases)
            costs[index : index + 1] = seconds / kind.capacity, slowness / kind.capacity
    return costs


@helper
def post(booking: BookingRow, delays: Ints, columns: int, sign: int) -> None:
    """Add a booking to the delays, or with a sign of -1 take it off."""
    for entry in range(booking.count):
        for cell in range(booking.spans[entry]):
            index = beside(columns, booking.indices[entry], cell)
            delays[index] += sign * booking.along[entry]
            delays[opposite_of(index)] += sign * booking.against[entry]


@helper
def cancel(booking: BookingRow, delays: Ints, columns: int) -> None:
    post(booking, delays, columns, -1)
    booking.count = 0


@helper
def book(booking: BookingRow, body: BodyRow, route: Waypoints, ledger: Ledger) -> None:
    """Fill in and post a booking that is empty."""
    _book_crossings(booking, body, route, ledger)
    if body.solid:
        _book_standing(booking, body, route, ledger.states)
        _book_portals(booking, body, route, ledger)
    post(booking, ledger.delays, ledger.states.shape[1], 1)


@helper
def delay_along(body: BodyRow, route: Waypoints, reach: float, ledger: Ledger) -> float:
    """The cells of walking that the bookings add to the first `reach` cells of a route."""
    total, widest = 0, _WIDEST_RADII * body.radius
    for index in range(list_portals(ledger.states, body.x, body.y, route, widest, reach, ledger.portals)):
        total += ledger.delays[ledger.portals[index].edge]
    x, y, walked = body.x, body.y, 0.0
    for index in range(len(route) - 1):
        walked += length_of_leg(x, y, route, index)
        x, y = route[index].x, route[index].y
        if walked < reach and route[index].traversal != NO_TRAVERSAL:
            total += ledger.delays[_index_of_crossing(route[index], route[index + 1])]
    return total * DELAY_UNIT


@inlined
def _book_portals(booking: BookingRow, body: BodyRow, route: Waypoints, ledger: Ledger) -> None:
    radius, last_at, least_span = body.radius, 0.0, 0
    widest = _WIDEST_RADII * radius
    count = list_portals(ledger.states, body.x, body.y, route, widest, HORIZON_CELLS, ledger.portals)
    for index in range(count):
        portal = ledger.portals[index]
        narrows = not portal.follows_on or portal.span < least_span
        if narrows or portal.distance >= last_at + _SPACING_RADII * radius:
            lanes = max(portal.span / (_LANE_RADII * radius), 1.0)
            weight = radius / lanes * _fade(portal.distance, _FADING_RADII * radius)
            along, against = narrows * _QUEUE_DELAY * weight, _ONCOMING_DELAY * weight / lanes
            _add(booking, portal.edge, portal.span, along, against)
            last_at, least_span = portal.distance, portal.span if narrows else least_span


@inlined
def _book_standing(booking: BookingRow, body: BodyRow, route: Waypoints, states: ByteGrid) -> None:
    """One who stands in a passage, or soon will, has to be moved for all who pass."""
    x, y, distance, widest = body.x, body.y, 0.0, PASSING_RADII * body.radius
    if len(route):
        x, y = route[len(route) - 1].x, route[len(route) - 1].y
        distance = norm(route[0].x - body.x, route[0].y - body.y) + route[0].remaining
    delay = _STANDING_DELAY * body.radius * _fade(distance, _STANDING_FADING_RADII * body.radius)
    for direction in range(0, 8, 2):
        edge, span = portal_at(states, int(x), int(y), DX[direction], DY[direction], widest)
        if 0 < span < widest:
            _add(booking, edge, span, delay, delay)


@inlined
def _book_crossings(booking: BookingRow, body: BodyRow, route: Waypoints, ledger: Ledger) -> None:
    """On average, half of those who have booked a crossing get there first."""
    x, y, walked = body.x, body.y, 0.0
    for index in range(len(route) - 1):
        start, end = route[index], route[index + 1]
        walked += length_of_leg(x, y, route, index)
        x, y = start.x, start.y
        if walked < HORIZON_CELLS and start.traversal != NO_TRAVERSAL:
            cost = ledger.turn_costs[start.traversal]
            turn = cost.seconds * body.max_speed + cost.slowness * norm(end.x - x, end.y - y)
            delay = 0.5 * turn * _fade(walked, _FADING_RADII * body.radius)
            _add(booking, _index_of_crossing(start, end), 1, delay, 0.0)


@inlined
def _index_of_crossing(start: WaypointRow, end: WaypointRow) -> int:
    share = 0.5 + 0.5 * start.run_up / max(norm(end.x - start.x, end.y - start.y), 1e-9)
    return hop_index(start.obstacle, start.x + (end.x - start.x) * share, start.y + (end.y - start.y) * share)


@inlined
def _fade(distance: float, halfway: float) -> float:
    return halfway / (halfway + distance)


@inlined
def _add(booking: BookingRow, index: int, span: int, along: float, against: float) -> None:
    entry = booking.count
    if entry < _MOST_ENTRIES:
        booking.indices[entry], booking.spans[entry] = index, span
        booking.along[entry] = int(min(along / DELAY_UNIT, _LONGEST_DELAY))
        booking.against[entry] = int(min(against / DELAY_UNIT, _LONGEST_DELAY))
        booking.count += 1
