"""Plain PIBT (Okumura, Machida, Défago and Tamura, 2022) on a four-way grid: the yardstick for jams."""

import sys

import numpy as np

_MOST_STEPS = 3000


def steps_until_home(walls, starts, goals):
    """The steps until all are on their goals at once. Starts and goals are (column, row).

    In an aisle or a dead end, PIBT may shuffle two for ever. If it has not finished in twice the steps by
    which each had been on its goal, those are returned, or infinity if one never gets there.
    """
    columns, rng, choices = walls.shape[1], np.random.default_rng(0), choices_of(walls)
    cells, goals = starts @ (1, columns), goals @ (1, columns)
    distances = [steps_from(goal, choices) for goal in goals.tolist()]
    priorities = np.array([steps[cell] for steps, cell in zip(distances, cells, strict=True)]) / walls.size
    first_home = np.full(len(cells), np.inf)
    sys.setrecursionlimit(max(sys.getrecursionlimit(), len(cells) + 200))
    for step in range(_MOST_STEPS):
        first_home[(cells == goals) & (first_home > step)] = step
        if (cells == goals).all():
            return step
        if step > 2 * first_home.max():
            break
        priorities = np.where(cells == goals, priorities % 1, priorities + 1)
        cells = _step(cells.tolist(), np.argsort(-priorities).tolist(), choices, distances, rng)
    return first_home.max()


def choices_of(walls):
    """For each free cell, as `row * columns + column`, its free neighbours and itself."""
    columns, free = walls.shape[1], np.pad(~walls, 1)
    moves = (0, 1), (1, 0), (0, -1), (-1, 0), (0, 0)
    return {
        y * columns + x: [(y + dy) * columns + x + dx for dy, dx in moves if free[y + dy + 1, x + dx + 1]]
        for y, x in np.argwhere(~walls).tolist()
    }


def steps_from(start, choices):
    """The steps to each cell that can be reached."""
    steps, queue = {start: 0}, [start]
    for cell in queue:
        for other in choices[cell]:
            if other not in steps:
                steps[other] = steps[cell] + 1
                queue.append(other)
    return steps


def _step(cells, order, choices, distances, rng):
    occupants, moves, taken = {cell: agent for agent, cell in enumerate(cells)}, {}, set()

    def try_to_move(agent):
        here = cells[agent]
        for cell in sorted(choices[here], key=lambda cell: distances[agent][cell] + rng.random()):
            other = occupants.get(cell)
            if cell in taken or moves.get(other) == here:
                continue
            moves[agent] = cell
            taken.add(cell)
            if other is None or other in moves or try_to_move(other):
                return True
        moves[agent] = here
        taken.add(here)
        return False

    for agent in order:
        if agent not in moves:
            try_to_move(agent)
    return np.array([moves[agent] for agent in range(len(cells))])
