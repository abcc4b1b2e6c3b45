"""What every pass shares. As it hands out slots, it writes `body.alive` and `body.id`, and clears rows."""

from collections.abc import Callable
from operator import delitem, setitem

import numpy as np

from waymind.core.arrays import FloatGrid, Longs, bytes_of
from waymind.core.atomic import atomically
from waymind.core.stateful import Derived, Saved, Scratch, Stateful
from waymind.level.body import DEFAULT_BODY, Body
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.level import Level, grid_of
from waymind.level.walls import Walls
from waymind.motion.spatial_hash import SpatialHash, new_spatial_hash
from waymind.world.store.arena import Arena
from waymind.world.store.formations import Formation
from waymind.world.store.plan_options import PlanOptionsTable
from waymind.world.store.ranges import EdgeRow
from waymind.world.store.reports import Report
from waymind.world.store.routes import WaypointRow
from waymind.world.store.tables import Tables, empty_tables, with_slots
from waymind.world.store.teams import Teams

_BLANK_ROWS = [table[0] for table in with_slots(empty_tables(), 1)]


class State(Stateful):
    """A system keeps what is its alone."""

    level: Saved[Level]
    grid: Saved[Grid]
    frame: Saved[Frame]
    walls: Saved[Walls]
    threads: Saved[int]
    time: Saved[float]
    tables: Saved[Tables]
    waypoints: Saved[Arena[WaypointRow]]
    edges: Saved[Arena[EdgeRow]]
    doorways: Saved[FloatGrid]  # (n, 4): the corners of the cells of open doors that will shut
    formations: Saved[dict[int, Formation]]  # those under way, by key
    plan_options: Saved[PlanOptionsTable]
    teams: Saved[Teams]
    body_specs: Saved[list[Body]]  # by slot: what each was spawned with, or last given
    reports: Saved[list[Report]]  # not yet turned into events
    next_id: Saved[int]
    removals: Saved[int]
    _free_slots: Saved[list[int]]  # the next to be taken comes last
    # Whether a pass may have work, so that an idle one costs nothing. Anyone may raise a flag, and only its
    # pass lowers it. Each step raises `has_requests` anew for any request that is left.
    has_requests: Saved[bool]
    has_misplaced: Saved[bool]
    has_kinematic: Saved[bool]
    has_immovable: Saved[bool]
    has_firing_orders: Saved[bool]

    slot_of: Derived[dict[int, int]]  # by id, in order
    bins: Scratch[SpatialHash]  # filled anew in each step in which it could differ

    def __init__(self, level: Level, wraps: bool, threads: int) -> None:
        self.level = level
        self.grid = grid_of(level)
        self.frame = self.grid.frame
        self.walls = Walls(self.grid.states, wraps)
        self.threads = threads
        self.time = 0.0
        self.tables = empty_tables()
        self.waypoints = Arena(WaypointRow)
        self.edges = Arena(EdgeRow)
        self.doorways = np.zeros((0, 4))
        self.formations = {}
        self.plan_options = PlanOptionsTable(self.grid)
        self.teams = Teams()
        self.body_specs = []
        self.reports = []
        self.next_id = self.removals = 0
        self._free_slots = []
        self.has_requests = self.has_misplaced = self.has_kinematic = self.has_immovable = False
        self.has_firing_orders = False
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        bodies = self.tables.bodies
        slots = np.flatnonzero(bodies["alive"])
        self.slot_of = dict(sorted(zip(bodies["id"][slots].tolist(), slots.tolist(), strict=True)))
        self.bins = new_spatial_hash(len(bodies), self.grid.area_ids)

    def make_room(self, count: int, grow_others: Callable[[int], None]) -> Longs:
        """See that so many slots are free, and return those that `take_slots` must be given next.

        `grow_others` is first told any new number of slots, for the tables that a system keeps itself.
        """
        old = len(self.tables.bodies)
        if count > len(self._free_slots):
            tables = with_slots(self.tables, old + count - len(self._free_slots))
            new = len(tables.bodies)
            grow_others(new)
            self.teams.make_room(new)
            self.body_specs += [DEFAULT_BODY] * (new - len(self.body_specs))
            atomically(
                (setattr, self, "tables", tables),
                (setattr, self, "bins", new_spatial_hash(new, self.grid.area_ids)),
                (setitem, self._free_slots, slice(0), range(new - 1, old - 1, -1)),
            )
        return np.array(self._free_slots[len(self._free_slots) - count :][::-1], np.int64)

    def take_slots(self, slots: Longs, body: Body) -> None:
        """Give each a new id. All their other fields are zero."""
        bodies, ids = self.tables.bodies, np.arange(self.next_id, self.next_id + len(slots))
        for slot in slots.tolist():
            self.body_specs[slot] = body
        atomically(
            (setitem, bodies["alive"], slots, True),
            (setitem, bodies["id"], slots, ids),
            (self.slot_of.update, zip(ids.tolist(), slots.tolist(), strict=True)),
            (setattr, self, "next_id", self.next_id + len(slots)),
            (delitem, self._free_slots, slice(len(self._free_slots) - len(slots), None)),
        )

    def clear_rows(self, slots: Longs) -> None:
        """Leave them as `take_slots` did, with the ids that they have."""
        bodies = self.tables.bodies
        atomically(
            *((setitem, bytes_of(table), slots, 0) for table in self.tables),
            (setitem, bodies["alive"], slots, True),
            (setitem, bodies["id"], slots, bodies["id"][slots]),
        )

    def free_slot(self, slot: int) -> None:
        """Clear its rows for another agent to take, unless it is free already."""
        body = self.tables.bodies[slot]
        if body["alive"]:
            atomically(
                (delitem, self.slot_of, int(body["id"])),
                (setattr, self, "removals", self.removals + 1),
                (self._free_slots.append, slot),
                (setitem, self.body_specs, slot, DEFAULT_BODY),
                *(
                    (setitem, table, slot, blank)
                    for table, blank in zip(self.tables, _BLANK_ROWS, strict=True)
                ),
            )
