"""The route that each agent has yet to walk, and the crossings that are under way."""

from waymind.core.arrays import new_table
from waymind.level.obstacles import Obstacle
from waymind.level.traversals import Traversal
from waymind.paths.records import NO_TRAVERSAL
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record
from waymind.saves.spans import (
    COUNT,
    FINITE,
    FLAG,
    ID_OR_NONE,
    MAGNITUDE,
    MAGNITUDE_OR_INFINITY,
    SHARE,
    Span,
    firsts_of,
    index_into,
    require,
    rows_of_runs,
)
from waymind.saves.writer import Writer
from waymind.world.crossing.phases import ActiveCrossing
from waymind.world.crossing.queue import capacity_of
from waymind.world.store.lives import NO_TURN, TAKING
from waymind.world.store.routes import WaypointRow, Waypoints

_OF_A_CROSSING = {
    "is_link": FLAG,
    "is_instant": FLAG,
    "obstacle": ID_OR_NONE,
    "height": MAGNITUDE_OR_INFINITY,
    "run_up": MAGNITUDE,
}
# How the body moves in the phase that it is in. They are its row's own fields.
_MOTION = {
    **dict.fromkeys(["share", "start_share", "end_share"], Span(float, 0, 1 + 1e-9)),
    **dict.fromkeys(["start_elevation", "end_elevation", "arc", "seconds", "elapsed_seconds"], MAGNITUDE),
    **dict.fromkeys(["aside_x", "aside_y"], FINITE),
    "ease": SHARE._replace(high=1 + 1e-9),
    "waits": FLAG,
}


def waypoints_of(out: Writer) -> Waypoints:
    """Of all routes, one after another."""
    routes = out.state.tables.routes
    return out.state.waypoints.rows.take(rows_of_runs(routes["first"][out.slots], routes["count"][out.slots]))


def write_routes(out: Writer) -> None:
    points = waypoints_of(out)
    columns = {name: points[name] for name in ("x", "y", "traversal", *_OF_A_CROSSING)}
    for name in _OF_A_CROSSING:  # the others hold whatever the row held last
        columns[name][points["traversal"] == NO_TRAVERSAL] = 0
    out.table("routes", {"points": out.state.tables.routes["count"][out.slots]})
    out.table("route_points", columns)
    out.section(
        "crossings", tuple(_crossing_record(out, *each) for each in out.sim._crossings.active.items())
    )


def read_routes(part: Reader) -> None:
    cast = part.cast
    state, counts = cast.state, part.agent_table("routes", {"points": COUNT})["points"]
    traversals = index_into(len(state.grid.stacks.traversals.known), or_none=True)
    columns = part.runs(
        "route_points", cast.extent.on_level() | {"traversal": traversals} | _OF_A_CROSSING, counts
    )
    is_walked = columns["traversal"] == NO_TRAVERSAL
    require(is_walked[counts.cumsum()[counts > 0] - 1], "a route must not end at the start of a crossing")
    require(~(is_walked & (columns["is_link"] | columns["is_instant"])), "a link must have a traversal")
    points = new_table(WaypointRow, len(is_walked))
    for name, column in columns.items():
        points[name] = column
    state.waypoints.fill(points)
    state.tables.routes["first"][cast.slots], state.tables.routes["count"][cast.slots] = (
        firsts_of(counts),
        counts,
    )
    for fields in part.records("crossings"):
        _read_crossing(fields, cast)


def _crossing_record(out: Writer, slot: int, active: ActiveCrossing) -> Record:
    tables = out.state.tables
    return Record(
        {name: tables.crossings[slot][name].item() for name in _MOTION},
        agent=out.agent_at(slot),
        traversal=active.traversal,
        phase=active.phase_index,
        obstacle=active.obstacle,
        obstacle_id=active.obstacle_id,
        height=active.height,
        is_link=active.is_link,
        is_instant=active.is_instant,
        is_on_route=bool(tables.lives[slot]["turn"] == TAKING),
        elevation=float(tables.bodies[slot]["elevation"]),
        **{name: tuple(map(float, getattr(active, name))) for name in ("start", "entry", "exit")},
    )


def _read_crossing(fields: Fields, cast: Cast) -> None:
    slot, traversal, tables = cast.slot_of(fields), fields.of("traversal", Traversal), cast.state.tables
    start, entry, exit = (
        fields.point(name, cast.extent.x, cast.extent.y) for name in ("start", "entry", "exit")
    )
    active = cast.sim._crossings.active[slot] = ActiveCrossing(
        traversal,
        fields.number("obstacle_id", ID_OR_NONE),
        fields.optional("obstacle", Obstacle),
        fields.number("height", MAGNITUDE),
        fields.flag("is_link"),
        fields.flag("is_instant"),
        start,
        entry,
        exit,
        fields.number("phase", index_into(len(traversal.phases))),
    )
    body, row = tables.bodies[slot], tables.crossings[slot]
    values = active.lane._asdict() | {name: fields.number(name, span) for name, span in _MOTION.items()}
    for name, value in (values | {"capacity": capacity_of(traversal), "is_solid": body["solid"]}).items():
        row[name] = value
    body["crossing"], body["ducking"] = True, active.phase.crouching
    body["elevation"] = fields.number("elevation", FINITE)
    tables.lives[slot]["turn"] = TAKING if fields.flag("is_on_route") else NO_TURN
