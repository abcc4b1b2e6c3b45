"""The exact fields of the tables that have a row for each agent or waypoint, and where those rows lie."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from waymind.core.arrays import Record, Table, dtype_of, new_table
from waymind.core.limits import MAX_AGENTS
from waymind.saves.exact.fields import Spans, exact_fields
from waymind.saves.lasting.agents import Slots
from waymind.saves.lasting.routes import waypoints_of
from waymind.saves.reader import Reader
from waymind.saves.records import Record as Fields
from waymind.saves.spans import Columns, Span, index_into, require
from waymind.saves.writer import Writer
from waymind.world.store.routes import WaypointRow
from waymind.world.store.state import State

_MOST_SLOTS = 2 * MAX_AGENTS
_MOST_WAYPOINTS = 2**26


def spans_for(table: Table[Any], state: State) -> Spans:
    fields: Mapping[type[Record], Spans] = exact_fields(state.frame, len(state.tables.bodies))
    return next(spans for row, spans in fields.items() if dtype_of(row) == table.dtype)


def exact_columns(table: Table[Any], state: State) -> Columns:
    return {name: table[name] for name in spans_for(table, state)}


def lay_over(table: Table[Any], columns: Mapping[str, Any], rows: Any = ...) -> None:
    for name, column in columns.items():
        table[name][rows] = column


def write_tables(out: Writer) -> None:
    state = out.state
    out.table("slots", {"slot": np.array([*out.slots, *state._free_slots], np.int32)})
    for name, table in state.tables._asdict().items():
        out.table(name, exact_columns(table.take(out.slots), state))
    out.table("waypoints", exact_columns(waypoints_of(out), state))
    # A pass that finds too little room left in the arena waits for the next step.
    out.section("waypoints", Fields(used=int(state.waypoints.used[0]), room=len(state.waypoints.rows)))


def read_slots(part: Reader, agents: int) -> Slots:
    count = part.rows("slots")
    slots = part.table("slots", {"slot": index_into(count)})["slot"]
    require(
        agents <= count <= _MOST_SLOTS and len(np.unique(slots)) == count, "each slot must be listed once"
    )
    return Slots(slots[:agents].copy(), slots[agents:])


def read_tables(part: Reader) -> None:
    cast = part.cast
    state, arena, fields = cast.state, cast.state.waypoints, part.section("waypoints")
    for name, table in state.tables._asdict().items():
        lay_over(table, part.agent_table(name, spans_for(table, state)), cast.slots)
    points = arena.rows[: arena.used[0]]
    lay_over(points, part.table("waypoints", spans_for(points, state), len(points)))
    room = fields.number("room", Span(int, len(points), _MOST_WAYPOINTS))
    arena.rows, arena.used[0] = (
        new_table(WaypointRow, room),
        fields.number("used", Span(int, len(points), room)),
    )
    arena.rows[: len(points)] = points


def check_clearances(state: State) -> None:
    """A body moves as far as its clearance with no look at the walls, so that must end on the level."""
    bodies, (rows, columns) = state.tables.bodies, state.frame.shape
    require(
        state.has_misplaced or not bodies["misplaced"][bodies["alive"]].any(), "the misplaced must be due"
    )
    movers = bodies[bodies["alive"] & ~(bodies["misplaced"] | bodies["kinematic"] | bodies["crossing"])]
    to_edge = np.minimum.reduce([movers["x"], movers["y"], columns - movers["x"], rows - movers["y"]])
    require(state.walls.wraps or (movers["clearance"] <= to_edge).all(), "a clearance must end on the level")
