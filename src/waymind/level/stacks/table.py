"""The table of distinct stacks."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import filterfalse
from operator import delitem
from typing import Any, NamedTuple

import numpy as np

from waymind.core.arrays import Floats, new_table, with_room
from waymind.core.atomic import atomically, see_through
from waymind.core.stateful import Saved, Stateful
from waymind.level.doors import Door
from waymind.level.shapes import Matter, door_of
from waymind.level.stacks.rows import NO_OBSTACLE, Effect, Spans, StackRow, StackTable, combined, effect_of
from waymind.level.stacks.terrains import PLAIN, Terrain, Terrains
from waymind.level.traversals import Traversals

_FOR_GOOD = 2**62  # a count of cells that never falls to none


AIR = Matter(blocks_movement=False, blocks_sight=False)
WALL = Matter()


class Stack(NamedTuple):
    ground: Matter = AIR
    terrain: Terrain = PLAIN
    obstacles: tuple[int, ...] = ()  # ids, ascending


def spliced(obstacle: int, instead: tuple[int, ...], stack: Stack) -> Stack:
    """A stack with an obstacle, or nothing, in that obstacle's place."""
    ground, terrain, held = stack
    place = bisect_left(held, obstacle)
    return Stack(ground, terrain, held[:place] + instead + held[bisect_right(held, obstacle, place) :])


class Stacks(Stateful):
    """Interns stacks, keeps what kernels need to know of each in arrays, and frees those of no cell."""

    traversals: Saved[Traversals]
    terrains: Saved[Terrains]
    table: Saved[StackTable]
    spans: Saved[Spans]
    contents: Saved[list[Stack]]
    _ids: Saved[dict[Stack, int]]
    _unused: Saved[list[int]]
    _cells: Saved[dict[int, int]]  # how many hold each stack
    _vacated: Saved[set[int]]  # the stacks that may have none
    _obstacles: Saved[dict[int, Matter]]
    _effects: Saved[dict[int, Effect]]  # of each obstacle
    _holding: Saved[dict[int, set[int]]]  # the stacks that each door is part of

    def __init__(self) -> None:
        self.traversals, self.terrains = Traversals(), Terrains()
        self.table = new_table(StackRow, 8)
        self.spans = np.zeros((8, 1, 2))
        self.contents, self._ids, self._unused = [], {}, []
        self._cells, self._vacated = {}, set()
        self._obstacles, self._effects, self._holding = {}, {}, {}
        self.intern_all([Stack(AIR), Stack(WALL)])  # so that a grid of booleans is a grid of stack ids
        self.recount([])

    def admit(self, obstacle: int, matter: Matter) -> None:
        """Let stacks hold an obstacle."""
        self._effects[obstacle] = effect_of(obstacle, matter, self.traversals)
        self._obstacles[obstacle] = matter
        if door_of(matter):
            self._holding.setdefault(obstacle, set())

    def forget(self, obstacle: int) -> None:
        """Once no cell holds it."""
        self.free_vacant()
        for known in self._obstacles, self._effects, self._holding:
            known.pop(obstacle, None)

    def intern(self, stack: Stack) -> int:
        return self.intern_all([stack])[0]

    def intern_all(self, stacks: Iterable[Stack]) -> list[int]:
        """The ids of some stacks. Each holds until the next `free_vacant`, unless cells are moved to it."""
        ids, new, unused, end = [], dict[Stack, int](), self._unused, len(self.contents)
        for stack in stacks:
            if (stack_id := self._ids.get(stack)) is None:
                past = len(new) - len(unused)
                stack_id = new.setdefault(stack, end + past if past >= 0 else unused[-1 - len(new)])
            ids.append(stack_id)
        if new:
            terrains, new_ids = self._tabulate(new), list(new.values())
            atomically(
                (self._ids.update, new),
                (self.contents.extend, list(new)[len(unused) :]),
                (list, map(self.contents.__setitem__, new_ids, new)),
                (delitem, unused, slice(-len(new), None)),
                (self._cells.update, dict.fromkeys(new_ids, 0)),
                (self._vacated.update, new_ids),
                *self.terrains.counting(terrains, 1),
                *self._for_doors(set.add, new_ids, new),
            )
        return ids

    def recount(self, cells: list[int]) -> None:
        """Take over how many cells hold each stack, by id."""
        self._cells = dict.fromkeys(self._cells, 0) | dict(enumerate(cells)) | {0: _FOR_GOOD, 1: _FOR_GOOD}
        self._vacated = set(self._ids.values())
        self.free_vacant()

    def moving(self, old: list[int], new: list[int], cells: list[int]) -> list[tuple[Any, ...]]:
        """The writes that count cells out of each old stack and into a new, to be made `atomically`."""
        counts = {stack_id: self._cells[stack_id] for stack_id in old + new}
        for source, target, count in zip(old, new, cells, strict=True):
            counts[source] -= count
            counts[target] += count
        return [(self._cells.update, counts), (self._vacated.update, old)]

    def free_vacant(self) -> None:
        """Free the stacks that no cell holds."""
        if all(map(self._cells.__getitem__, self._vacated)):
            self._vacated.clear()
        else:
            see_through(self._free_vacant)

    def _free_vacant(self) -> None:
        ids = sorted(filterfalse(self._cells.__getitem__, self._vacated))
        stacks = list(map(self.contents.__getitem__, ids))
        for stack in stacks:
            self._ids.pop(stack, None)
        atomically(
            (self._vacated.clear,),
            (self._unused.extend, ids),
            *self.terrains.counting([stack.terrain for stack in stacks], -1),
            *self._for_doors(set.remove, ids, stacks),
        )

    def layers(self, stack_id: int) -> list[tuple[int, Matter]]:
        """The id and the matter of the ground, and then of each obstacle on it."""
        stack = self.contents[stack_id]
        return [(NO_OBSTACLE, stack.ground), *((held, self._obstacles[held]) for held in stack.obstacles)]

    def doors(self, stack_id: int) -> dict[int, Door]:
        """The shut ones, by id."""
        return {obstacle: door for obstacle, matter in self.layers(stack_id) if (door := door_of(matter))}

    def holding(self, door: int) -> Iterable[int]:
        """The ids of the stacks that a door is part of."""
        return self._holding.get(door, ())

    def costs(self) -> Floats:
        """The cost of the terrain in each row of the table."""
        return np.asarray(np.array([terrain.cost for terrain in self.terrains])[self.table["terrain"]])

    def _for_doors(self, write: Any, ids: list[int], stacks: Iterable[Stack]) -> list[tuple[Any, ...]]:
        """A write to the `_holding` of each door in each stack."""
        if not self._holding:
            return []
        return [
            (write, self._holding[door], stack_id)
            for stack_id, stack in zip(ids, stacks, strict=True)
            for door in self._holding.keys() & stack.obstacles
        ]

    def _tabulate(self, new: dict[Stack, int]) -> list[Terrain]:
        """Fill the rows of new stacks, and list their terrains. Most that lie under one shape are alike."""
        alike: dict[tuple[int, Terrain, frozenset[Effect]], tuple[Matter, list[int]]] = {}
        for stack, stack_id in new.items():
            ground, terrain, held = stack
            key = id(ground), terrain, frozenset(map(self._effects.__getitem__, held))
            alike.setdefault(key, (ground, []))[1].append(stack_id)
        for (_, terrain, effects), (ground, ids) in alike.items():
            spans, before, after = combined(effects | {effect_of(NO_OBSTACLE, ground, self.traversals)})
            if (last := max(ids)) >= len(self.table) or len(spans) > self.spans.shape[1]:
                self._make_room(last + 1, len(spans))
            rows = ids if len(ids) > 1 else last  # a list is the slower index
            if spans:
                self.spans[rows, : len(spans)] = spans
            self.table[rows] = (*before, self.terrains.index(terrain), terrain.speed, *after)
        return [stack.terrain for stack in new]

    def _make_room(self, stacks: int, spans: int) -> None:
        self.spans = with_room(self.spans, stacks)
        if spans > self.spans.shape[1]:
            self.spans = np.pad(self.spans, [(0, 0), (0, spans), (0, 0)])
        self.table = with_room(self.table, stacks)
