"""The table of distinct stacks. A stack is all that lies in a cell: ground, terrain and obstacles."""

import math
from collections.abc import Iterable
from operator import setitem
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Floats, Int32, Layout, Record, Table, UInt8, new_table, with_room
from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful
from waymind.level.doors import Door
from waymind.level.shapes import Matter, door_of
from waymind.level.traversals import Traversals

# Cell states.
FREE = 0
BLOCKED = 1
TRAVERSABLE = 2

# How a cell stops sight.
CLEAR = 0
OPAQUE = 1  # at every height
PARTLY_OPAQUE = 2  # within its spans

NO_OBSTACLE = -1


class StackRow(Record):
    state: UInt8
    opacity: UInt8
    span_count: Int32
    terrain: Int32
    speed: float
    door: int  # the id of a shut one, or `NO_OBSTACLE`
    is_locked: bool  # whether any such door takes a key
    # The rest describes the cell with its doors open.
    open_state: UInt8
    traversal: Int32  # the one that is run: the dearest, where several overlap
    needs: int  # the bits of all of them
    obstacle: int  # the id of the one that is crossed
    height: float  # its top


StackTable: TypeAlias = Table[StackRow]
# [stack, span, (base, top)]: sorted and apart. A span that stands on the floor starts at minus infinity.
Spans: TypeAlias = Annotated[NDArray[np.float64], Layout(np.float64, 3)]

AIR = Matter(blocks_movement=False, blocks_sight=False)
WALL = Matter()


class Terrain(NamedTuple):
    name: str
    cost: float
    speed: float


PLAIN = Terrain("", 1.0, 1.0)


class Stack(NamedTuple):
    ground: Matter = AIR
    terrain: Terrain = PLAIN
    obstacles: tuple[int, ...] = ()  # ids, ascending


class Stacks(Stateful):
    """Interns stacks, and keeps what kernels need to know of each in arrays."""

    traversals: Saved[Traversals]
    terrains: Saved[list[Terrain]]
    table: Saved[StackTable]
    spans: Saved[Spans]
    contents: Saved[list[Stack]]
    _ids: Saved[dict[Stack, int]]
    _unused: Saved[list[int]]
    _obstacles: Saved[dict[int, Matter]]
    _holding: Saved[dict[int, set[int]]]  # the stacks that each obstacle is part of

    def __init__(self) -> None:
        self.traversals = Traversals()
        self.terrains = [PLAIN]
        self.table = new_table(StackRow, 8)
        self.spans = np.zeros((8, 1, 2))
        self.contents = []
        self._ids = {}
        self._unused = []
        self._obstacles = {}
        self._holding = {}
        self.intern(Stack(AIR))
        self.intern(Stack(WALL))  # so that a grid of booleans is a grid of stack ids

    def admit(self, obstacle: int, matter: Matter) -> None:
        """Let stacks hold an obstacle."""
        self._obstacles[obstacle] = matter
        self._holding.setdefault(obstacle, set())

    def forget(self, obstacle: int) -> None:
        """Free the stacks that held an obstacle, once no cell refers to them."""
        for stack_id in sorted(self._holding.get(obstacle, ())):
            stack = self.contents[stack_id]
            atomically(
                (self._ids.pop, stack),
                *((self._holding[held].remove, stack_id) for held in stack.obstacles),
                (self._unused.append, stack_id),
            )
        self._obstacles.pop(obstacle, None)
        self._holding.pop(obstacle, None)

    def intern(self, stack: Stack) -> int:
        stack_id = self._ids.get(stack)
        if stack_id is None:
            stack_id = self._unused.pop() if self._unused else len(self.contents)
            self._tabulate(stack_id, stack)
            atomically(
                (setitem, self._ids, stack, stack_id),
                (setitem, self.contents, slice(stack_id, stack_id + 1), [stack]),
                *((self._holding[obstacle].add, stack_id) for obstacle in stack.obstacles),
            )
        return stack_id

    def layers(self, stack_id: int) -> list[tuple[int, Matter]]:
        """The id and the matter of the ground, and then of each obstacle on it."""
        return self._layers_of(self.contents[stack_id])

    def _layers_of(self, stack: Stack) -> list[tuple[int, Matter]]:
        return [(NO_OBSTACLE, stack.ground), *((held, self._obstacles[held]) for held in stack.obstacles)]

    def doors(self, stack_id: int) -> dict[int, Door]:
        """The shut ones, by id."""
        return _doors_among(self.layers(stack_id))

    def holding(self, obstacle: int) -> Iterable[int]:
        """The ids of the stacks that an obstacle is part of."""
        return self._holding.get(obstacle, ())

    def costs(self) -> Floats:
        """The cost of the terrain in each row of the table."""
        return np.asarray(np.array([terrain.cost for terrain in self.terrains])[self.table["terrain"]])

    def _tabulate(self, stack_id: int, stack: Stack) -> None:
        if stack.terrain not in self.terrains:
            self.terrains.append(stack.terrain)
        layers = self._layers_of(stack)
        spans = _merged_spans(matter for _, matter in layers)
        self._store_spans(stack_id, spans)
        opacity = CLEAR if not spans else OPAQUE if spans[0] == (-math.inf, math.inf) else PARTLY_OPAQUE
        doors = _doors_among(layers)
        state, *crossing = self._movement([layer for layer in layers if layer[1].blocks_movement])
        shut_state = TRAVERSABLE if doors and state == FREE else state
        terrain = self.terrains.index(stack.terrain), stack.terrain.speed
        shut = min(doors, default=NO_OBSTACLE), any(door.key is not None for door in doors.values())
        self.table = with_room(self.table, stack_id + 1)
        self.table[stack_id] = (shut_state, opacity, len(spans), *terrain, *shut, state, *crossing)

    def _store_spans(self, stack_id: int, spans: list[tuple[float, float]]) -> None:
        self.spans = with_room(self.spans, stack_id + 1)
        if len(spans) > self.spans.shape[1]:
            self.spans = np.pad(self.spans, [(0, 0), (0, len(spans)), (0, 0)])
        if spans:
            self.spans[stack_id, : len(spans)] = spans

    def _movement(self, blockers: list[tuple[int, Matter]]) -> tuple[int, int, int, int, float]:
        """The state with the doors open, then the fields that describe a traversable cell."""
        crossable = []
        for obstacle, matter in blockers:
            if matter.traversal is None:
                return BLOCKED, 0, 0, NO_OBSTACLE, 0.0
            if not isinstance(matter.traversal, Door):
                index = self.traversals.index(matter.traversal)
                traversal = self.traversals.known[index]
                crossable.append((traversal.cost, traversal.name, matter.height, obstacle, index))
        if not crossable:
            return FREE, 0, 0, NO_OBSTACLE, 0.0
        *_, height, obstacle, index = max(crossable)
        return TRAVERSABLE, index, sum({1 << each[-1] for each in crossable}), obstacle, height


def _doors_among(layers: list[tuple[int, Matter]]) -> dict[int, Door]:
    return {obstacle: door for obstacle, matter in layers if (door := door_of(matter))}


def _merged_spans(layers: Iterable[Matter]) -> list[tuple[float, float]]:
    """The heights that are solid to sight. Blocks that touch leave no gap, and neither does the floor."""
    merged: list[tuple[float, float]] = []
    for base, top in sorted((m.base, m.height) for m in layers if m.blocks_sight and m.base < m.height):
        if merged and base <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(top, merged[-1][1]))
        else:
            merged.append((base or -math.inf, top))
    return merged
