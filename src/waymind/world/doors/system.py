"""Opens each door that an agent has come to, once its time has passed, and shuts it when that is due."""

from typing import TypeAlias, cast

import numpy as np

from waymind.core.arrays import Ints, Longs, Table, as_table, joined, new_table, with_room
from waymind.core.atomic import atomically, see_through
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.vec2 import Vec2
from waymind.level.body import keys_of
from waymind.level.clearance import free_distance
from waymind.level.doors import Door, can_open
from waymind.level.doorways import doors_between, doorways_of
from waymind.level.level import obstacle_of
from waymind.level.obstacles import Obstacle, cells_of, is_held_open, swing_door
from waymind.level.rects import Patch
from waymind.level.shapes import Link, door_of
from waymind.motion.controls import heading_of
from waymind.motion.spatial_hash import MOST_CANDIDATES
from waymind.world.doors.approach import (
    CROSSING_AS_PLAYER,
    CROSSING_ON_ROUTE,
    WALKING_ON,
    Scene,
    SwingRow,
    due_among,
    stand_at_door,
    turn_away,
    watch_doors,
)
from waymind.world.store.crossings import Lane
from waymind.world.store.reports import DoorReport
from waymind.world.store.state import State

_REACH_TILES = 1.0  # from a player's body to a door
_TERMS = slice(5, None)  # of a `SwingRow`: its delay and its doorway

_Row: TypeAlias = tuple[float, ...]


class Doors(Stateful):
    _swings: Saved[Table[SwingRow]]
    _found: Scratch[Ints]
    _callers: Scratch[Longs]

    def __init__(self) -> None:
        self._swings = new_table(SwingRow, 0)
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._found, self._callers = np.zeros(MOST_CANDIDATES + 1, np.int32), np.zeros(0, np.int64)

    def may_name(self, agent_id: int) -> bool:
        """Whether a report that is yet to come may be of an agent."""
        return len(self._swings) > 0 and agent_id in self._swings["opener_id"]

    def tend(self, state: State) -> list[int]:
        """Swing the doors that are due, and start on those that agents have come to.

        Returns the slots of the players whose way across is now open.
        """
        callers = self._callers = with_room(self._callers, 2 * len(state.tables.bodies))
        scene = Scene(
            doorways_of(state.grid),
            state.waypoints.rows,
            self._swings,
            state.frame.cells_per_tile,
            self._found,
        )
        count, is_due = watch_doors(state.tables, state.bins, scene, state.time, callers)
        for slot, door in callers[:count].reshape(-1, 2).tolist() if count else ():
            if not self._start_opening(state, slot, door):
                turn_away(state.tables, slot, state.time)
                state.has_requests = True
        players = []
        for swing in due_among(self._swings, state.time) if is_due else ():
            if not swing["is_opening"]:
                self._shut(state, swing)
            elif self._open(state, swing) and swing["purpose"] == CROSSING_AS_PLAYER:
                players.append(state.slot_of[swing["opener_id"]])
        return players

    def open_ahead(self, state: State, slot: int) -> bool:
        """Start on a door that is within a player's reach. Returns whether there is one that it can open."""
        body = state.tables.bodies[slot]
        if not state.grid.has_doors or body["crossing"]:
            return False
        here, heading, radius = (
            Vec2(float(body["x"]), float(body["y"])),
            heading_of(body),
            float(body["radius"]),
        )
        reach = free_distance(state.grid.states, *here, *heading, _REACH_TILES * state.frame.cells_per_tile)
        doors = doors_between(state.grid, here + heading * min(radius, reach), here + heading * reach, radius)
        return any(self._start_opening(state, slot, door) for door in doors)

    def clear_route(self, state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> bool:
        """Whether no door is shut in the way of a crossing on a route. If one is, the agent waits for it."""
        doors = _doors_across(state, slot, crossed, lane)
        if doors and all(self._start_opening(state, slot, door, CROSSING_ON_ROUTE) for door in doors):
            stand_at_door(state.tables, slot)
        elif doors:
            turn_away(state.tables, slot, state.time)
            state.has_requests = True
        return not doors

    def clear_for_player(self, state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> bool:
        """The same for one that has asked to cross, and does so once the door is open."""
        doors = _doors_across(state, slot, crossed, lane)
        for door in doors:
            self._start_opening(state, slot, door, CROSSING_AS_PLAYER)
        return not doors

    def _start_opening(self, state: State, slot: int, door_id: int, purpose: int = WALKING_ON) -> bool:
        """Returns whether the agent can open it. Whoever has started first is the opener."""
        obstacle = cast(Obstacle, obstacle_of(state.level, door_id))
        door = _door_for(state, slot, obstacle)
        if door and not self._swings["is_opening"][self._swings["obstacle"] == door_id].any():
            opener_id, due_at = state.tables.bodies[slot]["id"], state.time + door.open_time
            row = door_id, opener_id, True, purpose, due_at, 0.0, *_doorway_of(state, obstacle)
            self._swings = self._replaced(door_id, [row])
        return door is not None

    def _open(self, state: State, swing: SwingRow) -> bool:
        """Not if the game has meanwhile opened it, locked it or removed it, or its opener."""
        door_id, opener_id = int(swing["obstacle"]), int(swing["opener_id"])
        obstacle, slot = obstacle_of(state.level, door_id), state.slot_of.get(opener_id)
        door = (
            _door_for(state, slot, obstacle) if obstacle and obstacle.enabled and slot is not None else None
        )
        if obstacle is None or door is None:
            self._swings = self._replaced(door_id, [])
            return False
        rows = [] if door.close_after is None else [_shutting(state, swing, obstacle, door.close_after)]
        self._swing(state, DoorReport(opener_id, obstacle, opens=True), rows)
        return True

    def _shut(self, state: State, swing: SwingRow) -> None:
        """Not if the game has meanwhile shut it or held it open. If it has moved or changed it, wait anew."""
        door_id, opener_id = int(swing["obstacle"]), int(swing["opener_id"])
        obstacle = obstacle_of(state.level, door_id)
        door = (
            door_of(obstacle.shape) if obstacle and not (obstacle.enabled or is_held_open(obstacle)) else None
        )
        if obstacle is None or door is None or door.close_after is None:
            self._swings = self._replaced(door_id, [])
        elif (row := _shutting(state, swing, obstacle, door.close_after))[_TERMS] != swing.item()[_TERMS]:
            self._swings = self._replaced(door_id, [row])
        else:
            self._swing(state, DoorReport(opener_id, obstacle, opens=False), [])

    def _swing(self, state: State, report: DoorReport, rows: list[_Row]) -> None:
        swings = self._replaced(report.obstacle.id, rows)

        def swing() -> None:
            swing_door(report.obstacle, opens=report.opens)
            if self._swings is not swings:
                atomically((setattr, self, "_swings", swings), (state.reports.append, report))

        see_through(swing)

    def _replaced(self, door_id: int, rows: list[_Row]) -> Table[SwingRow]:
        """A new table, with these rows in place of the door's."""
        found = (self._swings["obstacle"] == door_id).nonzero()[0]
        at = int(found[0]) if len(found) else len(self._swings)
        return joined(self._swings[:at], as_table(SwingRow, rows), self._swings[at + 1 :])


def _door_for(state: State, slot: int, obstacle: Obstacle) -> Door | None:
    """The obstacle's door, if an agent can open it."""
    door = door_of(obstacle.shape)
    return door if door and can_open(door, keys_of(state.body_specs[slot])) else None


def _shutting(state: State, swing: SwingRow, obstacle: Obstacle, delay: float) -> _Row:
    opener_id, purpose = swing["opener_id"], swing["purpose"]
    return obstacle.id, opener_id, False, purpose, state.time + delay, delay, *_doorway_of(state, obstacle)


def _doorway_of(state: State, obstacle: Obstacle) -> _Row:
    shape, patch, frame = obstacle.shape, cells_of(obstacle), state.frame
    if isinstance(shape, Link):
        return True, *frame.to_cells(shape.start, "start"), *frame.to_cells(shape.end, "end")
    return False, *cast(Patch, patch).rect


def _doors_across(state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> list[int]:
    """The ids of the shut doors that a crossing passes or ends in."""
    if not state.grid.has_doors:
        return []
    exit, radius = (lane.exit_x, lane.exit_y), float(state.tables.bodies[slot]["radius"])
    doors = doors_between(state.grid, exit if lane.is_link else (lane.start_x, lane.start_y), exit, radius)
    return (
        [crossed.id, *doors]
        if lane.is_link and crossed and crossed.enabled and door_of(crossed.shape)
        else doors
    )
