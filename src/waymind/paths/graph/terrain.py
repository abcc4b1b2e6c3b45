"""Which terrains lie on a level, what they cost a body, and whose costs can share a lattice."""

import math
from collections import Counter

import numpy as np

from waymind.core.arrays import BoolGrid, Floats, IntGrid, Ints, with_room
from waymind.core.jit import kernel
from waymind.level.grid import BEFORE_ANY_EDIT, Grid
from waymind.level.rects import Rect
from waymind.level.stacks import BLOCKED
from waymind.paths.graph.lattice import Lattice
from waymind.paths.graph.profile import Costs, Profile
from waymind.paths.graph.regions import CHUNK, chunk_slices

_NO_TERRAIN = -1


class TerrainCensus:
    """The terrains that some cell has, walls aside. It is kept by chunk, and only once it is asked."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._version = BEFORE_ANY_EDIT
        self._is_in_chunk = np.zeros((0, math.prod(-(-side // CHUNK) for side in grid.frame.shape)), np.bool_)
        self._present: list[int] = []

    def present(self) -> list[int]:
        """Their indices."""
        grid, stacks = self._grid, self._grid.stacks
        if self._version != grid.version:
            table = stacks.table[: len(stacks.contents)]
            by_stack = np.where(table["open_state"] == BLOCKED, _NO_TERRAIN, table["terrain"])
            self._is_in_chunk = with_room(self._is_in_chunk, len(stacks.terrains))
            edited = map(chunk_slices, grid.changes_since(self._version))
            for chunks in {Rect(across.start, down.start, across.stop, down.stop) for down, across in edited}:
                _note_terrains(grid.stack_ids, by_stack.astype(np.int32), chunks, self._is_in_chunk)
            self._present = np.flatnonzero(self._is_in_chunk.any(axis=1)).tolist()
            self._version = grid.version
        return self._present

    def shared_costs(self, costs: Costs) -> Costs:
        """Stand-ins for a body's own costs, which bar the same terrains and differ wherever those do.

        A lattice notes only where the cost changes. So a cost is left out if the level's own costs change at
        just the same places, and any other becomes a mere mark. One of 1 stays, to be even with plain ground.
        """
        if all(cost in (1.0, math.inf) for _, cost in costs):
            return costs
        terrains = self._grid.stacks.terrains
        present = (
            {terrains[index][:2] for index in self.present()} if len(terrains) > 1 else {terrains[0][:2]}
        )
        sharers, shared = Counter([1.0, math.inf, *(cost for _, cost in present)]), list[tuple[str, float]]()
        for name, own in costs:
            usual = [cost for other, cost in present if other == name]
            if own in (1.0, math.inf):
                shared.append((name, own))
            elif len(usual) > 1 or (usual and usual[0] != own and sharers[usual[0]] > 1):
                shared.append((name, -1.0 - len(shared)))
        return tuple(shared)

    def priced(self, lattice: Lattice, profile: Profile) -> Lattice:
        """A lattice with what each stack costs a body, and the least that any cell does."""
        by_terrain = _terrain_costs(self._grid, profile)
        met = {1.0} if set(by_terrain) == {1.0} else {by_terrain[index] for index in self.present()}
        least = min(met - {math.inf}, default=1.0)
        costs = _by_stack(self._grid, by_terrain)
        costs[costs == math.inf] = least  # paid only by a body that starts there
        return lattice._replace(stack_costs=costs, least_cost=least, uniform=met <= {least, math.inf})


def stack_costs(grid: Grid, profile: Profile) -> Floats:
    return _by_stack(grid, _terrain_costs(grid, profile))


def _terrain_costs(grid: Grid, profile: Profile) -> list[float]:
    own = dict(profile.costs)
    return [1.0 if profile.ignores_terrain else own.get(t.name, t.cost) for t in grid.stacks.terrains]


def _by_stack(grid: Grid, by_terrain: list[float]) -> Floats:
    return np.array(by_terrain, np.float64).take(grid.stacks.table["terrain"][: len(grid.stacks.contents)])


@kernel
def _note_terrains(stack_ids: IntGrid, by_stack: Ints, chunks: Rect, is_in_chunk: BoolGrid) -> None:
    """`chunks` is counted in chunks, and `is_in_chunk` indexed by terrain and chunk."""
    rows, columns = stack_ids.shape
    for band in range(chunks.top, chunks.bottom):
        for strip in range(chunks.left, chunks.right):
            chunk, last = band * ((columns + CHUNK - 1) // CHUNK) + strip, -1
            for terrain in range(len(is_in_chunk)):
                is_in_chunk[terrain, chunk] = False
            for row in range(band * CHUNK, min((band + 1) * CHUNK, rows)):
                for column in range(strip * CHUNK, min((strip + 1) * CHUNK, columns)):
                    stack = stack_ids[np.uint64(row), np.uint64(column)]
                    if stack != last and by_stack[stack] != _NO_TERRAIN:
                        is_in_chunk[by_stack[stack], chunk] = True
                    last = stack
