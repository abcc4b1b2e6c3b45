"""What kernels know of a stack, and how that follows from the matter in it."""

import math
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Int32, Layout, Record, Table, UInt8
from waymind.level.shapes import Matter, door_of
from waymind.level.traversals import Traversal, Traversals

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

Span: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Effect:
    """What one piece of matter does to a cell. Pieces that are alike share one, and so count as one."""

    span: Span | None  # that is solid to sight
    is_solid: bool = False
    door: int = NO_OBSTACLE
    is_locked: bool = False
    crossing: tuple[float, str, float, int, int] | None = None  # cost, name, height, obstacle, traversal


_shared_effect = lru_cache(maxsize=1024)(Effect)


def effect_of(obstacle: int, matter: Matter, traversals: Traversals) -> Effect:
    span = (matter.base, matter.height) if matter.blocks_sight and matter.base < matter.height else None
    if door := door_of(matter):
        return Effect(span, door=obstacle, is_locked=door.key is not None)
    if not matter.blocks_movement or not isinstance(matter.traversal, str | Traversal):
        return _shared_effect(span, matter.blocks_movement and matter.traversal is None)
    index = traversals.index(matter.traversal)
    traversal = traversals.known[index]
    return Effect(span, crossing=(traversal.cost, traversal.name, matter.height, obstacle, index))


@lru_cache(maxsize=256)
def combined(effects: frozenset[Effect]) -> tuple[list[Span], tuple[Any, ...], tuple[Any, ...]]:
    """The spans of a stack, and the fields of its row that come before and after those of its terrain."""
    spans = _merged_spans([effect.span for effect in effects if effect.span])
    opacity = CLEAR if not spans else OPAQUE if spans[0] == (-math.inf, math.inf) else PARTLY_OPAQUE
    doors = [effect for effect in effects if effect.door != NO_OBSTACLE]
    shut = min([each.door for each in doors], default=NO_OBSTACLE), any(each.is_locked for each in doors)
    state, *crossing = _movement(effects)
    shut_state = TRAVERSABLE if doors and state == FREE else state
    return spans, (shut_state, opacity, len(spans)), (*shut, state, *crossing)


def _movement(effects: frozenset[Effect]) -> tuple[int, int, int, int, float]:
    """The state with the doors open, then the fields that describe a traversable cell."""
    if [effect for effect in effects if effect.is_solid]:
        return BLOCKED, 0, 0, NO_OBSTACLE, 0.0
    crossable = [effect.crossing for effect in effects if effect.crossing]
    if not crossable:
        return FREE, 0, 0, NO_OBSTACLE, 0.0
    *_, height, obstacle, index = max(crossable)
    return TRAVERSABLE, index, sum({1 << each[-1] for each in crossable}), obstacle, height


def _merged_spans(spans: list[Span]) -> list[Span]:
    """The heights that are solid to sight. Blocks that touch leave no gap, and neither does the floor."""
    merged: list[Span] = []
    for base, top in sorted(spans, reverse=True, key=itemgetter(1)):
        if not merged or top < merged[-1][0]:
            merged.append((base, top))
        elif base < merged[-1][0]:
            merged[-1] = base, merged[-1][1]
    return [(base or -math.inf, top) for base, top in reversed(merged)]
