"""Lays out again the formations whose goal is an obstacle that has been moved."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from waymind.core.arrays import Longs, Points
from waymind.level.obstacles import Obstacle, footprint_of
from waymind.world.store.formations import Arrangement, Formation
from waymind.world.store.legs import Leg, Queues, center_of
from waymind.world.store.state import State

Arrange: TypeAlias = Callable[[State, Longs, Points, Leg, Arrangement], Leg]


def arranged_anew(state: State, queues: Queues, obstacle: Obstacle, arrange: Arrange) -> Queues:
    """The queues, with each formation at an obstacle laid out where that is now."""
    lists, bodies = {slot: list(parts) for slot, parts in queues.items()}, state.tables.bodies
    members: dict[Formation, list[tuple[int, int]]] = {}  # slots, and indices in their queues
    for slot, parts in queues.items():
        for index, (leg, _) in enumerate(parts):
            if leg.goal is obstacle and leg.formation:
                members.setdefault(leg.formation, []).append((slot, index))
    for formation, holders in members.items():
        arrangement, parts = formation.arrangement, tuple(queues[slot][index] for slot, index in holders)
        if not isinstance(arrangement.shape, str):
            arrangement = arrangement._replace(shape=tuple(arrangement.shape[row] for _, row in parts))
        slots = np.array([slot for slot, _ in holders], np.int64)
        starts = np.column_stack([bodies["x"][slots], bodies["y"][slots]])
        for row, (slot, index) in enumerate(holders):
            before, its_row = queues[slot][index - 1]
            if index and before.has_points:
                starts[row] = before.points[its_row % len(before.points)]
        leg = replace(parts[0][0], points=center_of(state.frame, footprint_of(obstacle))[0])
        leg = arrange(state, slots, starts, leg, arrangement)
        for row, (slot, index) in enumerate(holders):
            lists[slot][index] = leg, row
    return {slot: tuple(parts) for slot, parts in lists.items()}
