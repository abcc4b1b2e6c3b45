"""Who is in whose view at one moment.

Eyes reach much farther than bodies do, so sight sorts them into coarser bins than avoidance does.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Bytes, Ints, Layout, Row, Table, record
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.level.stacks import CLEAR
from waymind.motion.bodies import Bodies
from waymind.sight.line_fast_path import IN_DOUBT, glance
from waymind.sight.lines import sight_is_clear, snapped
from waymind.sight.occluders import Occluders
from waymind.sight.sectors import Sector, is_in_sector, sector_of, squared_reach
from waymind.world.perception.contacts import Contacts, Sightings
from waymind.world.perception.senses import Sensors, eye_height, takes_notice

EYES_A_THREAD = 250
_BINS_A_SLOT = 16
_BINS_A_RADIUS = 3.0
_SLACK = 1e-6  # for rounding
_QUICKEST = 0.25  # the share of the notice time that it takes at no distance

FIGURE = record(x=np.float64, y=np.float64, height=np.float64, slot=np.int32, team=np.int32)
Figures: TypeAlias = Annotated[Table, Layout(FIGURE)]
PLOT = record(left=np.float64, top=np.float64, bins_per_cell=np.float64, columns=np.int64, rows=np.int64)


class Lineup(NamedTuple):
    """All the bodies as they are seen, sorted into bins over the rectangle that holds them."""

    figures: Figures
    starts: Ints  # where each bin begins in `figures`
    places: Ints  # where each slot is in `figures`
    plot: Annotated[Table, Layout(PLOT)]  # one row


def empty_lineup(slots: int) -> Lineup:
    starts = np.zeros(_BINS_A_SLOT * slots + 2, np.int32)
    return Lineup(np.zeros(slots, FIGURE), starts, np.zeros(slots, np.int32), np.zeros(1, PLOT))


@kernel
@trusting
def line_up(bodies: Bodies, sensors: Sensors, teams: Ints, rounding: float, lineup: Lineup) -> None:
    """A counting sort."""
    plot, starts, places = lineup.plot[0], lineup.starts, lineup.places
    _lay_out(bodies, sensors, len(starts) - 1, plot)
    bins = plot.columns * plot.rows
    for index in range(bins + 1):
        starts[index] = 0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            column = int((body.x - plot.left) * plot.bins_per_cell)
            places[slot] = int((body.y - plot.top) * plot.bins_per_cell) * plot.columns + column
            starts[places[slot]] += 1
    for index in range(bins):
        starts[index + 1] += starts[index]
    for slot in range(len(bodies) - 1, -1, -1):
        body = bodies[slot]
        if body.alive:
            starts[places[slot]] -= 1
            places[slot] = starts[places[slot]]
            figure = lineup.figures[places[slot]]
            figure.x, figure.y = snapped(body.x, rounding), snapped(body.y, rounding)
            figure.height, figure.slot, figure.team = eye_height(body), slot, teams[slot]


@helper
def _lay_out(bodies: Bodies, sensors: Sensors, most_bins: int, plot: Row) -> None:
    left, top, right, bottom, eyes, keenness = 1e9, 1e9, 0.0, 0.0, 1e-9, 1e-18
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            left, right, top, bottom = (
                min(left, body.x),
                max(right, body.x),
                min(top, body.y),
                max(bottom, body.y),
            )
            if sensors[slot].looks:
                # A harmonic mean of the radii, which a few that are infinite do not spoil.
                eyes, keenness = eyes + 1.0, keenness + 1.0 / max(sensors[slot].radius, 1.0)
    width, depth, scale = max(right - left, 0.0), max(bottom - top, 0.0), _BINS_A_RADIUS * keenness / eyes
    while (int(width * scale) + 1) * (int(depth * scale) + 1) > most_bins:
        scale *= 0.8
    plot.left, plot.top, plot.bins_per_cell = left, top, scale
    plot.columns, plot.rows = int(width * scale) + 1, int(depth * scale) + 1


@kernel
@trusting
def find_sightings(
    bodies: Bodies,
    sensors: Sensors,
    contacts: Contacts,
    lineup: Lineup,
    occluders: Occluders,
    opacity: Bytes,
    start: int,
    stop: int,
    out: Sightings,
) -> int:
    """List whom each of a range of slots has in view. A count past the room in `out` means: try again."""
    gil, count = release_gil_if(stop - start >= EYES_A_THREAD), 0
    for slot in range(start, stop):
        sensor = sensors[slot]
        if sensor.looks:
            eye, sector = (
                lineup.figures[lineup.places[slot]],
                sector_of(bodies[slot].facing, sensor.fov, sensor.radius),
            )
            end = _list_within_radius(lineup, eye, sector, sensor.near_radius, out, count)
            end = _list_on_the_rim(bodies, contacts, lineup, sensor, eye, sector, out, end)
            if end > len(out):
                count = end
                break
            for index in range(count, end):
                figure = lineup.figures[out[index].target]
                visibility = sensors[figure.slot].visibility
                verdict = glance(opacity, occluders.opacity.shape[1], eye.x, eye.y, figure.x, figure.y)
                is_clear = verdict == CLEAR
                if verdict == IN_DOUBT:
                    is_clear = sight_is_clear(
                        occluders, eye.x, eye.y, eye.height, figure.x, figure.y, figure.height
                    )
                if is_clear and visibility > 0.0:
                    share = math.sqrt((figure.x - eye.x) ** 2 + (figure.y - eye.y) ** 2) / sensor.far
                    seconds = sensor.notice_time * (_QUICKEST + (1.0 - _QUICKEST) * share)
                    out[count].observer, out[count].target = slot, figure.slot
                    out[count].rate = visibility / seconds
                    count += 1
    retake_gil(gil)
    return count


@inlined
def _list_within_radius(
    lineup: Lineup, eye: Row, sector: Sector, near: float, out: Sightings, count: int
) -> int:
    """Add the figures in the sector or near, as far as there is room. Returns the count with all of them."""
    plot = lineup.plot[0]
    x, y = (eye.x - plot.left) * plot.bins_per_cell, (eye.y - plot.top) * plot.bins_per_cell
    left, right = _bins_along(
        x, sector.facing_x, sector.facing_y, sector, near, plot.bins_per_cell, plot.columns
    )
    top, bottom = _bins_along(
        y, sector.facing_y, sector.facing_x, sector, near, plot.bins_per_cell, plot.rows
    )
    for row in range(top, bottom):
        first, stop = lineup.starts[row * plot.columns + left], lineup.starts[row * plot.columns + right]
        for index in range(first, stop):
            figure = lineup.figures[index]
            dx, dy = figure.x - eye.x, figure.y - eye.y
            if count < len(out):
                out[count].target = index
            # No branch, since which way it would go is a toss-up.
            is_covered = is_in_sector(sector, dx, dy) | (dx * dx + dy * dy <= near * near)
            count += is_covered & takes_notice(eye.team, figure.team) & (figure.slot != eye.slot)
    return count


@inlined
def _bins_along(
    place: float, along: float, across: float, sector: Sector, near: float, scale: float, bins: int
) -> tuple[int, int]:
    """The range of bins that a sector covers on one axis, given its facing along and across that."""
    lean, spread = along * sector.cos_half, abs(across) * sector.sin_half
    ahead = 1.0 if along >= sector.cos_half else max(spread + lean, 0.0) + _SLACK
    behind = 1.0 if -along >= sector.cos_half else max(spread - lean, 0.0) + _SLACK
    low = place - max(behind * sector.radius, near) * scale - _SLACK
    high = place + max(ahead * sector.radius, near) * scale + _SLACK
    return int(max(low, 0.0)), int(min(high + 1.0, float(bins)))


@inlined
def _list_on_the_rim(
    bodies: Bodies,
    contacts: Contacts,
    lineup: Lineup,
    sensor: Row,
    eye: Row,
    sector: Sector,
    out: Sightings,
    count: int,
) -> int:
    """The same for those whom it has spotted, and who are now between its two radii."""
    wider = Sector(sector.facing_x, sector.facing_y, sector.cos_half, sector.sin_half, sensor.lose_radius)
    for index in range(sensor.first, sensor.first + sensor.count):
        contact = contacts[index]
        if contact.seen and bodies[contact.target].alive and bodies[contact.target].id == contact.target_id:
            figure = lineup.figures[lineup.places[contact.target]]
            dx, dy = figure.x - eye.x, figure.y - eye.y
            if dx * dx + dy * dy > squared_reach(sector.radius) and is_in_sector(wider, dx, dy):
                if count < len(out):
                    out[count].target = lineup.places[contact.target]
                count += takes_notice(eye.team, figure.team)
    return count
