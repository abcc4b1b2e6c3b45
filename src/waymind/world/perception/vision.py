"""Who is in whose view at one moment. It writes only scratch.

Eyes reach much farther than bodies do, so sight sorts them into coarser bins than avoidance does.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Bytes, Int32, Ints, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.level.stacks import CLEAR
from waymind.motion.bodies import Bodies, BodyRow, eye_height
from waymind.sight.light import Lights, light_from
from waymind.sight.line_fast_path import IN_DOUBT, classify_line
from waymind.sight.lines import sight_is_clear, snapped
from waymind.sight.occluders import Occluders
from waymind.sight.sectors import Sector, is_in_sector, sector_of, squared_reach
from waymind.world.perception.contacts import Contacts, RunRow, Runs, Sightings
from waymind.world.perception.ranks import Ranks, is_ahead, rank_at, squared_distance
from waymind.world.perception.sensors import SensorRow, Sensors, radius_in, takes_notice

EYES_A_THREAD = 250
_BINS_A_SLOT = 16
_BINS_A_RADIUS = 3.0
_BODIES_A_BIN = 2.0
_SLACK = 1e-6  # for rounding
_QUICKEST = 0.25  # the share of the notice time that it takes at no distance


class TargetRow(Record):
    """A body as it is seen."""

    x: float
    y: float
    height: float
    light: float  # at that height
    slot: Int32
    team: Int32


class GridBoundsRow(Record):
    left: float
    top: float
    bins_per_cell: float
    columns: int
    rows: int
    widest: float  # the largest radius of a body


class TargetGrid(NamedTuple):
    """All the bodies as they are seen, sorted into bins over the rectangle that holds them."""

    targets: Table[TargetRow]
    starts: Ints  # where each bin begins in `targets`
    index_of: Ints  # where each slot is in `targets`
    bounds: Table[GridBoundsRow]  # one row


def new_target_grid(slots: int) -> TargetGrid:
    starts = np.zeros(_BINS_A_SLOT * slots + 2, np.int32)
    return TargetGrid(
        new_table(TargetRow, slots), starts, np.zeros(slots, np.int32), new_table(GridBoundsRow, 1)
    )


@kernel
@trusting
def sort_targets(bodies: Bodies, sensors: Sensors, teams: Ints, rounding: float, grid: TargetGrid) -> None:
    """Fill the grid with every living body, in bins that suit how far the eyes reach."""
    width, depth, _ = _fit_bounds(bodies, grid.bounds[0])
    _lay_out_bins(grid, width, depth, _BINS_A_RADIUS / _mean_radius(sensors))
    _fill_bins(bodies, teams, rounding, grid)


@kernel
@trusting
def sort_by_density(bodies: Bodies, teams: Ints, grid: TargetGrid) -> None:
    """The same in bins that hold a few bodies each, for searches that go outward until they are done."""
    width, depth, count = _fit_bounds(bodies, grid.bounds[0])
    _lay_out_bins(grid, width, depth, math.sqrt(count / (_BODIES_A_BIN * (width + 1.0) * (depth + 1.0))))
    _fill_bins(bodies, teams, 0.0, grid)


@helper
def _fill_bins(bodies: Bodies, teams: Ints, rounding: float, grid: TargetGrid) -> None:
    """By a counting sort."""
    bounds, starts, index_of = grid.bounds[0], grid.starts, grid.index_of
    bins = bounds.columns * bounds.rows
    for index in range(bins + 1):
        starts[index] = 0
    for slot in range(len(bodies)):
        body = bodies[slot]
        if body.alive:
            column = int((body.x - bounds.left) * bounds.bins_per_cell)
            index_of[slot] = int((body.y - bounds.top) * bounds.bins_per_cell) * bounds.columns + column
            starts[index_of[slot]] += 1
    for index in range(bins):
        starts[index + 1] += starts[index]
    for slot in range(len(bodies) - 1, -1, -1):
        body = bodies[slot]
        if body.alive:
            starts[index_of[slot]] -= 1
            index_of[slot] = starts[index_of[slot]]
            target = grid.targets[index_of[slot]]
            target.x, target.y = snapped(body.x, rounding), snapped(body.y, rounding)
            target.light = 1.0
            target.height, target.slot, target.team = eye_height(body), slot, teams[slot]


@kernel
@trusting
def light_targets(lights: Lights, grid: TargetGrid) -> None:
    """Note the light on each target, lamp by lamp, so that a lamp costs only those who are near it."""
    bounds = grid.bounds[0]
    for index in range(grid.starts[bounds.columns * bounds.rows]):
        grid.targets[index].light = lights.ambient
    for lamp in lights.lamps:
        x, y = (lamp.x - bounds.left) * bounds.bins_per_cell, (lamp.y - bounds.top) * bounds.bins_per_cell
        reach = lamp.radius * bounds.bins_per_cell + _SLACK
        (left, right), (top, bottom) = (
            _bins_within(x, reach, bounds.columns),
            _bins_within(y, reach, bounds.rows),
        )
        for row in range(top, bottom):
            first, stop = grid.starts[row * bounds.columns + left], grid.starts[row * bounds.columns + right]
            for target in grid.targets[first:stop]:
                if target.light < 1.0:
                    target.light += light_from(lights, lamp, target.x, target.y, target.height)


@inlined
def _bins_within(place: float, reach: float, bins: int) -> tuple[int, int]:
    return int(min(max(place - reach, 0.0), bins)), int(min(max(place + reach + 1.0, 0.0), bins))


@helper
def _fit_bounds(bodies: Bodies, bounds: GridBoundsRow) -> tuple[float, float, int]:
    """Note where the living bodies begin. Returns the width and depth that they take up, and their number."""
    left, top, right, bottom, widest, count = 1e9, 1e9, 0.0, 0.0, 0.0, 0
    for body in bodies:
        if body.alive:
            left, right = min(left, body.x), max(right, body.x)
            top, bottom = min(top, body.y), max(bottom, body.y)
            widest, count = max(widest, body.radius), count + 1
    bounds.left, bounds.top, bounds.widest = left, top, widest
    return max(right - left, 0.0), max(bottom - top, 0.0), count


@helper
def _mean_radius(sensors: Sensors) -> float:
    """Of the eyes. It is a harmonic mean, which a few that are infinite do not spoil."""
    eyes, inverse_radii = 1e-9, 1e-18
    for sensor in sensors:
        if sensor.looks:
            eyes, inverse_radii = eyes + 1.0, inverse_radii + 1.0 / max(sensor.radius, 1.0)
    return eyes / inverse_radii


@helper
def _lay_out_bins(grid: TargetGrid, width: float, depth: float, scale: float) -> None:
    """At so many bins to a cell, or fewer if there is no room for them."""
    while (int(width * scale) + 1) * (int(depth * scale) + 1) > len(grid.starts) - 1:
        scale *= 0.8
    bounds = grid.bounds[0]
    bounds.bins_per_cell, bounds.columns, bounds.rows = scale, int(width * scale) + 1, int(depth * scale) + 1


@kernel
@trusting
def find_sightings(
    bodies: Bodies,
    sensors: Sensors,
    contacts: Contacts,
    runs: Runs,
    grid: TargetGrid,
    occluders: Occluders,
    opacity: Bytes,
    start: int,
    stop: int,
    most: int,
    ranks: Ranks,
    out: Sightings,
) -> int:
    """List the nearest `most` that each of a range of slots has in view.

    `ranks` is as long as `out`. A count past the room there means: try again.
    """
    gil, count = release_gil_if(stop - start >= EYES_A_THREAD), 0
    for slot in range(start, stop):
        sensor = sensors[slot]
        if sensor.looks:
            eye: TargetRow = grid.targets[grid.index_of[slot]]
            sector = sector_of(bodies[slot].facing, sensor.fov, sensor.radius)
            end = _list_within_radius(grid, eye, sector, sensor.near_radius, out, count)
            end = _list_on_the_rim(
                bodies, contacts, grid, runs[slot], sensor.lose_radius, eye, sector, out, end
            )
            if end > len(out):
                count = end
                break
            first = count
            for index in range(first, end):
                target = grid.targets[out[index].target]
                if target.light < 1.0 and not _is_lit_enough(
                    bodies, contacts, runs[slot], sensor, eye, target
                ):
                    continue
                visibility = sensors[target.slot].visibility
                verdict = classify_line(opacity, occluders.opacity.shape[1], eye.x, eye.y, target.x, target.y)
                is_clear = verdict == CLEAR
                if verdict == IN_DOUBT:
                    is_clear = sight_is_clear(
                        occluders, eye.x, eye.y, eye.height, target.x, target.y, target.height
                    )
                if is_clear and visibility > 0.0:
                    share = math.sqrt((target.x - eye.x) ** 2 + (target.y - eye.y) ** 2) / sensor.far
                    seconds = sensor.notice_time * (_QUICKEST + (1.0 - _QUICKEST) * share)
                    out[count].observer, out[count].target = slot, target.slot
                    out[count].rate = visibility / seconds
                    count += 1
            if count - first > most:
                count = _keep_nearest(bodies, bodies[slot], out, first, count, most, ranks)
    retake_gil(gil)
    return count


@helper
def _keep_nearest(
    bodies: Bodies, observer: BodyRow, out: Sightings, first: int, stop: int, most: int, ranks: Ranks
) -> int:
    """Thin a range of sightings to `most`, in the order that they have. Returns where it now ends."""
    for index in range(first, stop):
        body, rank = bodies[out[index].target], ranks[index - first]
        rank.distance, rank.agent_id = squared_distance(observer, body), body.id
    cut, count = rank_at(ranks, stop - first, most), first
    for index in range(first, stop):
        body, out[count] = bodies[out[index].target], out[index]
        count += is_ahead(squared_distance(observer, body), body.id, cut)
    return count


@helper
def _is_lit_enough(
    bodies: Bodies, contacts: Contacts, run: RunRow, sensor: SensorRow, eye: TargetRow, target: TargetRow
) -> bool:
    """Whether one who would be near enough in full light is so in the light that it is in."""
    squared, radius = (target.x - eye.x) ** 2 + (target.y - eye.y) ** 2, radius_in(sensor, target.light)
    if squared <= squared_reach(max(radius, sensor.near_radius)):
        return True
    if squared <= squared_reach(radius * sensor.losing_margin):
        for contact in contacts[run.first : run.first + run.count]:
            if contact.target_id == bodies[target.slot].id:
                return contact.seen
    return False


@inlined
def _list_within_radius(
    grid: TargetGrid, eye: TargetRow, sector: Sector, near: float, out: Sightings, count: int
) -> int:
    """Add the targets in the sector or near, as far as there is room. Returns the count with all of them."""
    bounds = grid.bounds[0]
    x, y = (eye.x - bounds.left) * bounds.bins_per_cell, (eye.y - bounds.top) * bounds.bins_per_cell
    left, right = _bins_along(
        x, sector.facing_x, sector.facing_y, sector, near, bounds.bins_per_cell, bounds.columns
    )
    top, bottom = _bins_along(
        y, sector.facing_y, sector.facing_x, sector, near, bounds.bins_per_cell, bounds.rows
    )
    for row in range(top, bottom):
        first, stop = grid.starts[row * bounds.columns + left], grid.starts[row * bounds.columns + right]
        for index in range(first, stop):
            target = grid.targets[index]
            dx, dy = target.x - eye.x, target.y - eye.y
            if count < len(out):
                out[count].target = index
            # No branch, since which way it would go is a toss-up.
            is_covered = is_in_sector(sector, dx, dy) | (dx * dx + dy * dy <= near * near)
            count += is_covered & takes_notice(eye.team, target.team) & (target.slot != eye.slot)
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
    grid: TargetGrid,
    run: RunRow,
    lose_radius: float,
    eye: TargetRow,
    sector: Sector,
    out: Sightings,
    count: int,
) -> int:
    """The same for those whom it has spotted, and who are now between its two radii."""
    wider = Sector(sector.facing_x, sector.facing_y, sector.cos_half, sector.sin_half, lose_radius)
    for index in range(run.first, run.first + run.count):
        contact = contacts[index]
        if contact.seen and bodies[contact.target].alive and bodies[contact.target].id == contact.target_id:
            target = grid.targets[grid.index_of[contact.target]]
            dx, dy = target.x - eye.x, target.y - eye.y
            if dx * dx + dy * dy > squared_reach(sector.radius) and is_in_sector(wider, dx, dy):
                if count < len(out):
                    out[count].target = grid.index_of[contact.target]
                count += takes_notice(eye.team, target.team)
    return count
