"""One run of a trial. It needs no file, so it can be sent to any process."""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import waymind as wm
from waymind.cli.scene import STEP
from waymind.cli.trials.places import Place, cells_at, centers_of, mask_of
from waymind.cli.trials.starts import starts_on
from waymind.core.arrays import Floats, Longs, Points
from waymind.core.parquet import Columns
from waymind.core.vec2 import Cell
from waymind.level.level import grid_of
from waymind.world.status import CROSSING, UNREACHABLE

FRAME_SECONDS = 0.1  # of the trajectories
_WAITING_PACE = 1 / 3  # of what the ground allows


class Straggler(NamedTuple):
    """One who never arrived, as it was when the run ended."""

    id: int
    status: str
    start: list[float]
    position: list[float]


class Outcome(NamedTuple):
    times: Floats  # by id: when each arrived, or NaN
    stragglers: list[Straggler]
    spilled: int  # how many started outside the places of `--from`
    waits: Counter[Cell]  # the steps that agents waited in each cell
    trajectories: Columns | None


@dataclass(frozen=True)
class Trial:
    """Each agent goes to the goal that is nearest by route, and leaves the world on reaching any."""

    level: wm.Level
    origins: list[Place]
    goals: list[Place]
    agents: int
    seconds: float
    records: bool = False
    threads: int | None = None

    def starts(self, seed: int) -> Points:
        ground, exits = mask_of(self.level, self.origins), mask_of(self.level, self.goals)
        return starts_on(self.level, ground, exits, self.agents, seed)

    def run(self, seed: int) -> Outcome:
        return copy.deepcopy(self)._run(seed)  # a level belongs to one thread, and agents may change it

    def _run(self, seed: int) -> Outcome:
        level, starts = self.level, self.starts(seed)
        world, exits = wm.World(level, seed, threads=self.threads), mask_of(level, self.goals)
        crowd = world.spawn_many(starts)
        _send(crowd, self.goals)
        recorder = wm.Recorder(world, FRAME_SECONDS) if self.records else None
        times, waits = np.full(self.agents, np.nan), Counter[Cell]()
        for _ in range(max(round(self.seconds / STEP), 1)):
            reached = [each.agent.id for each in world.step(STEP) if isinstance(each, wm.events.Reached)]
            is_out = exits[cells_at(level, crowd.positions)] | np.isin(crowd.ids, reached)
            if is_out.any():
                times[crowd.ids[is_out]] = world.time
                world.remove(crowd[is_out])
            if (crowd.status_codes == UNREACHABLE).all():
                break
            waits.update(_cells_waited_in(crowd))
        stragglers = [
            Straggler(agent.id, agent.status.name, starts[agent.id].tolist(), list(agent.position))
            for agent in crowd
        ]
        spilled = int(np.count_nonzero(~mask_of(level, self.origins)[cells_at(level, starts)]))
        return Outcome(times, stragglers, spilled, waits, recorder.columns() if recorder else None)


def _send(crowd: wm.Group, goals: list[Place]) -> None:
    starts = crowd.positions
    choices = _nearest_goals(crowd.world.level, goals, starts)
    for choice in np.unique(choices):
        crowd[choices == choice].go_to(goals[choice].goal, goals[choice].within)
    # A crowd gathers round its last goal, and would block an exit. It walks straight through an earlier one.
    crowd.go_to(starts, queue=True)


def _nearest_goals(level: wm.Level, goals: list[Place], starts: Points) -> Longs:
    """The index of each one's goal. Agents do not follow the field itself, which would ignore traffic."""
    choices = np.zeros(len(starts), np.int64)
    if len(goals) > 1:
        cells = np.concatenate([goal.cells for goal in goals])
        owners = np.repeat(range(len(goals)), [len(goal.cells) for goal in goals])
        field = wm.Pathfinder(level).flow_field(centers_of(level, cells))
        for index, start in enumerate(starts):
            end = level.cell_at(start)
            while onward := field.next_cell(end):
                end = onward
            choices[index] = owners[np.abs(cells - end).sum(axis=1).argmin()]
    return choices


def _cells_waited_in(crowd: wm.Group) -> Iterator[Cell]:
    """That of each one who has a way to go, and is far slower than its ground allows."""
    level, statuses = crowd.world.level, crowd.status_codes
    grid, (rows, columns) = grid_of(level), cells_at(level, crowd.positions)
    allowed = crowd.max_speeds * grid.stacks.table["speed"][grid.stack_ids[rows, columns]]
    waits = np.hypot(*crowd.velocities.T) < _WAITING_PACE * allowed
    waits &= (statuses != CROSSING) & (statuses != UNREACHABLE)
    return zip(columns[waits].tolist(), rows[waits].tolist(), strict=True)
