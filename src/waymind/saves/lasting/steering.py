"""The behaviours of steered agents, with their paths, their flow fields and the game's functions."""

import numpy as np

from waymind.core.arrays import new_table
from waymind.core.errors import bad_input
from waymind.motion.bodies import NOBODY
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record
from waymind.saves.spans import (
    COUNT,
    FINITE,
    ID_OR_NONE,
    MAGNITUDE,
    MAGNITUDE_OR_INFINITY,
    Codes,
    Columns,
    Span,
    firsts_of,
    index_into,
    require,
    rows_of_runs,
)
from waymind.saves.values.encoding import At
from waymind.saves.values.routes import headings_in
from waymind.saves.writer import Writer
from waymind.world.behaviours import blend
from waymind.world.behaviours.blend import BehaviourRow, BehaviourRows, PointRow
from waymind.world.behaviours.drafting import Feed
from waymind.world.store.lives import STEER

_KINDS = Codes(
    *(blend.SEEK, blend.FLEE, blend.ARRIVE, blend.PURSUE, blend.OFFSET, blend.INTERPOSE, blend.FACE),
    *(blend.WANDER, blend.PATH, blend.WALLS, blend.GIVEN, blend.SEPARATION, blend.ALIGNMENT, blend.COHESION),
)
_MODES = Codes(blend.ONCE, blend.LOOP, blend.TO_AND_FRO)
_COPIED = {
    **dict.fromkeys(["priority", "choice"], Span(int, 0, 2**31 - 1)),
    **dict.fromkeys(["x", "y", "other_x", "other_y"], FINITE),
    **dict.fromkeys(["target_id", "other_id"], ID_OR_NONE),
    "weight": MAGNITUDE,
    "length": MAGNITUDE_OR_INFINITY,
    "factor": MAGNITUDE,
    "passed": COUNT,
}


def write_steering(out: Writer) -> None:
    system, orders = out.sim._behaviours, out.state.tables.orders
    counts = orders["count"][out.slots]
    rows = system._rows.rows.take(rows_of_runs(orders["first"][out.slots], counts))
    has_path, path = rows["count"] > 0, np.full(len(rows), -1)
    firsts, at, path[has_path] = np.unique(rows["first"][has_path], return_index=True, return_inverse=True)
    lengths = rows["count"][has_path][at]
    points = system._points.rows.take(rows_of_runs(firsts, lengths))
    coded = {"kind": _KINDS.encode(rows["kind"]), "mode": _MODES.encode(rows["mode"]), "path": path}
    out.table("blends", {"behaviours": counts})
    out.table("behaviours", coded | {name: rows[name] for name in _COPIED})
    out.table("paths", {"points": lengths})
    out.table("path_points", {"x": points["x"], "y": points["y"]})
    fed = (
        (feed, feed.slots[system._are_fed_by(out.state, feed.slots, key, feed)])
        for key, feed in system.feeds.items()
    )
    out.section("feeds", tuple(_feed_record(feed, out.ids_at(slots)) for feed, slots in fed if len(slots)))


def read_steering(part: Reader) -> None:
    cast = part.cast
    system, tables = cast.sim._behaviours, cast.state.tables
    counts = part.agent_table("blends", {"behaviours": COUNT})["behaviours"]
    require(
        (counts > 0) == (tables.lives["order"][cast.slots] == STEER), "just the steered must have behaviours"
    )
    lengths = part.table("paths", {"points": COUNT._replace(low=1)})["points"]
    path_points = part.runs("path_points", cast.extent.anywhere(), lengths)
    spans = {"kind": _KINDS.span, "mode": _MODES.span, "path": index_into(len(lengths), or_none=True)}
    rows = _rows_of(
        part.runs("behaviours", spans | _COPIED, counts), lengths, np.repeat(cast.slots, counts), cast
    )
    points = new_table(PointRow, int(lengths.sum()))
    points["x"], points["y"] = path_points.values()
    system._points.fill(points)
    system._rows.fill(rows)
    tables.orders["first"][cast.slots], tables.orders["count"][cast.slots] = firsts_of(counts), counts
    system.in_use = len(rows) > 0
    for system._last_key, fields in enumerate(part.records("feeds"), 1):
        feed = system.feeds[system._last_key] = _feed_in(fields, cast)
        system._rows.rows["feed"][tables.orders["first"][feed.slots] + feed.offset] = system._last_key


def _rows_of(columns: Columns, lengths: np.ndarray, owners: np.ndarray, cast: Cast) -> BehaviourRows:
    rows, path = new_table(BehaviourRow, len(owners)), columns["path"]
    for name in _COPIED:
        rows[name] = columns[name]
    rows["kind"], rows["mode"] = _KINDS.decode(columns["kind"]), _MODES.decode(columns["mode"])
    require((path >= 0) == (rows["kind"] == blend.PATH), "just those that follow a path must have one")
    require(
        (rows["length"] < np.inf) | (rows["kind"] == blend.FLEE), "only a flight may be from any distance"
    )
    require((rows["length"] > 0) | (rows["kind"] < blend.SEPARATION), "a flock must have a radius")
    rows["first"], rows["count"] = np.append(firsts_of(lengths), 0)[path], np.append(lengths, 0)[path]
    for name in "target", "other":  # one that has been removed is found to be so by its id
        ids = columns[f"{name}_id"]
        rows[name] = np.where(ids == NOBODY, NOBODY, cast.slots_of(ids, "", owners))
    return rows


def _feed_record(feed: Feed, ids: np.ndarray) -> Record:
    function = At(f"the steering function of agent {ids[0]}", feed.function)
    return Record(agents=ids, behaviour=feed.offset, function=function, headings=feed.headings)


def _feed_in(fields: Fields, cast: Cast) -> Feed:
    slots = cast.slots_of(fields.array("agents", COUNT, (None,)), f"{fields.name}.agents")
    fewest = int(cast.state.tables.orders["count"][slots].min(initial=2**31))
    offset = fields.number("behaviour", index_into(fewest))
    if fields["function"] is None:
        return Feed(slots, offset, headings=headings_in(fields, cast.level))
    if not callable(fields["function"]):
        raise bad_input(f"{fields.name}.function", "a function", fields["function"])
    return Feed(slots, offset, function=fields["function"])
