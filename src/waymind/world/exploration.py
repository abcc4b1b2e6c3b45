"""Agents that plan on what they have seen, and take the rest of the level to be free."""

import math
from itertools import pairwise

import numpy as np

from waymind.core.arrays import BoolGrid, Row
from waymind.level.grid import Grid
from waymind.level.raster import Patch, Rect
from waymind.level.stacks import NO_OBSTACLE, Stack
from waymind.paths.planner import Planner
from waymind.sight.fov import Eye, look_from
from waymind.sight.fov_masks import lit_walls
from waymind.world.navigation.level_edits import review_routes
from waymind.world.perception.senses import eye_height
from waymind.world.store.state import State

_DEFAULT_SIGHT = 16.0  # tiles, all round, for an explorer with no senses
_TOUCH = 1.5  # cells round its body that it knows of, whichever way it faces
_GLANCE = 10.0  # degrees that it turns before it looks again
_WAYPOINTS_AHEAD = 3


class Explorer:
    """One agent's map. It has the level's links from the start."""

    def __init__(self, grid: Grid) -> None:
        self.beliefs = Grid(grid.frame)
        self.beliefs.stacks.traversals = grid.stacks.traversals
        self.planner = Planner(self.beliefs)
        self.explored: BoolGrid = np.zeros(grid.frame.shape, np.bool_)
        self.outlook: object = None  # whatever, when it changes, calls for another look
        self._obstacles: set[int] = {NO_OBSTACLE}

    def learn(self, grid: Grid, patch: Patch) -> None:
        window = patch.rect.slices
        real, believed = grid.stack_ids[window], self.beliefs.stack_ids[window]
        self.explored[window] |= patch.mask
        for stack_id in np.flatnonzero(np.bincount(real[patch.mask])).tolist():
            stack = self._copy_of(grid, stack_id)
            wrong = patch.mask & (real == stack_id) & (believed != self.beliefs.stacks.intern(stack))
            if wrong.any():
                self.beliefs.edit(Patch(patch.rect, wrong).trimmed(), lambda _: stack)  # noqa: B023

    def learn_links(self, grid: Grid) -> None:
        real, believed = grid.links["obstacle"].tolist(), self.beliefs.links["obstacle"].tolist()
        for gone in sorted(set(believed).difference(real)):
            self.beliefs.remove_link(gone)
        for new in sorted(set(real).difference(believed)):
            self.beliefs.add_link(grid.links[grid.links["obstacle"] == new])

    def _copy_of(self, grid: Grid, stack_id: int) -> Stack:
        for obstacle, matter in grid.stacks.layers(stack_id):
            if obstacle not in self._obstacles:
                self._obstacles.add(obstacle)
                self.beliefs.stacks.admit(obstacle, matter)
        return grid.stacks.contents[stack_id]


def look_around(state: State, slot: int, explorer: Explorer, sensor: Row) -> None:
    """Let an explorer see what it now can, and plan again if that is in its way."""
    body, route = state.tables.bodies[slot], state.tables.routes[slot]
    eye, grid = _eye_of(state, body, sensor), state.grid
    glance = eye.facing // _GLANCE if eye.fov < 360 else 0
    outlook = (
        int(eye.x),
        int(eye.y),
        eye.height,
        eye.fov,
        eye.radius,
        glance,
        grid.version,
        int(route["count"]),
    )
    if outlook == explorer.outlook and not route["wanted"]:
        return
    explorer.outlook, version = outlook, explorer.beliefs.version
    look, reach = look_from(grid, eye), float(body["radius"]) + _TOUCH
    explorer.learn_links(grid)
    explorer.learn(grid, Patch(look.light.rect, look.light.seen | lit_walls(look).mask))
    explorer.learn(grid, _around(state, eye.x, eye.y, eye.x, eye.y, reach))
    # It sizes up a crossing that it has come to, so as not to land in a wall that it could not see.
    ahead = state.waypoints.rows[route["first"] : route["first"] + route["count"]]
    for start, end in pairwise(ahead[: _WAYPOINTS_AHEAD + 1]):
        if start["traversal"] >= 0 and math.dist((start["x"], start["y"]), (eye.x, eye.y)) < 2 * reach:
            near = end if start["is_link"] else start
            explorer.learn(grid, _around(state, near["x"], near["y"], end["x"], end["y"], reach - 1))
    if explorer.beliefs.version != version:
        review_routes(state, explorer.beliefs, version, slot, slot + 1, explorers=True)


def _eye_of(state: State, body: Row, sensor: Row) -> Eye:
    height, fov, radius = eye_height(body), 360.0, _DEFAULT_SIGHT * state.frame.cells_per_tile
    if sensor["looks"]:
        fov, radius = float(sensor["fov"]), float(sensor["radius"])
    return Eye(float(body["x"]), float(body["y"]), height, height, float(body["facing"]), fov, radius)


def _around(state: State, x: float, y: float, to_x: float, to_y: float, reach: float) -> Patch:
    rect = Rect(
        max(int(min(x, to_x) - reach), 0),
        max(int(min(y, to_y) - reach), 0),
        min(int(max(x, to_x) + reach) + 1, state.frame.columns),
        min(int(max(y, to_y) + reach) + 1, state.frame.rows),
    )
    return Patch(rect, np.ones(rect.shape, np.bool_))
