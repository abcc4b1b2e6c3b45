"""A world's maps in cells. Those that can keep their places beside each other are a sheet."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waymind.level.rects import Rect


class Footprint(NamedTuple):
    core: Rect  # the cells that a map cannot do without
    whole: Rect  # those that it has when it is loaded alone
    plane: Hashable  # maps on two planes never meet. With `None`, it is by itself


class Sheets(NamedTuple):
    members: list[list[int]]
    rects: list[Rect]  # the cells that each map gets
    overlaps: dict[int, int]  # for each map that had to leave its plane's first sheet, one that it lay on


def sheets_of(footprints: Sequence[Footprint]) -> Sheets:
    """Each map is on the first sheet of its plane that has its core free."""
    sheets = Sheets([], [each.core for each in footprints], {})
    planes: dict[Hashable, list[list[int]]] = {}
    cores = np.array(sheets.rects)
    for index, footprint in enumerate(footprints):
        plane = [] if footprint.plane is None else planes.setdefault(footprint.plane, [])
        covered = set(_overlapping(cores, footprint.core))
        sheet = next((sheet for sheet in plane if covered.isdisjoint(sheet)), None)
        if plane and sheet is not plane[0]:
            sheets.overlaps[index] = min(covered.intersection(plane[0]))
        if sheet is None:
            plane.append(sheet := [])
            sheets.members.append(sheet)
        sheet.append(index)
    for sheet in sheets.members:
        for index, rect in zip(sheet, _grown([footprints[index] for index in sheet]), strict=True):
            sheets.rects[index] = rect
    return sheets


def _grown(footprints: list[Footprint]) -> list[Rect]:
    """Each edge of a core moves out to that of the whole, unless a neighbour is in the way."""
    grown = [each.core for each in footprints]
    taken = np.array(grown)
    for index, footprint in enumerate(footprints):
        for edge, place in footprint.whole._asdict().items():
            larger = grown[index]._replace(**{edge: place})
            if larger != grown[index] and _overlapping(taken, larger) == [index]:
                taken[index] = grown[index] = larger
    return grown


def _overlapping(rects: NDArray[np.int64], rect: Rect) -> list[int]:
    overlaps = (rects[:, :2] < rect[2:]).all(axis=1) & (rects[:, 2:] > rect[:2]).all(axis=1)
    indices: list[int] = np.flatnonzero(overlaps).tolist()
    return indices
