"""The corridor: cross-sections of the room on either side of a guide, and the lanes that fit in it.

A guide hugs the inner corners, so the formation is moved over to where there is room, and is squeezed only
where there is none. Where its lanes would come too close, they merge into fewer files.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from waymind.core.arrays import Floats, Longs, Points, new_table
from waymind.core.jit import helper, kernel
from waymind.core.planar import Pair
from waymind.paths.planner import Lattice
from waymind.paths.reachability import can_pass, can_slide
from waymind.world.formations.guide import point_along
from waymind.world.store.formations import ALL_FILES, Corridor, Guide, Members, SectionRow

FILE_RADII = 2.25  # between two files
_LEAST_STEP_CELLS = 0.5  # between sections, so that no wall can lie between two unseen
_TAPER = 0.5  # how fast a side of the corridor may close in, or open out
_MERGE_RADII = 6.0  # before a narrowing, where the files have formed
_MOST_IN_FILE = 128  # sections of wide ground that may be too few to form up on
_LEAD_IN_SECTIONS = 2  # that lanes run straight for, before and after a gap
_MOST_COMPARED = 256
_PROBES = 5


class Shape(NamedTuple):
    """What the corridor is fitted to."""

    members: Members
    radius: float  # of the widest
    spacing: float
    ahead_x: float  # the direction of the guide's end
    ahead_y: float
    turns: bool  # whether the shape turns with the guide


def survey_corridor(guide: Guide, lattice: Lattice, shape: Shape) -> Corridor:
    """It runs on beyond both ends of the guide, for the first and last ranks, as far as that is clear."""
    if not len(guide) or guide[-1]["along"] == 0.0:
        return new_table(SectionRow, 0)
    step = max(_LEAST_STEP_CELLS, shape.radius)
    extent = np.hypot(shape.members["x"], shape.members["y"]).max()
    beyond = math.ceil(min(extent, lattice.columns + lattice.rows) / step)
    alongs = np.arange(-beyond, math.floor(guide[-1]["along"] / step) + beyond + 1) * step
    corridor = new_table(SectionRow, len(alongs))
    corridor["along"] = alongs
    first, stop = _survey(corridor, guide, lattice, shape, step, np.empty(len(alongs)))
    corridor = corridor[first:stop]
    corridor["files"] = _merged_in_time(corridor["files"], shape, step)
    return corridor


def nearest_alongs(corridor: Corridor, points: Points) -> Floats:
    """How far along each of some points near the end is passed most closely."""
    farthest = np.hypot(*(points - (corridor["x"][-1], corridor["y"][-1])).T).max()
    last = corridor[corridor["along"] >= corridor["along"][-1] - 2.0 * farthest]
    last = last[:: 1 + len(last) // _MOST_COMPARED]
    squared = (points[:, :1] - last["x"]) ** 2 + (points[:, 1:] - last["y"]) ** 2
    return np.asarray(last["along"][squared.argmin(axis=1)])


@helper
def offset_at(section: SectionRow, shape: Shape, index: int) -> Pair:
    """How far forward of the centre, and to the side of it, a member marches."""
    member = shape.members[index]
    if shape.turns:
        return _in_frame(member.x, member.y, shape.ahead_x, shape.ahead_y)
    return along_and_aside(section, member.x, member.y)


@helper
def along_and_aside(section: SectionRow, x: float, y: float) -> Pair:
    return _in_frame(x, y, section.ahead_x, section.ahead_y)


@helper
def _in_frame(x: float, y: float, ahead_x: float, ahead_y: float) -> Pair:
    return x * ahead_x + y * ahead_y, y * ahead_x - x * ahead_y


@helper
def lane_at(section: SectionRow, aside: float) -> float:
    """How far to the side of the guide a member walks, who would be so far if there were room."""
    share = (aside - section.least_aside) / section.breadth if section.breadth > 1e-6 else 0.5
    if section.files == 1:
        share = 0.5
    elif section.files != ALL_FILES:
        share = min(max(math.floor(share * section.files), 0), section.files - 1) / (section.files - 1)
    return section.low + share * (section.high - section.low)


@helper
def point_in_lane(section: SectionRow, lane: float) -> Pair:
    return section.x - lane * section.ahead_y, section.y + lane * section.ahead_x


@kernel
def _survey(
    corridor: Corridor, guide: Guide, lattice: Lattice, shape: Shape, step: float, scratch: Floats
) -> tuple[int, int]:
    """Fill in the sections. Returns the range of those that are clear."""
    first, stop = _lay_along(corridor, guide, lattice, shape.radius)
    sections = corridor[first:stop]
    _measure_shape(sections[:1], shape)
    _smooth_headings(sections, scratch, int(min(max(0.35 * sections[0].breadth / step, 3.0), 16.0)))
    _measure_shape(sections, shape)
    for index in range(len(sections)):
        _probe(sections[index], lattice, shape.radius)
    for _ in range(_LEAD_IN_SECTIONS):
        _lengthen_narrows(sections)
    _taper(sections, _TAPER * step)
    for index in range(len(sections)):
        _fit_lanes(sections[index], shape)
    return first, stop


@helper
def _lay_along(corridor: Corridor, guide: Guide, lattice: Lattice, radius: float) -> tuple[int, int]:
    first, leg, end = 0, 0, guide[len(guide) - 1]
    for index in range(len(corridor)):
        section = corridor[index]
        while leg < len(guide) - 2 and guide[leg + 1].along <= section.along:
            section.is_hop |= guide[leg].is_hop
            leg += 1
        section.x, section.y, _ = point_along(guide[leg : leg + 2], section.along)
        section.is_hop |= guide[leg].is_hop
        _set_heading(section, math.atan2(guide[leg + 1].y - guide[leg].y, guide[leg + 1].x - guide[leg].x))
        before = corridor[max(index - 1, 0)]
        if section.along <= 0.0 or section.along > end.along:
            if not can_slide(lattice, radius, before.x, before.y, section.x, section.y):
                if section.along > 0.0:
                    return first, index
                first = index
    return first, len(corridor)


@helper
def _smooth_headings(sections: Corridor, unwound: Floats, reach: int) -> None:
    """Spread each turn over so many sections on either side, so that the outer lanes wheel round it."""
    unwound[0] = sections[0].heading
    for index in range(1, len(sections)):
        turn = sections[index].heading - sections[index - 1].heading
        unwound[index] = unwound[index - 1] + (turn + math.pi) % (2.0 * math.pi) - math.pi
    for index in range(len(sections)):
        total = 0.0
        for near in range(index - reach, index + reach + 1):
            total += unwound[min(max(near, 0), len(sections) - 1)]
        _set_heading(sections[index], total / (2 * reach + 1))


@helper
def _set_heading(section: SectionRow, radians: float) -> None:
    section.heading, section.ahead_x, section.ahead_y = radians, math.cos(radians), math.sin(radians)


@helper
def _measure_shape(sections: Corridor, shape: Shape) -> None:
    least = most = 0.0
    for index in range(len(sections)):
        section = sections[index]
        if index == 0 or not (shape.turns or section.heading == sections[index - 1].heading):
            least, most = math.inf, -math.inf
            for member in range(len(shape.members)):
                aside = offset_at(section, shape, member)[1]
                least, most = min(least, aside), max(most, aside)
        section.least_aside, section.breadth = least, most - least


@helper
def _probe(section: SectionRow, lattice: Lattice, radius: float) -> None:
    """Find the room on each side, up to what the shape could use."""
    most = max(section.breadth, abs(section.least_aside), abs(section.least_aside + section.breadth))
    section.low = -_room_toward(section, lattice, radius, -most)
    section.high = _room_toward(section, lattice, radius, most)


@helper
def _room_toward(section: SectionRow, lattice: Lattice, radius: float, lane: float) -> float:
    clear, blocked, share = 0.0, 1.0, 1.0
    for _ in range(_PROBES + int(math.log2(1.0 + abs(lane) / radius))):
        x, y = point_in_lane(section, share * lane)
        if can_pass(lattice, radius, section.x, section.y, x, y):
            clear = share
        else:
            blocked = share
        if clear == 1.0:
            break
        share = 0.5 * (clear + blocked)
    return clear * abs(lane)


@helper
def _lengthen_narrows(sections: Corridor) -> None:
    for index in range(len(sections) - 1):
        _taper_from(sections[index], sections[index + 1], 0.0)
    for index in range(len(sections) - 1, 0, -1):
        _taper_from(sections[index], sections[index - 1], 0.0)


@helper
def _taper(sections: Corridor, slack: float) -> None:
    """Leave out the nooks: no side moves by more than `slack` from one section to the next."""
    for index in range(1, len(sections)):
        _taper_from(sections[index], sections[index - 1], slack)
    for index in range(len(sections) - 2, -1, -1):
        _taper_from(sections[index], sections[index + 1], slack)


@helper
def _taper_from(section: SectionRow, other: SectionRow, slack: float) -> None:
    section.low, section.high = max(section.low, other.low - slack), min(section.high, other.high + slack)


@helper
def _fit_lanes(section: SectionRow, shape: Shape) -> None:
    """Narrow the room to the part that is used, and count the files that it holds."""
    width, file = min(section.high - section.low, section.breadth), FILE_RADII * shape.radius
    section.low = min(max(section.least_aside, section.low), section.high - width)
    section.high = section.low + width
    is_wide = width >= section.breadth * min(file / shape.spacing, 1.0) - 0.05 * shape.radius
    section.files = ALL_FILES if is_wide else 1 + math.floor(width / file)


def _merged_in_time(files: Longs, shape: Shape, step: float) -> Longs:
    """Merge before a narrowing, and stay merged where the next comes too soon to form up for."""
    merge = math.ceil(_MERGE_RADII * shape.radius / step)
    span = min(math.ceil(0.8 * FILE_RADII * shape.radius * len(shape.members) / step), _MOST_IN_FILE)
    padded = np.pad(files, (span + merge // 2, span + merge), constant_values=ALL_FILES)
    least = sliding_window_view(padded, span + merge // 2 + merge + 1).min(axis=1)
    return np.asarray(sliding_window_view(least, span + 1).max(axis=1))
