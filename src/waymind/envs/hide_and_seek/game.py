"""Hide and seek in one world, played with the public calls of a group."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.arrays import BoolGrid, Flags, FloatGrid, LongGrid
from waymind.core.limits import MAX_AGENTS, MAX_ANSWER
from waymind.core.threads import thread_count
from waymind.envs.arenas import Arenas
from waymind.envs.hide_and_seek.observations import RAYS, observation_size, observations_of
from waymind.envs.hide_and_seek.rules import ACTIONS, Poses, Setting, choose_moves, new_moves, score
from waymind.envs.hide_and_seek.yard import new_yard
from waymind.envs.task import Task
from waymind.level.body import Body
from waymind.level.level import Level
from waymind.level.obstacles import Obstacle, cells_of
from waymind.level.shapes import Link, door_of
from waymind.level.stacks import TRAVERSABLE
from waymind.world.fans import NOTHING
from waymind.world.senses import Senses
from waymind.world.status import CROSSING
from waymind.world.world import World

_SPEED_TILES = 3.0  # a second
_RADIUS_TILES = 0.4
_REACH_TILES = 0.5  # from the centre to what it can climb
_SIGHT_TILES = 10.0
_FOV = 120.0
_MOST_A_TEAM = 256


class HideAndSeek(Task):
    """An agent's id is its row: arena by arena, with the hiders first."""

    name = "hide_and_seek_v0"
    action_count = len(ACTIONS)
    step_seconds = 0.05  # the longest that a world takes as one step

    def __init__(
        self,
        level: Level | None,
        arenas: int,
        hiders: int,
        seekers: int,
        max_cycles: int,
        head_start: int,
        threads: int | None,
    ) -> None:
        hiders = checks.whole(hiders, "hiders", least=1, limit=_MOST_A_TEAM)
        seekers = checks.whole(seekers, "seekers", least=1, limit=_MOST_A_TEAM)
        most_agents = min(MAX_AGENTS, MAX_ANSWER // max(hiders, seekers))
        count = checks.whole(arenas, "arenas", least=1, limit=most_agents // (hiders + seekers))
        self._threads = thread_count(threads)
        self.players = [f"hider_{i}" for i in range(hiders)] + [f"seeker_{i}" for i in range(seekers)]
        self.observation_size = observation_size(max(hiders, seekers))
        self.arenas = Arenas(new_yard() if level is None else level, count)
        level, tile = self.arenas.level, self.arenas.level.tile_size
        self._rows = np.arange(count * len(self.players)).reshape(count, -1)
        self._setting = Setting(
            hiders,
            len(self.players),
            checks.whole(max_cycles, "max_cycles", least=1),
            checks.whole(head_start, "head_start"),
            _SPEED_TILES * tile,
            _SIGHT_TILES * tile,
            _REACH_TILES * tile,
            level.cell_size,
            _crossable_cells(level),
            _opponents_of(self._rows, hiders),
        )
        self._doors = _doors_of(level, count)
        self._body = Body(_RADIUS_TILES * tile, self._setting.speed)
        self._steps, self._moves = np.zeros(count, np.int64), new_moves(self._rows.size)

        sight = self._setting.sight
        self._world = World(level, threads=self._threads, traffic=False)
        self._agents = self._world.spawn_many(
            np.concatenate([self._places(arena, np.random.default_rng(0)) for arena in range(count)]),
            self._body,
            Senses(_FOV, sight, notice_time=0, calm_time=0, lose_radius=sight, memory_time=0),
        )
        for agent in self._agents:
            agent.team = "hiders" if agent.id % len(self.players) < hiders else "seekers"
        self._sense()

    def reset(self, arenas: NDArray[np.intp], generators: Sequence[np.random.Generator]) -> None:
        points = [self._places(arena, rng) for arena, rng in zip(arenas.tolist(), generators, strict=True)]
        facings = [rng.uniform(-180, 180, len(self.players)) for rng in generators]
        for arena in arenas.tolist():
            for door, is_shut in self._doors[arena]:
                self.arenas.level.set_enabled(door, is_shut)
        self._agents[self._rows[arenas]].reset(np.concatenate(points), np.concatenate(facings))
        self._steps[arenas] = 0
        self._sense()

    def step(self, actions: NDArray[np.int64]) -> tuple[FloatGrid, Flags, Flags]:
        agents, moves, rewards = self._agents, self._moves, np.empty(self._rows.shape)
        choose_moves(self._setting, self._poses, self._steps, actions, moves)
        agents.facings, agents.crouching = moves.facings, moves.crouches
        agents.drive(moves.velocities)
        for row in moves.climbs.nonzero()[0].tolist():
            agents[row].cross()
        self._world.step(self.step_seconds)
        self._steps += 1
        self._sense()
        score(self._setting, self._poses.sees, self._steps, rewards)
        return rewards, np.zeros(len(rewards), np.bool_), self._steps >= self._setting.max_cycles

    def observe(self) -> NDArray[np.float32]:
        scan = self._agents.scan(RAYS, radius=self._setting.sight)
        return observations_of(self._setting, self._poses, scan, self._steps, self._threads)

    def render(self, arena: int) -> NDArray[np.uint8]:
        return self.arenas.picture(arena, self._agents[self._rows[arena]])

    def _sense(self) -> None:
        agents = self._agents
        self._poses = Poses(
            agents.positions,
            agents.facings,
            agents.crouching,
            agents.status_codes == CROSSING,
            agents.sees(self._setting.opponents),
        )

    def _places(self, arena: int, rng: np.random.Generator) -> FloatGrid:
        spacing = 2 * _RADIUS_TILES * self.arenas.level.tile_size
        return self.arenas.random_points(arena, len(self.players), rng, self._body, spacing)


def _opponents_of(rows: LongGrid, hiders: int) -> LongGrid:
    """For each agent, the rows of the other team of its arena, padded to the size of the larger team."""
    (arenas, players), seekers = rows.shape, rows.shape[1] - hiders
    opponents = np.full((arenas, players, max(hiders, seekers)), NOTHING, np.int64)
    opponents[:, :hiders, :seekers], opponents[:, hiders:, :hiders] = (
        rows[:, None, hiders:],
        rows[:, None, :hiders],
    )
    return opponents.reshape(rows.size, -1)


def _doors_of(level: Level, arenas: int) -> list[list[tuple[Obstacle, bool]]]:
    """For each arena, its doors and whether each is shut. Obstacles were copied arena by arena."""
    doors = [(obstacle, obstacle.enabled) for obstacle in level.obstacles() if door_of(obstacle.shape)]
    each = len(doors) // arenas
    return [doors[arena * each : (arena + 1) * each] for arena in range(arenas)]


def _crossable_cells(level: Level) -> BoolGrid:
    """Those of whatever has a traversal, of doors, and of the ends of links."""
    cells: BoolGrid = level.cell_states == TRAVERSABLE
    for obstacle in level.obstacles():
        shape, patch = obstacle.shape, cells_of(obstacle)
        if isinstance(shape, Link):
            for end in (shape.start,) if shape.one_way else (shape.start, shape.end):
                cells[level.cell_at(end)[::-1]] = True
        elif patch and door_of(shape):
            cells[patch.rect.slices] |= patch.mask
    return cells
