"""A level's areas. Those that lie edge to edge are open to each other, so kernels know them by one id."""

import numpy as np

from waymind.core.arrays import ByteGrid
from waymind.core.frozen import FrozenMapping
from waymind.core.vec2 import Cell
from waymind.level.area_ids import NO_AREA, NO_AREAS, AreaIds, area_id_at
from waymind.level.areas.area import Area, rect_of
from waymind.level.clearance import nearest_free_cell
from waymind.level.frame import Frame
from waymind.level.rects import Rect, around
from waymind.level.stacks import BLOCKED


class AreaTable:
    """It never changes. `ids` is the grid for kernels."""

    def __init__(self, areas: list[Area], frame: Frame) -> None:
        self.by_name = FrozenMapping({area.name: area for area in areas})
        self._areas = areas
        rects = [rect_of(area) for area in areas]
        self._numbers = _numbered(rects, frame.shape) if areas else NO_AREAS
        groups = _adjoining(rects, self._numbers)
        self._bounds = [Rect(0, 0, frame.columns, frame.rows)]  # for each id
        self._bounds += [around(rects[number - 1] for number in group) for group in groups]
        self.ids = self._numbers if len(groups) == len(areas) else _merged(self._numbers, rects, groups)

    def at(self, x: float, y: float) -> Area | None:
        number = area_id_at(self._numbers, x, y)
        return self._areas[number - 1] if number else None

    def nearest_free_cell(self, states: ByteGrid, x: float, y: float) -> Cell | None:
        """Among the cells that have the point's id. From between the areas, among all."""
        area_id = area_id_at(self.ids, x, y)
        rect = self._bounds[area_id]
        states, ids, x, y = states[rect.slices], self.ids[rect.slices], x - rect.left, y - rect.top
        cell = nearest_free_cell(states, x, y)
        if area_id and cell and ids[cell[::-1]] != area_id:  # another area lies within their bounds
            cell = nearest_free_cell(np.where(ids == area_id, states, np.uint8(BLOCKED)), x, y)
        return cell and (rect.left + cell[0], rect.top + cell[1])


def _numbered(rects: list[Rect], shape: tuple[int, int]) -> AreaIds:
    """The number of each cell's rectangle, from 1."""
    numbers = np.zeros(shape, np.uint16)
    for number, rect in enumerate(rects, 1):
        numbers[rect.slices] = number
    return numbers


def _adjoining(rects: list[Rect], numbers: AreaIds) -> list[list[int]]:
    """The numbers of the rectangles, in groups that shared edges connect."""
    groups: list[list[int]] = []
    is_grouped = {NO_AREA}
    for first in range(1, len(rects) + 1):
        if first not in is_grouped:
            is_grouped.add(first)
            groups.append(group := [first])
            for member in group:
                found = _beside(rects[member - 1], numbers) - is_grouped
                is_grouped |= found
                group += sorted(found)
    return groups


def _merged(numbers: AreaIds, rects: list[Rect], groups: list[list[int]]) -> AreaIds:
    """The number of each cell's group, from 1."""
    ids = numbers.copy()
    for area_id, group in enumerate(groups, 1):
        for number in group:
            ids[rects[number - 1].slices] = area_id
    return ids


def _beside(rect: Rect, numbers: AreaIds) -> set[int]:
    rows, columns = rect.slices
    edges = (
        numbers[rows, max(rect.left - 1, 0) : rect.left],
        numbers[rows, rect.right : rect.right + 1],
        numbers[max(rect.top - 1, 0) : rect.top, columns],
        numbers[rect.bottom : rect.bottom + 1, columns],
    )
    return {number for edge in edges for number in edge.ravel().tolist()}
