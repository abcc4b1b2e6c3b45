"""The steering pass: turns an order's behaviours into rows, and feeds in those that Python computes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from waymind.core import checks
from waymind.core.arrays import ByteGrid, Longs, Points, Table
from waymind.core.errors import bad_input
from waymind.core.threads import run_in_parts
from waymind.motion.bodies import NOBODY
from waymind.motion.spatial_hash import MOST_CANDIDATES
from waymind.paths.flow_field import headings_of, recipe_of
from waymind.paths.graph.lattice import DX, DY
from waymind.paths.search.backtrace import NO_WAY
from waymind.steering import behaviours as kinds
from waymind.steering.behaviours import Behaviour, PathMode, Steered, SteeringFunction
from waymind.world.behaviours import blend as desires
from waymind.world.behaviours.blend import BEHAVIOUR, Setting, steer
from waymind.world.store.arena import Arena
from waymind.world.store.state import State
from waymind.world.store.tables import STEER

_STEPS = np.zeros((256, 2))  # to the next cell, for each of a field's headings
_STEPS[:8] = np.column_stack([DX, DY])

_KINDS: dict[type, int] = {
    kinds.Seek: desires.SEEK,
    kinds.Flee: desires.FLEE,
    kinds.Evade: desires.FLEE,
    kinds.Arrive: desires.ARRIVE,
    kinds.Pursue: desires.PURSUE,
    kinds.OffsetPursuit: desires.OFFSET,
    kinds.Interpose: desires.INTERPOSE,
    kinds.Face: desires.FACE,
    kinds.Wander: desires.WANDER,
    kinds.FollowPath: desires.PATH,
    kinds.AvoidWalls: desires.WALLS,
    kinds.FollowFlow: desires.GIVEN,
    kinds.Custom: desires.GIVEN,
    kinds.Separation: desires.SEPARATION,
    kinds.Alignment: desires.ALIGNMENT,
    kinds.Cohesion: desires.COHESION,
}
# The field that fills a row's `length`, and its default in tiles.
_LENGTHS = {
    desires.FLEE: ("radius", math.inf),
    desires.ARRIVE: ("threshold", 0.0),
    desires.PATH: ("reach", 0.5),
    desires.WALLS: ("distance", 2.0),
    desires.SEPARATION: ("radius", 1.5),
    desires.ALIGNMENT: ("radius", 3.0),
    desires.COHESION: ("radius", 3.0),
}


@dataclass
class Source:
    """A behaviour that NumPy computes for all who were given it together."""

    slots: Longs
    offset: int  # of its row among an agent's
    function: SteeringFunction | None = None
    headings: ByteGrid | None = None


@dataclass
class Draft:
    """An order's rows, checked but not yet stored."""

    rows: Table  # [agent, behaviour]
    paths: dict[int, Points]  # by offset
    sources: list[Source]


def draft_of(state: State, slots: Longs, blend: Sequence[Behaviour]) -> Draft:
    entries: list[tuple[Behaviour, float, int, int]] = []
    for number, behaviour in enumerate(blend, 1):
        choices = behaviour.choices if isinstance(behaviour, kinds.Priority) else ((behaviour,),)
        scale = behaviour.weight if isinstance(behaviour, kinds.Priority) else 1.0
        for choice, members in enumerate(choices):
            entries += [(member, member.weight * scale, number, choice) for member in members]
    draft = Draft(np.zeros((len(slots), len(entries)), BEHAVIOUR), {}, [])
    for offset, (behaviour, weight, priority, choice) in enumerate(entries):
        rows = draft.rows[:, offset]
        rows["weight"], rows["priority"], rows["choice"] = weight, priority, choice
        _fill(rows, behaviour, state)
        if isinstance(behaviour, kinds.FollowPath):
            draft.paths[offset] = state.frame.many_to_cells(behaviour.points, "points")
        elif isinstance(behaviour, kinds.Custom):
            draft.sources.append(Source(slots, offset, function=behaviour.function))
        elif isinstance(behaviour, kinds.FollowFlow):
            if recipe_of(behaviour.field).grid.frame != state.frame:
                raise bad_input("field", "made on this world's level", behaviour.field)
            draft.sources.append(Source(slots, offset, headings=headings_of(behaviour.field)))
    return draft


def _fill(rows: Table, behaviour: Any, state: State) -> None:
    frame = state.frame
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
    if kind < desires.WANDER:
        rows["x"], rows["y"], rows["target"], rows["target_id"] = _aim(behaviour.target, len(rows), state)
    if kind == desires.INTERPOSE:
        rows["other_x"], rows["other_y"], rows["other"], rows["other_id"] = _aim(
            behaviour.other, len(rows), state
        )
    elif kind == desires.OFFSET:
        rows["other_x"], rows["other_y"] = (
            checks.one_or_each(behaviour.offset, len(rows), "offset").T / frame.cell_size
        )
    elif kind == desires.PATH:
        rows["mode"] = get_args(PathMode).index(behaviour.mode)


def _aim(target: Any, count: int, state: State) -> tuple[Any, Any, int, int]:
    if isinstance(target, tuple | np.ndarray):
        x, y = checks.one_or_each(state.frame.many_to_cells(target, "target"), count, "target").T
        return x, y, NOBODY, NOBODY
    return 0.0, 0.0, state.slot_of_agent(target, "target"), target.id


class Behaviours:
    def __init__(self, seed: int) -> None:
        self.in_use = False
        self._seed = seed
        self._rows = Arena(BEHAVIOUR)
        self._points = Arena(np.dtype((np.float64, 2)))
        self._sources: dict[int, Source] = {}
        self._last_source = 0

    def store(self, state: State, slots: Longs, draft: Draft) -> None:
        """Give agents their rows, once their old order has been cleared."""
        orders, rows, width = state.tables.orders, draft.rows, draft.rows.shape[1]
        # Rows that no step writes to, and that are the same for all, are stored once.
        if not (draft.paths or draft.sources) and (rows == rows[:1]).all():
            rows = rows[:1]
        self._rows.reserve(rows.size, orders)
        self._points.reserve(sum(map(len, draft.paths.values())), self._rows.rows)
        for offset, points in draft.paths.items():
            rows["first"][:, offset], rows["count"][:, offset] = self._points.append(points), len(points)
        for source in draft.sources:
            self._last_source = self._last_source % (2**31 - 1) + 1
            self._sources[self._last_source] = source
            rows["source"][:, source.offset] = self._last_source
        orders["first"][slots] = self._rows.append(rows.ravel()) + width * np.arange(len(rows))
        orders["count"][slots] = width
        self.in_use = True

    def call_functions(self, state: State, dt: float) -> None:
        """Ask users' functions. This comes first, so that an error in one leaves no half step."""
        bodies, frame = state.tables.bodies, state.frame
        for key, source in list(self._sources.items()):
            if source.function is not None and len(rows := self._rows_of(state, key, source)):
                steered = bodies[source.slots]
                positions = frame.many_to_world(np.column_stack([steered["x"], steered["y"]]))
                velocities = np.column_stack([steered["vx"], steered["vy"]]) * frame.cell_size
                speeds = steered["max_speed"] * frame.cell_size
                result = source.function(
                    Steered(steered["id"].copy(), positions, velocities, speeds, state.time, dt)
                )
                name = "a steering function's result"
                self._give(
                    rows, checks.one_or_each(checks.points(result, name), len(rows), name) / frame.cell_size
                )

    def run(self, state: State, dt: float) -> None:
        for key, source in list(self._sources.items()):
            if source.headings is not None:
                rows = self._rows_of(state, key, source)
                self._give(rows, _down_the_field(source.headings, state.tables.bodies[source.slots]))
        tables, behaviours = state.tables, self._rows.rows
        setting = Setting(state.bins, state.walls, self._points.rows, self._seed, state.time, dt)

        def work(_: int, start: int, stop: int) -> None:
            steer(tables, behaviours, setting, np.empty(MOST_CANDIDATES + 1, np.int32), start, stop)

        run_in_parts(work, len(tables.bodies), state.threads, desires.GRAIN)

    def _rows_of(self, state: State, key: int, source: Source) -> Longs:
        """Where a source's rows are. It forgets agents that have had other orders, and goes with the last."""
        orders = state.tables.orders
        slots = source.slots[
            (orders["kind"][source.slots] == STEER) & (orders["count"][source.slots] > source.offset)
        ]
        rows = orders["first"][slots] + source.offset
        current = self._rows.rows["source"][rows] == key
        source.slots = slots[current]
        if not current.any():
            del self._sources[key]
        return np.asarray(rows[current])

    def _give(self, rows: Longs, velocities: Points) -> None:
        self._rows.rows["x"][rows], self._rows.rows["y"][rows] = velocities.T


def _down_the_field(headings: ByteGrid, bodies: Table) -> Points:
    """Head for the middle of the next cell, and ease into that of a goal."""
    positions = np.column_stack([bodies["x"], bodies["y"]])
    cells = positions.astype(np.intp)
    heading = headings[cells[:, 1], cells[:, 0]]
    offsets = (cells + 0.5 + _STEPS[heading] - positions) * (heading != NO_WAY)[:, None]
    return np.asarray(offsets * (bodies["top_speed"] / np.hypot(*offsets.T).clip(0.5))[:, None])
