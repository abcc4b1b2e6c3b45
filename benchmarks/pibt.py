"""Plain PIBT (Okumura, Machida, Défago and Tamura, 2022) on a four-way grid: the yardstick for jams."""

import sys

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path


def steps_until_home(walls, starts, goals, most_steps):
    """The steps until all are on their goals at once, or `None`. Starts and goals are (column, row)."""
    columns, rng = walls.shape[1], np.random.default_rng(0)
    graph = grid_graph(walls)
    exits = np.split(graph.indices, graph.indptr[1:-1])
    choices = [[*cells.tolist(), cell] for cell, cells in enumerate(exits)]
    cells, goals = starts @ (1, columns), goals @ (1, columns)
    distances = shortest_path(graph, unweighted=True, indices=goals)
    priorities = distances[np.arange(len(cells)), cells] / walls.size
    sys.setrecursionlimit(max(sys.getrecursionlimit(), len(cells) + 200))
    for step in range(most_steps + 1):
        if (cells == goals).all():
            return step
        priorities = np.where(cells == goals, priorities % 1, priorities + 1)
        cells = _step(cells.tolist(), np.argsort(-priorities).tolist(), choices, distances, rng)
    return None


def grid_graph(walls):
    """Joins each free cell, as `row * columns + column`, to its free neighbours."""
    cells, free = np.arange(walls.size).reshape(walls.shape), ~walls
    across, down = cells[:, :-1][free[:, :-1] & free[:, 1:]], cells[:-1][free[:-1] & free[1:]]
    ends = np.concatenate([across, down]), np.concatenate([across + 1, down + walls.shape[1]])
    graph = coo_array((np.ones(len(ends[0])), ends), shape=(walls.size, walls.size))
    return (graph + graph.T).tocsr()


def _step(cells, order, choices, distances, rng):
    occupants, moves, taken = {cell: agent for agent, cell in enumerate(cells)}, {}, set()

    def try_to_move(agent):
        here = cells[agent]
        for cell in sorted(choices[here], key=lambda cell: distances[agent, cell] + rng.random()):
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
