"""The table of distinct stacks. A stack is all that lies in a cell: ground, terrain and obstacles."""

import math
from collections.abc import Iterable
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Floats, Layout, Table, record, with_room
from waymind.level.shapes import Matter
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

STACK = record(
    state=np.uint8,
    opacity=np.uint8,
    span_count=np.int32,
    terrain=np.int32,
    speed=np.float64,
    # The rest describes a traversable cell.
    traversal=np.int32,  # the one that is run: the dearest, where several overlap
    needs=np.int64,  # the bits of all of them
    obstacle=np.int64,  # the id of the one that is crossed
    height=np.float64,  # its top
)
StackTable: TypeAlias = Annotated[Table, Layout(STACK)]
# [stack, span, (base, top)]: sorted and apart. A span that stands on the floor starts at minus infinity.
Spans: TypeAlias = Annotated[Table, Layout(np.float64, 3)]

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


class Stacks:
    """Interns stacks, and keeps what kernels need to know of each in arrays."""

    def __init__(self) -> None:
        self.traversals = Traversals()
        self.terrains = [PLAIN]
        self.table: StackTable = np.zeros(8, STACK)
        self.spans: Spans = np.zeros((8, 1, 2))
        self.contents: list[Stack] = []
        self._ids: dict[Stack, int] = {}
        self._unused: list[int] = []
        self._obstacles: dict[int, Matter] = {}
        self._holding: dict[int, set[int]] = {}  # the stacks that each obstacle is part of
        self.intern(Stack(AIR))
        self.intern(Stack(WALL))  # so that a grid of booleans is a grid of stack ids

    def admit(self, obstacle: int, matter: Matter) -> None:
        """Let stacks hold an obstacle."""
        self._obstacles[obstacle] = matter
        self._holding[obstacle] = set()

    def forget(self, obstacle: int) -> None:
        """Free the stacks that held an obstacle, once no cell refers to them."""
        for stack_id in sorted(self._holding[obstacle]):
            stack = self.contents[stack_id]
            for held in stack.obstacles:
                self._holding[held].remove(stack_id)
            del self._ids[stack]
            self._unused.append(stack_id)
        del self._obstacles[obstacle], self._holding[obstacle]

    def intern(self, stack: Stack) -> int:
        stack_id = self._ids.get(stack)
        if stack_id is None:
            stack_id = self._ids[stack] = self._unused.pop() if self._unused else len(self.contents)
            self.contents[stack_id : stack_id + 1] = [stack]
            for obstacle in stack.obstacles:
                self._holding[obstacle].add(stack_id)
            self._tabulate(stack_id, stack)
        return stack_id

    def layers(self, stack_id: int) -> list[tuple[int, Matter]]:
        """The id and the matter of the ground, and then of each obstacle on it."""
        stack = self.contents[stack_id]
        return [(NO_OBSTACLE, stack.ground), *((held, self._obstacles[held]) for held in stack.obstacles)]

    def costs(self) -> Floats:
        """The cost of the terrain in each row of the table."""
        return np.asarray(np.array([terrain.cost for terrain in self.terrains])[self.table["terrain"]])

    def _tabulate(self, stack_id: int, stack: Stack) -> None:
        if stack.terrain not in self.terrains:
            self.terrains.append(stack.terrain)
        layers = self.layers(stack_id)
        spans = _merged_spans(matter for _, matter in layers)
        self._store_spans(stack_id, spans)
        opacity = CLEAR if not spans else OPAQUE if spans[0] == (-math.inf, math.inf) else PARTLY_OPAQUE
        state, *crossing = self._movement([layer for layer in layers if layer[1].blocks_movement])
        terrain = self.terrains.index(stack.terrain)
        self.table = with_room(self.table, stack_id + 1)
        self.table[stack_id] = (state, opacity, len(spans), terrain, stack.terrain.speed, *crossing)

    def _store_spans(self, stack_id: int, spans: list[tuple[float, float]]) -> None:
        self.spans = with_room(self.spans, stack_id + 1)
        if len(spans) > self.spans.shape[1]:
            self.spans = np.pad(self.spans, [(0, 0), (0, len(spans)), (0, 0)])
        if spans:
            self.spans[stack_id, : len(spans)] = spans

    def _movement(self, blockers: list[tuple[int, Matter]]) -> tuple[int, int, int, int, float]:
        """The state, then the fields that describe a traversable cell."""
        ways = []
        for obstacle, matter in blockers:
            if matter.traversal is None:
                return BLOCKED, 0, 0, NO_OBSTACLE, 0.0
            index = self.traversals.index(matter.traversal)
            traversal = self.traversals.known[index]
            ways.append((traversal.cost, traversal.name, matter.height, obstacle, index))
        if not ways:
            return FREE, 0, 0, NO_OBSTACLE, 0.0
        *_, height, obstacle, index = max(ways)
        return TRAVERSABLE, index, sum({1 << way[-1] for way in ways}), obstacle, height


def _merged_spans(layers: Iterable[Matter]) -> list[tuple[float, float]]:
    """The heights that are solid to sight. Blocks that touch leave no gap, and neither does the floor."""
    merged: list[tuple[float, float]] = []
    for base, top in sorted((m.base, m.height) for m in layers if m.blocks_sight and m.base < m.height):
        if merged and base <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(top, merged[-1][1]))
        else:
            merged.append((base or -math.inf, top))
    return merged
