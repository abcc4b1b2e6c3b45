"""Agents who walk between random reachable places, and look round at each."""

import math
import time

import numpy as np
from numpy.typing import NDArray

import waymind as wm
from waymind.cli.regions import regions_of
from waymind.cli.scene import STEP, Scene
from waymind.draw import agents, answers, doors, levels
from waymind.draw.pen import Key, Pen

_USUAL_COUNT = 30
_TILES_EACH = 60  # the room that an agent gets, if no count is asked for
_LOOK_SECONDS = 1.5
_LOOK_DEGREES = 70
_MOST_PLACES = 2**21
_FOV = 100


class Strollers(Scene):
    """What `waymind run` runs and measures."""

    frames_a_second = 10

    def __init__(self, level: wm.Level, count: int | None, seed: int, title: str, *, y_up: bool) -> None:
        super().__init__(level)
        self.title, self.y_up = title, y_up
        self.world = wm.World(level, seed)
        self._random = np.random.default_rng(seed)
        self._places, self._regions = _places_on(level)
        if count is None:
            count = min(max(len(self._places) // _TILES_EACH, 1), _USUAL_COUNT)
        if count > len(self._places):
            raise wm.InputError(f"the level has room for {len(self._places)} agents, got {count}")
        senses = wm.Senses(fov=_FOV, radius=_sight_on(level, count))
        starts = self._random.choice(len(self._places), count, replace=False)
        self.group = self.world.spawn_many(
            self._places[starts], senses=senses, facing=self._random.uniform(0, 360, count)
        )
        self.most_frames = 400 if count <= agents.MOST_OUTLINED else 150
        self._homes = self._regions[starts]
        self.is_roaming = np.ones(count, np.bool_)  # by id, as are the next two
        self._arrived_at = np.full(count, np.nan)
        self._arrived_facing = np.zeros(count)
        self.arrivals = self.sightings = 0
        self.step_ms: list[float] = []
        self.send_off(np.arange(count))

    def keys(self) -> list[Key]:
        marks = (agents.AGENT, answers.ROUTE, answers.CONE, answers.FIRING_POINT, agents.STUCK)
        return [*levels.keys_of_cells(self.level), *doors.keys_of_doors(self.level.obstacles()), *marks]

    @property
    def stuck(self) -> int:
        return int(np.count_nonzero(self.group.statuses == wm.AgentStatus.STUCK))

    def stage_size(self) -> tuple[int, int]:
        width, height = super().stage_size()
        return max(width, 560), height

    def send_off(self, ids: NDArray[np.int64]) -> None:
        """Give each a new goal, in the region where it began."""
        firsts, ends = (np.searchsorted(self._regions, self._homes[ids], side) for side in ("left", "right"))
        self.group[ids].stop()  # so that the same goal again is a new order
        self.group[ids].go_to(self._places[self._random.integers(firsts, ends)])
        self.is_roaming[ids], self._arrived_at[ids] = True, np.nan

    def step(self) -> None:
        start = time.perf_counter()
        events = self.world.step(STEP)
        self.step_ms.append((time.perf_counter() - start) * 1000)
        for event in events:
            match event:
                case wm.events.Arrived(agent):
                    self.arrivals += 1
                    self._pause(agent)
                case wm.events.Unreachable(agent):
                    self._pause(agent)
                case wm.events.Spotted():
                    self.sightings += 1
        self._look_round()

    def draw(self, pen: Pen) -> None:
        agents.draw_routes(pen, self.group)
        agents.draw_sight(pen, self.group)
        agents.draw_bodies(pen, self.group, agents.AGENT.color)
        agents.draw_stuck(pen, self.group)

    def status(self) -> str:
        return f"agents: {len(self.group)}    arrivals: {self.arrivals}    {self.world.time:.0f} s"

    def _pause(self, agent: wm.Agent) -> None:
        self._arrived_at[agent.id], self._arrived_facing[agent.id] = self.world.time, agent.facing

    def _look_round(self) -> None:
        shares = np.where(self.is_roaming, (self.world.time - self._arrived_at) / _LOOK_SECONDS, np.nan)
        if len(looking := np.flatnonzero(shares < 1)):
            turns = _LOOK_DEGREES * np.sin(2 * np.pi * shares[looking])
            self.group[looking].face(self._arrived_facing[looking] + turns)
        if len(done := np.flatnonzero(shares >= 1)):
            self.send_off(done)


def _sight_on(level: wm.Level, count: int) -> float:
    """Far enough for a cone to show in a picture of the whole level, but not so far that cones fill it."""
    side = max(level.size) / level.tile_size
    spacing = math.sqrt(level.size.x * level.size.y / max(count, 1)) / level.tile_size
    showing = max(min(side / 20, 32), side / 60)
    return max(min(showing, spacing), 6) * level.tile_size


def _places_on(level: wm.Level) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
    """A point on each tile of the main regions, and the region of each, in order of region."""
    ranks, sizes = regions_of(level)
    if not len(sizes):
        raise wm.InputError("the level has no free ground that an agent fits on")
    cells = np.flatnonzero((ranks > 0) & (ranks <= np.count_nonzero(4 * sizes >= sizes[0])))
    rows, columns = np.divmod(cells[:: 1 + len(cells) // _MOST_PLACES], level.columns)
    side = max(round(level.tile_size / level.cell_size), 1)
    _, kept = np.unique(rows // side * level.columns + columns // side, return_index=True)
    kept = kept[np.argsort(ranks[rows[kept], columns[kept]], kind="stable")]
    points = (np.column_stack([columns[kept], rows[kept]]) + 0.5) * level.cell_size + level.origin
    return points, ranks[rows[kept], columns[kept]]
