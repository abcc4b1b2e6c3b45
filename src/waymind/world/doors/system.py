"""Opens each door that an agent has come to, once its time has passed, and shuts it when that is due."""

from typing import Any, NamedTuple, cast

import numpy as np

from waymind.core.arrays import Ints, Longs, new_table, with_room
from waymind.core.atomic import atomically, see_through
from waymind.core.planar import Pair
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.vec2 import Vec2
from waymind.level.body import keys_of
from waymind.level.clearance import free_distance
from waymind.level.doors import Door, can_open
from waymind.level.doorways import doors_between, doorways_of
from waymind.level.level import obstacle_of
from waymind.level.obstacles import Obstacle, is_held_open, swing_door
from waymind.level.shapes import door_of
from waymind.motion.controls import heading_of
from waymind.motion.spatial_hash import new_found
from waymind.world.doors.approach import Scene, stand_at_door, turn_away, watch_doors
from waymind.world.doors.swings import (
    Opener,
    SwingRow,
    Swings,
    doors_due,
    doorways_in,
    opening_rows,
    shutting_rows,
    with_rows,
)
from waymind.world.store.crossings import Lane
from waymind.world.store.lives import GO
from waymind.world.store.reports import DoorReport
from waymind.world.store.state import State

_REACH_TILES = 1.0  # from a player's body to a door
_LEAVING_TILES = 2.0  # from where it began, at which an opener has given up


class Opening(NamedTuple):
    opener: Opener
    place: Vec2  # where the opener began


class OpenDoor(NamedTuple):
    opener: Opener
    shape: object  # as it was when its shutting was last set


class Crosser(NamedTuple):
    """A player who has asked to cross, and waits for a door."""

    door: int
    intent: Pair | bool  # as it was then: another calls the crossing off


class Doors(Stateful):
    _swings: Saved[Swings]
    _doors: Saved[dict[int, Opening | OpenDoor]]  # by id: those that agents are opening, or have left open
    _crossers: Saved[dict[int, Crosser]]  # by agent's id
    _moves_seen: Saved[int]  # of the level's obstacles
    _found: Scratch[Ints]
    _callers: Scratch[Longs]

    def __init__(self) -> None:
        self._swings, self._doors, self._crossers, self._moves_seen = new_table(SwingRow, 0), {}, {}, 0
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._found, self._callers = new_found(), np.zeros(0, np.int64)

    def may_name(self, agent_id: int) -> bool:
        """Whether a report that is yet to come may be of an agent."""
        return any(door.opener.agent_id == agent_id for door in self._doors.values())

    def call_off(self, state: State, ids: set[int]) -> None:
        """Leave shut the doors that some agents are opening, and drop their waits to cross."""
        self._crossers = {agent_id: wait for agent_id, wait in self._crossers.items() if agent_id not in ids}
        for door_id, known in list(self._doors.items()):
            if isinstance(known, Opening) and known.opener.agent_id in ids:
                atomically(*self._writes(state, door_id, None, []))

    def tend(self, state: State) -> list[int]:
        """Swing the doors that are due, and start on those that agents have come to.

        Returns the slots of the players whose wait for a door is over.
        """
        if self._moves_seen != state.grid.moves:
            self._follow_changes(state)
        callers = self._callers = with_room(self._callers, 2 * len(state.tables.bodies))
        tile = state.frame.cells_per_tile
        scene = Scene(doorways_of(state.grid), state.waypoints.rows, self._swings, tile, self._found)
        count, is_any_due = watch_doors(state.tables, state.bins, scene, state.time, callers)
        for slot, door in callers[:count].reshape(-1, 2).tolist() if count else ():
            if not self._start_opening(state, slot, door):
                _turn_away(state, slot)
        for door in doors_due(self._swings, state.time) if is_any_due else ():
            self._swing(state, door)
        return self._take_crossers(state) if self._crossers else []

    def open_ahead(self, state: State, slot: int) -> bool:
        """Start on the doors within a player's reach. Returns whether there is one that it can open."""
        body = state.tables.bodies[slot]
        if not state.grid.has_doors or body["crossing"]:
            return False
        here, heading, radius = _place_of(state, slot), heading_of(body), float(body["radius"])
        reach = free_distance(state.grid.states, *here, *heading, _REACH_TILES * state.frame.cells_per_tile)
        doors = doors_between(state.grid, here + heading * min(radius, reach), here + heading * reach, radius)
        return sum(self._start_opening(state, slot, door) for door in doors) > 0

    def clear_route(self, state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> bool:
        """Whether no door is shut in the way of a crossing on a route. If one is, the agent waits for it."""
        doors = _doors_across(state, slot, crossed, lane)
        if doors and all(self._start_opening(state, slot, door, is_for_crossing=True) for door in doors):
            stand_at_door(state.tables, slot)
        elif doors:
            _turn_away(state, slot)
        return not doors

    def clear_for_player(self, state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> bool:
        """The same for one that has asked to cross, and does so once the door is open."""
        doors = _doors_across(state, slot, crossed, lane)
        for door in doors:
            if self._start_opening(state, slot, door, is_for_crossing=True):
                self._crossers[int(state.tables.bodies[slot]["id"])] = Crosser(door, _intent_of(state, slot))
        return not doors

    def _start_opening(self, state: State, slot: int, door_id: int, *, is_for_crossing: bool = False) -> bool:
        """Returns whether the agent can open it. Whoever has started first is the opener."""
        obstacle = cast(Obstacle, obstacle_of(state.level, door_id))
        door = _door_for(state, slot, obstacle)
        if door and not isinstance(self._doors.get(door_id), Opening):
            opener = Opener(int(state.tables.bodies[slot]["id"]), is_for_crossing)
            rows = opening_rows(obstacle, opener, state.time + door.open_time)
            atomically(*self._writes(state, door_id, Opening(opener, _place_of(state, slot)), rows))
        return door is not None

    def _swing(self, state: State, door_id: int) -> None:
        """Open or shut a door that is due, unless the game or the opener has meanwhile ruled that out."""
        obstacle, known = obstacle_of(state.level, door_id), self._doors[door_id]
        opens = isinstance(known, Opening)
        if obstacle is None or not _may_swing(state, obstacle, known):
            atomically(*self._writes(state, door_id, None, []))
            return
        writes = (
            self._left_open(state, obstacle, known.opener)
            if opens
            else self._writes(state, door_id, None, [])
        )
        report = DoorReport(known.opener.agent_id, obstacle, opens)

        def swing() -> None:
            swing_door(obstacle, opens=opens)
            if self._doors.get(door_id) is known:
                atomically(*writes, (state.reports.append, report))

        see_through(swing)

    def _follow_changes(self, state: State) -> None:
        """Set anew the shutting of each open door that the game has moved or changed."""
        for door_id, known in list(self._doors.items()):
            obstacle = obstacle_of(state.level, door_id)
            if obstacle is None:
                atomically(*self._writes(state, door_id, None, []))
            elif isinstance(known, OpenDoor) and obstacle.shape is not known.shape:
                atomically(*self._left_open(state, obstacle, known.opener))
        self._moves_seen = state.grid.moves

    def _take_crossers(self, state: State) -> list[int]:
        slots = []
        for agent_id, (door, intent) in list(self._crossers.items()):
            if not isinstance(self._doors.get(door), Opening):
                del self._crossers[agent_id]
                slot = state.slot_of.get(agent_id)
                if slot is not None and _intent_of(state, slot) == intent:
                    slots.append(slot)
        return slots

    def _left_open(self, state: State, obstacle: Obstacle, opener: Opener) -> list[tuple[Any, ...]]:
        delay = cast(Door, door_of(obstacle.shape)).close_after
        rows = [] if delay is None else shutting_rows(obstacle, opener, state.frame, state.time, delay)
        return self._writes(state, obstacle.id, OpenDoor(opener, obstacle.shape), rows)

    def _writes(
        self, state: State, door_id: int, known: Opening | OpenDoor | None, rows: list[Any]
    ) -> list[tuple[Any, ...]]:
        """The calls that replace all that is kept of a door, to be made atomically."""
        swings = with_rows(self._swings, door_id, rows)
        return [
            (self._doors.pop, door_id, None) if known is None else (self._doors.update, {door_id: known}),
            (setattr, self, "_swings", swings),
            (setattr, state, "doorways", doorways_in(swings)),
        ]


def _may_swing(state: State, obstacle: Obstacle, known: Opening | OpenDoor) -> bool:
    if isinstance(known, OpenDoor):
        return not (obstacle.enabled or is_held_open(obstacle))
    slot = state.slot_of.get(known.opener.agent_id)
    if slot is None or not (obstacle.enabled and _door_for(state, slot, obstacle)):
        return False
    return _place_of(state, slot).distance_to(known.place) <= _LEAVING_TILES * state.frame.cells_per_tile


def _door_for(state: State, slot: int, obstacle: Obstacle) -> Door | None:
    """The obstacle's door, if an agent can open it."""
    door = door_of(obstacle.shape)
    return door if door and can_open(door, keys_of(state.body_specs[slot])) else None


def _doors_across(state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> list[int]:
    """The ids of the shut doors that a crossing passes or ends in."""
    if not state.grid.has_doors:
        return []
    exit, radius = (lane.exit_x, lane.exit_y), float(state.tables.bodies[slot]["radius"])
    doors = doors_between(state.grid, exit if lane.is_link else (lane.start_x, lane.start_y), exit, radius)
    if lane.is_link and crossed and crossed.enabled and door_of(crossed.shape):
        doors.append(crossed.id)
    return doors


def _turn_away(state: State, slot: int) -> None:
    state.has_requests = True
    turn_away(state.tables, slot, state.time)


def _place_of(state: State, slot: int) -> Vec2:
    body = state.tables.bodies[slot]
    return Vec2(float(body["x"]), float(body["y"]))


def _intent_of(state: State, slot: int) -> Pair | bool:
    """Where it is bound, and whether it holds. To be driven or stopped is no change of mind."""
    order, is_bound = state.tables.orders[slot], state.tables.lives[slot]["order"] == GO
    return (order["x"], order["y"]) if is_bound else bool(state.tables.bodies[slot]["holds"])
