"""Starts each agent on its legs in turn, and keeps up with the obstacles that are their goals.

What is kept here for a slot counts only while the slot's order bears it out, so other orders need not say
that they have replaced it.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Floats, Longs, Points, with_room
from waymind.core.atomic import atomically, see_through
from waymind.core.jit import kernel, trusting
from waymind.core.stateful import Saved, Stateful
from waymind.level.level import obstacle_count, obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Shape
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.legs.moved_goals import Arrange, arranged_anew
from waymind.world.legs.outlines import store_outline
from waymind.world.navigation.goal_range import BESIDE_RADII
from waymind.world.navigation.orders import DRIFT_CELLS, give_order
from waymind.world.status import ARRIVED
from waymind.world.store.formations import Arrangement, Formation
from waymind.world.store.legs import Leg, Part, Queues
from waymind.world.store.lives import GO, REACHED, REST
from waymind.world.store.orders import PASSING_RADII, Order, set_passing
from waymind.world.store.places import OUTSIDE
from waymind.world.store.reports import LegReport
from waymind.world.store.state import State
from waymind.world.store.tables import Tables, rows_of

_PACKING_RADII = 1.1  # what each further root of their number adds to the ground that passers take up


class Legs(Stateful):
    watched: Saved[dict[int, tuple[Obstacle, object]]]  # by id: a goal, and its shape then
    _current: Saved[NDArray[np.object_]]  # by slot
    _rows: Saved[Longs]
    _queued: Saved[Queues]
    _level_seen: Saved[tuple[int, int, int] | None]

    def __init__(self) -> None:
        self.watched, self._queued, self._level_seen = {}, {}, None
        self._current, self._rows = np.zeros(0, object), np.zeros(0, np.int64)

    def make_room(self, slots: int) -> None:
        self._current, self._rows = with_room(self._current, slots), with_room(self._rows, slots)

    def on_remove(self, state: State, slot: int) -> None:
        self._queued.pop(slot, None)
        self._current[slot] = 0

    def goals_of(self, state: State, slot: int) -> list[Any]:
        """Those that are left, as they were given."""
        is_done = state.tables.lives[slot]["status"] == ARRIVED
        parts = () if is_done else self.parts_of(state, slot)
        return [leg.goal_of(row) for leg, row in parts if not _is_gone(state, leg)]

    def starts_of(self, state: State, slots: Longs, queue: bool) -> Points:
        """Where agents will start a new leg: where they are, or where their queues end, if that is known."""
        bodies = state.tables.bodies
        starts = np.column_stack([bodies["x"][slots], bodies["y"][slots]])
        for index, slot in enumerate(slots.tolist() if queue else ()):
            if (part := self._last_part(state, slot)) and part[0].has_points:
                starts[index] = part[0].points[part[1] % len(part[0].points)]
        return starts

    def _last_part(self, state: State, slot: int) -> Part | None:
        return next((part for part in self.parts_of(state, slot)[::-1] if not _is_gone(state, part[0])), None)

    def repeat_formation(
        self, state: State, slots: Longs, leg: Leg, arrangement: Arrangement, queue: bool
    ) -> bool:
        """Whether a formation's order is the one that just these agents have. If so, it is given again."""
        last = self._last_part(state, int(slots[0]))
        if not (last and last[0].formation and last[0].formation.arrangement == arrangement):
            return False
        old, formation = last[0], last[0].formation
        if not _are_one_goal(old.goal_of(0), leg.goal_of(0)):
            if queue or not _has_drifted(old, leg, formation):
                return False
            old = replace(
                old, goal=leg.goal, points=old.points + (leg.goal - old.goal) / state.frame.cell_size
            )
        if queue:
            return all((part := self._last_part(state, slot)) and part[0] is old for slot in slots.tolist())
        has_it = (state.tables.orders["formation"] == formation.key) & (state.tables.lives["order"] == GO)
        if (
            old.order[:_OPTIONS] != leg.order[:_OPTIONS]
            or not has_it[slots].all()
            or has_it.sum() != len(slots)
        ):
            return False
        if not leg.order.follows_field:  # whose members keep only its costs
            old = replace(old, options=leg.options)
        see_through(partial(self.start, state, slots, self._rows[slots], old))
        return True

    def start(
        self, state: State, slots: Longs, rows: Longs, leg: Leg, *, afresh: bool = False, passes: bool = False
    ) -> None:
        """Give a leg's order to agents, who are at some rows of it."""
        order, points = leg.order, leg.points if len(leg.points) == 1 else leg.points[rows]
        if afresh or passes:
            order = order._replace(afresh=afresh, passing_radii=passing_radii_of(leg) if passes else 0.0)
        if isinstance(leg.goal, Shape | Obstacle) and not leg.formation:
            beside = order.within <= BESIDE_RADII * state.tables.bodies["radius"][slots].max(initial=0)
            outline, points = store_outline(state, leg.goal, beside)
            order = order._replace(outline=outline)
        self._watch(leg)
        if leg.formation:
            state.formations[leg.formation.key] = leg.formation
        give_order(state, slots, order, points, leg.options)
        self._current[slots], self._rows[slots] = leg, rows

    def append(self, state: State, slots: Longs, leg: Leg) -> None:
        """Add a leg to each queue that does not end on its goal. One with nothing left to do starts on it."""
        free, queues, radii = [], {}, []
        for row, slot in enumerate(slots.tolist()):
            parts, last = self.parts_of(state, slot), self._last_part(state, slot)
            if slot in queues or (last and _are_one_goal(last[0].goal_of(last[1]), leg.goal_of(row))):
                continue
            if not last or state.tables.lives[slot]["status"] == ARRIVED:
                free.append(row)
            else:
                queues[slot] = (*parts[1:], (leg, row))
                radii.append(passing_radii_of(parts[0][0]))

        def add() -> None:
            self._watch(leg)
            if queues:
                state.has_requests = True
                self._queued.update(queues)
                _go_on_after(state.tables, np.array(list(queues), np.int64), np.array(radii), state.time)
            if free:
                self.start(state, slots[free], np.array(free, np.int64), leg, afresh=True)

        see_through(add)

    def advance(self, state: State) -> None:
        """Start all who are done with a leg on the next whose goal is still there."""
        for slot in state.tables.lives["leg"].nonzero()[0].tolist():
            (leg, row), *rest = self.parts_of(state, slot)
            left, reports = tuple(part for part in rest if not _is_gone(state, part[0])), []
            if state.tables.lives[slot]["leg"] == REACHED and not _is_gone(state, leg):
                if left:
                    reports.append(LegReport(int(state.tables.bodies[slot]["id"]), leg.goal_of(row)))
                else:  # all after it are gone, so it is the last, and one to stop at
                    left = ((leg, row),)
            see_through(partial(self._turn_to, state, slot, left, reports))

    def watch_obstacles(self, state: State, arrange: Arrange) -> None:
        """Follow those that have been moved, and give up those that have been removed."""
        seen = level_seen_by(state)
        if seen == self._level_seen:
            return
        for obstacle, shape in list(self.watched.values()):
            is_removed = obstacle_of(state.level, obstacle.id) is None
            if not is_removed and obstacle.shape is shape:
                continue
            going = np.flatnonzero(state.tables.lives["order"] == GO).tolist()
            queues = {slot: self.parts_of(state, slot) for slot in going}
            queues = {s: parts for s, parts in queues.items() if any(p[0].goal is obstacle for p in parts)}
            if is_removed:
                bound = [slot for slot, parts in queues.items() if parts[0][0].goal is obstacle]
                _lose_goals(state.tables, np.array(bound, np.int64))
            if is_removed or not queues:
                del self.watched[obstacle.id]
            else:
                queues = arranged_anew(state, queues, obstacle, arrange)
                see_through(partial(self._follow, state, obstacle, queues))
        self._level_seen = seen

    def _watch(self, leg: Leg) -> None:
        if isinstance(leg.goal, Obstacle):
            self.watched.setdefault(leg.goal.id, (leg.goal, leg.goal.shape))

    def _follow(self, state: State, obstacle: Obstacle, queues: Queues) -> None:
        for slot, parts in queues.items():
            if parts[0][0].goal is obstacle:
                self._turn_to(state, slot, parts, [])
            self._queued[slot] = parts[1:]
        self.watched[obstacle.id] = obstacle, obstacle.shape

    def _turn_to(self, state: State, slot: int, parts: tuple[Part, ...], reports: list[LegReport]) -> None:
        """It may be repeated from any point."""
        slots = np.array([slot], np.int64)
        if parts:
            self.start(state, slots, np.array([parts[0][1]]), parts[0][0], afresh=True, passes=len(parts) > 1)
        else:
            give_order(state, slots, Order(REST))
        self._queued[slot] = parts[1:]
        atomically((state.reports.extend, reports), (reports.clear,))

    def parts_of(self, state: State, slot: int) -> tuple[Part, ...]:
        """The leg that it is on, and those after it."""
        order, leg = state.tables.orders[slot], self._current[slot]
        if state.tables.lives[slot]["order"] != GO or order["search"]:
            return ()
        if not order["is_leg"]:  # a place of cover
            points = np.array([[order["x"], order["y"]]])
            leg = Leg(state.frame.many_to_world(points), Order(GO), points)
        return (leg, int(self._rows[slot])), *(self._queued[slot] if order["passing_radii"] else ())


_OPTIONS = Order._fields.index("follows_field")  # those before it are the game's to choose


def level_seen_by(state: State) -> tuple[int, int, int]:
    """What changes whenever an obstacle is moved or removed."""
    return state.grid.version, state.grid.moves, obstacle_count(state.level)


def passing_radii_of(leg: Leg) -> float:
    return PASSING_RADII + _PACKING_RADII * (math.sqrt(leg.sharers) - 1.0)


def _has_drifted(old: Leg, leg: Leg, formation: Formation) -> bool:
    """Whether a point is still so near to where a formation was laid out that its slots may just shift."""
    are_points = isinstance(old.goal, np.ndarray) and isinstance(leg.goal, np.ndarray)
    return are_points and math.dist(leg.points[0], formation.goal) <= DRIFT_CELLS


def _are_one_goal(goal: Any, other: Any) -> bool:
    return type(goal) is type(other) and bool(goal == other)


def _is_gone(state: State, leg: Leg) -> bool:
    if isinstance(leg.goal, Obstacle):
        return obstacle_of(state.level, leg.goal.id) is None
    return leg.target_id != NOBODY and leg.target_id not in state.slot_of


@kernel
@trusting
def _go_on_after(tables: Tables, slots: Longs, radii: Floats, now: float) -> None:
    """Make each one's goal one to pass, and no longer one to stop at."""
    for index in range(len(slots)):
        agent = rows_of(tables, slots[index])
        set_passing(agent.order, radii[index])
        if agent.place.kind >= OUTSIDE:
            lifecycle.lose_place(agent, now)


@kernel
@trusting
def _lose_goals(tables: Tables, slots: Longs) -> None:
    for index in range(len(slots)):
        lifecycle.lose_goal(rows_of(tables, slots[index]))
