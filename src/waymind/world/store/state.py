"""All that a world is made of. It holds no array views, pools or locks, so that it can be pickled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core.arrays import Longs
from waymind.core.errors import RemovedError, bad_input
from waymind.level.level import Level, grid_of
from waymind.level.walls import Walls
from waymind.motion.spatial_hash import empty_bins
from waymind.world.store.arena import Arena
from waymind.world.store.plan_options import Ways
from waymind.world.store.tables import WAYPOINT, empty_tables, grown
from waymind.world.store.teams import Teams

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent
    from waymind.world.handles.events import Event


class State:
    """The tables, and what every pass shares. A pass keeps what is its alone."""

    def __init__(self, level: Level, wraps: bool, threads: int) -> None:
        self.level = level
        self.grid = grid_of(level)
        self.frame = self.grid.frame
        self.walls = Walls(self.grid.states, wraps)
        self.threads = threads
        self.time = 0.0
        self.tables = empty_tables()
        self.bins = empty_bins(0)
        self.waypoints = Arena(WAYPOINT)
        self.ways = Ways(self.grid)
        self.teams = Teams()
        self.handles: dict[int, Agent] = {}  # by slot
        self.slot_of: dict[int, int] = {}  # by id, in order
        self.next_id = 0
        self.removals = 0
        self.events: list[Event] = []  # not yet reported
        # Whether a pass may have work, so that an idle one costs nothing.
        self.has_requests = False
        self.has_misplaced = False
        self.has_kinematic = False
        self.has_immovable = False
        self._free_slots: list[int] = []

    def slot_of_agent(self, agent: Any, name: str) -> int:
        """The slot of a user's handle, which must be of a living agent of this world."""
        if getattr(agent, "_state", None) is not self or not hasattr(agent, "id"):
            raise bad_input(name, "an agent of this world", agent)
        if agent.id not in self.slot_of:
            raise RemovedError(f"agent {agent.id} has been removed from the world")
        return int(self.slot_of[agent.id])

    def take_slots(self, count: int) -> Longs:
        """Free slots, lowest first, with every field zero."""
        old = len(self.tables.bodies)
        if count > len(self._free_slots):
            self.tables = grown(self.tables, old + count - len(self._free_slots))
            self.bins = empty_bins(len(self.tables.bodies))
            self.teams.make_room(len(self.tables.bodies))
            self._free_slots[:0] = range(len(self.tables.bodies) - 1, old - 1, -1)
        kept = len(self._free_slots) - count
        slots = np.array(self._free_slots[kept:][::-1], np.int64)
        del self._free_slots[kept:]
        return slots

    def free_slot(self, slot: int) -> None:
        del self.slot_of[self.handles.pop(slot).id]
        self.removals += 1
        for table in self.tables:
            table[slot] = np.zeros((), table.dtype)
        self._free_slots.append(slot)
