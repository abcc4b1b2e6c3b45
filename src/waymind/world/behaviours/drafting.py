"""Turns the behaviours of an order into rows, and checks that they suit the world. It stores nothing."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, get_args

import numpy as np

from waymind.core import checks
from waymind.core.arrays import ByteGrid, Longs, Table, new_table, table_over
from waymind.core.errors import bad_input
from waymind.level.frame import Frame
from waymind.motion.bodies import NOBODY
from waymind.paths.flow_field import headings_of, recipe_of
from waymind.steering import behaviours as kinds
from waymind.steering.behaviours import Behaviour, PathMode, SteeringFunction
from waymind.world.behaviours import blend
from waymind.world.behaviours.blend import BehaviourRow, BehaviourRows, PointRow

SlotOf: TypeAlias = Callable[[Any, str], int]  # of a user's handle, which it checks under a name

_KINDS: dict[type, int] = {
    kinds.Seek: blend.SEEK,
    kinds.Flee: blend.FLEE,
    kinds.Evade: blend.FLEE,
    kinds.Arrive: blend.ARRIVE,
    kinds.Pursue: blend.PURSUE,
    kinds.OffsetPursuit: blend.OFFSET,
    kinds.Interpose: blend.INTERPOSE,
    kinds.Face: blend.FACE,
    kinds.Wander: blend.WANDER,
    kinds.FollowPath: blend.PATH,
    kinds.AvoidWalls: blend.WALLS,
    kinds.FollowFlow: blend.GIVEN,
    kinds.Custom: blend.GIVEN,
    kinds.Separation: blend.SEPARATION,
    kinds.Alignment: blend.ALIGNMENT,
    kinds.Cohesion: blend.COHESION,
}
# The field that fills a row's `length`, and its default in tiles.
_LENGTHS = {
    blend.FLEE: ("radius", math.inf),
    blend.ARRIVE: ("threshold", 0.0),
    blend.PATH: ("reach", 0.5),
    blend.WALLS: ("distance", 2.0),
    blend.SEPARATION: ("radius", 1.5),
    blend.ALIGNMENT: ("radius", 3.0),
    blend.COHESION: ("radius", 3.0),
}


@dataclass
class Feed:
    """A behaviour that NumPy computes for all who were given it together."""

    slots: Longs
    offset: int  # of its row among an agent's
    function: SteeringFunction | None = None
    headings: ByteGrid | None = None


class Draft(NamedTuple):
    """An order's rows, checked but not yet stored."""

    rows: BehaviourRows  # [agent, behaviour]
    paths: dict[int, Table[PointRow]]  # by offset
    feeds: list[Feed]


def draft_of(frame: Frame, slots: Longs, behaviours: Sequence[Behaviour], slot_of: SlotOf) -> Draft:
    entries = list(_flattened(behaviours))
    draft = Draft(new_table(BehaviourRow, (len(slots), len(entries))), {}, [])
    for offset, (behaviour, weight, priority, choice) in enumerate(entries):
        rows = draft.rows[:, offset]
        rows["weight"], rows["priority"], rows["choice"] = weight, priority, choice
        _fill(rows, behaviour, frame, slot_of)
        if isinstance(behaviour, kinds.FollowPath):
            draft.paths[offset] = table_over(
                PointRow, frame.many_to_cells(behaviour.points, "points").tobytes()
            )
        elif isinstance(behaviour, kinds.Custom):
            draft.feeds.append(Feed(slots, offset, function=behaviour.function))
        elif isinstance(behaviour, kinds.FollowFlow):
            if recipe_of(behaviour.field).grid.frame != frame:
                raise bad_input("field", "made on this world's level", behaviour.field)
            draft.feeds.append(Feed(slots, offset, headings=headings_of(behaviour.field)))
    return draft


def _flattened(behaviours: Sequence[Behaviour]) -> Iterator[tuple[Behaviour, float, int, int]]:
    """Each plain behaviour with its weight, the number of its `Priority`, and that of its choice there."""
    for number, behaviour in enumerate(behaviours, 1):
        choices = behaviour.choices if isinstance(behaviour, kinds.Priority) else ((behaviour,),)
        scale = behaviour.weight if isinstance(behaviour, kinds.Priority) else 1.0
        for choice, members in enumerate(choices):
            yield from ((member, member.weight * scale, number, choice) for member in members)


def _fill(rows: BehaviourRows, behaviour: Any, frame: Frame, slot_of: SlotOf) -> None:
    def aim(target: Any) -> tuple[Any, Any, int, int]:
        if isinstance(target, tuple | np.ndarray):
            x, y = checks.one_or_each(frame.many_to_cells(target, "target"), len(rows), "target").T
            return x, y, NOBODY, NOBODY
        return 0.0, 0.0, slot_of(target, "target"), target.id

    kind = next((_KINDS[base] for base in type(behaviour).__mro__ if base in _KINDS), None)
    if kind is None:
        raise bad_input("a behaviour", "one from waymind.steering: wrap your own in Custom", behaviour)
    rows["kind"] = kind
    if kind in _LENGTHS:
        name, tiles = _LENGTHS[kind]
        length = getattr(behaviour, name)
        rows["length"] = tiles * frame.cells_per_tile if length is None else length / frame.cell_size
    for name in "horizon", "share", "turn_rate":
        if hasattr(behaviour, name):
            rows["factor"] = getattr(behaviour, name)
    if kind < blend.WANDER:
        rows["x"], rows["y"], rows["target"], rows["target_id"] = aim(behaviour.target)
    if kind == blend.INTERPOSE:
        rows["other_x"], rows["other_y"], rows["other"], rows["other_id"] = aim(behaviour.other)
    elif kind == blend.OFFSET:
        offsets = checks.one_or_each(behaviour.offset, len(rows), "offset")
        rows["other_x"], rows["other_y"] = offsets.T / frame.cell_size
    elif kind == blend.PATH:
        rows["mode"] = get_args(PathMode).index(behaviour.mode)
