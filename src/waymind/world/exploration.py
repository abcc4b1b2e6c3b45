"""Agents that plan on what they have seen, and take the rest of the level to be free.

Writes each one's own map, and asks for a new route when what it learns is in its way.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import cast

import numpy as np

from waymind.core.arrays import BoolGrid, Longs
from waymind.core.stateful import Saved, Stateful
from waymind.level.area_ids import NO_AREA
from waymind.level.doors import Swing
from waymind.level.frame import Frame
from waymind.level.grid import BEFORE_ANY_EDIT, Grid
from waymind.level.level import obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.level.rects import Patch, Rect, cells_touched
from waymind.level.shapes import Matter, door_of
from waymind.motion.bodies import BodyRow
from waymind.paths.kept_flows import KeptFlows
from waymind.paths.planner import Planner
from waymind.paths.records import NO_TRAVERSAL
from waymind.sight.fov import Eye, view_from
from waymind.sight.fov_masks import lit_walls
from waymind.world.navigation.level_edits import review_routes
from waymind.world.perception.sensors import OUTLOOK_DEGREES, SensorRow, Sensors, eye_of
from waymind.world.store.routes import RouteRow
from waymind.world.store.state import State

_DEFAULT_SIGHT_TILES = 16.0  # all round, for an explorer with no senses
_TOUCH_CELLS = 1.5  # round its body that it knows of, whichever way it faces
_WAYPOINTS_AHEAD = 3


class Explorers(Stateful):
    by_slot: Saved[dict[int, "Explorer"]]

    def __init__(self) -> None:
        self.by_slot = {}

    def on_add(self, state: State, slots: Longs, sensors: Sensors) -> None:
        for slot in slots.tolist():
            self.by_slot[slot] = Explorer(state.grid)
            self.by_slot[slot].look_around(state, slot, sensors[slot])

    def on_remove(self, state: State, slot: int) -> None:
        self.by_slot.pop(slot, None)

    def flows_by_slot(self) -> dict[int, KeptFlows]:
        """With each, its planner."""
        return {slot: explorer.flows for slot, explorer in self.by_slot.items()}

    def look_around(self, state: State, sensors: Sensors) -> None:
        for slot, explorer in self.by_slot.items():
            explorer.look_around(state, slot, sensors[slot])


class Explorer(Stateful):
    """One agent's map. It has the level's links, and the outlines of its areas, from the start."""

    planner: Saved[Planner]
    flows: Saved[KeptFlows]
    explored: Saved[BoolGrid]
    _beliefs: Saved[Grid]
    _reviewed_version: Saved[int]  # of its beliefs, when its route was last checked against them
    _outlook: Saved[object]  # whatever, when it changes, calls for another look
    _obstacles: Saved[dict[int, Matter]]  # those that its beliefs may hold, by id
    _link_doors: Saved[dict[int, Swing]]  # how it believes each to stand, by id
    _links_version: Saved[int]  # of the level, when it last learned its links

    def __init__(self, grid: Grid) -> None:
        self._beliefs = Grid(grid.frame)
        self._beliefs.stacks.traversals = grid.stacks.traversals
        self.planner = Planner(self._beliefs)
        self.flows = KeptFlows(self.planner)
        self.explored = np.zeros(grid.frame.shape, np.bool_)
        self._reviewed_version, self._outlook, self._obstacles = 0, None, {}
        self._link_doors, self._links_version = {}, BEFORE_ANY_EDIT
        if grid.area_count:
            self._beliefs.fill_stacks((grid.area_ids == NO_AREA).astype(np.int32), grid.area_ids)

    def look_around(self, state: State, slot: int, sensor: SensorRow) -> None:
        """See what it now can, and plan again if that is in its way."""
        body, route, grid = state.tables.bodies[slot], state.tables.routes[slot], state.grid
        eye = _eye_of(state.frame, body, sensor)
        pose = int(eye.x), int(eye.y), eye.height, eye.facing // OUTLOOK_DEGREES if eye.fov < 360 else 0
        outlook = pose, eye.fov, eye.radius, grid.version, int(route["count"])
        if outlook == self._outlook and not route["wanted"]:
            return
        self._learn_links(state)
        for patch in _sensed_cells(state, eye, float(body["radius"]) + _TOUCH_CELLS, route):
            self._learn(grid, patch)
        if self._reviewed_version != self._beliefs.version:
            review_routes(state, self._beliefs, self._reviewed_version, range(slot, slot + 1), explorers=True)
        self._reviewed_version, self._outlook = self._beliefs.version, outlook

    def _learn(self, grid: Grid, patch: Patch) -> None:
        window = patch.rect.slices
        real, believed = grid.stack_ids[window], self._beliefs.stack_ids[window]
        self.explored[window] |= patch.mask
        for stack_id in np.flatnonzero(np.bincount(real[patch.mask])).tolist():
            self._learn_obstacles(grid, stack_id)
            stack = grid.stacks.contents[stack_id]
            wrong = patch.mask & (real == stack_id) & (believed != self._beliefs.stacks.intern(stack))
            if wrong.any():
                self._beliefs.edit(Patch(patch.rect, wrong).trimmed(), lambda _: stack)  # noqa: B023

    def _learn_obstacles(self, grid: Grid, stack_id: int) -> None:
        everywhere = Rect(0, 0, grid.frame.columns, grid.frame.rows)  # it may believe one to be anywhere
        for obstacle, matter in grid.stacks.layers(stack_id)[1:]:
            known = self._obstacles.get(obstacle)
            if known is None or known.traversal != matter.traversal:
                if known:
                    self._beliefs.lift(
                        obstacle, known, Patch(everywhere, np.ones(everywhere.shape, np.bool_))
                    )
                self._beliefs.admit(obstacle, matter, everywhere)
                self._obstacles[obstacle] = matter

    def _learn_links(self, state: State) -> None:
        """It knows which of their doors are shut, too."""
        if self._links_version == state.grid.version:
            return
        self._beliefs.match_links(state.grid.links)
        if state.grid.has_doors:
            self._learn_doors(state, _links_edited(state.grid, self._links_version))
        self._links_version = state.grid.version

    def _learn_doors(self, state: State, links: list[int]) -> None:
        for link in links:
            obstacle = cast(Obstacle, obstacle_of(state.level, link))
            swing = (door := door_of(obstacle.shape)) and Swing(door, opens=not obstacle.enabled)
            if swing and swing != (last := self._link_doors.get(link)):
                if last:
                    self._beliefs.swing_link(link, last._replace(opens=True))
                self._beliefs.swing_link(link, swing)
                self._link_doors[link] = swing


def _links_edited(grid: Grid, version: int) -> list[int]:
    """The ids of some links, among them all that have been edited since a version."""
    rects = np.array(grid.changes_since(version)).reshape(-1, 4)
    (left, top), (right, bottom) = rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)
    x, y = grid.links["start_x"], grid.links["start_y"]
    return list(grid.links["obstacle"][(left <= x) & (x < right) & (top <= y) & (y < bottom)].tolist())


def _eye_of(frame: Frame, body: BodyRow, sensor: SensorRow) -> Eye:
    """It looks for what is at its own height."""
    x, y, height, _, facing, fov, radius = eye_of(body, sensor)
    if not sensor["looks"]:
        fov, radius = 360.0, _DEFAULT_SIGHT_TILES * frame.cells_per_tile
    return Eye(x, y, height, height, facing, fov, radius)


def _sensed_cells(state: State, eye: Eye, reach: float, route: RouteRow) -> Iterator[Patch]:
    """Those that it sees, those within `reach` of it, and those of a crossing that it has come to."""
    view = view_from(state.grid, eye)
    yield Patch(view.visible.rect, view.visible.seen | lit_walls(view).mask)
    yield _around(state.frame, eye.x, eye.y, eye.x, eye.y, reach)
    # Or else it might land in a wall that it could not see.
    first, count = int(route["first"]), min(int(route["count"]), _WAYPOINTS_AHEAD + 1)
    for start, end in pairwise(state.waypoints.rows[first : first + count]):
        if start["traversal"] != NO_TRAVERSAL and math.dist((start["x"], start["y"]), eye[:2]) < 2 * reach:
            near = end if start["is_link"] else start
            yield _around(state.frame, near["x"], near["y"], end["x"], end["y"], reach - 1)


def _around(frame: Frame, x: float, y: float, to_x: float, to_y: float, reach: float) -> Patch:
    low_x, low_y, high_x, high_y = min(x, to_x), min(y, to_y), max(x, to_x), max(y, to_y)
    rect = cells_touched(frame, low_x - reach, low_y - reach, high_x + reach, high_y + reach)
    return Patch(rect, np.ones(rect.shape, np.bool_))
