"""How each agent's order is going: its kind and status, its range, and the place that it has claimed."""

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Longs
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Shape
from waymind.motion.bodies import NOBODY
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Record
from waymind.saves.spans import FINITE, FLAG, Codes, Columns, require
from waymind.saves.writer import Writer
from waymind.tactics.cover import Cover
from waymind.world.cover_claims import Claim
from waymind.world.legs.outlines import outline_of, store_outline
from waymind.world.legs.system import passing_radii_of
from waymind.world.status import ARRIVED, IDLE, MOVING, STUCK, UNREACHABLE, WAITING
from waymind.world.store.legs import Leg, Part
from waymind.world.store.lives import DRIVE, GO, NOT_YIELDING, REST, RETURNING, STEER
from waymind.world.store.places import IN_RANGE, NO_PLACE, ON_POINT, OUTSIDE, STATION
from waymind.world.store.ranges import MOVED, NO_SPOT, SHORT

ORDERS = Codes(REST, DRIVE, STEER, GO)
STATUSES = Codes(IDLE, MOVING, WAITING, ARRIVED, UNREACHABLE, STUCK)
_PLACES = Codes(NO_PLACE, STATION, OUTSIDE, IN_RANGE, ON_POINT)
_RANGES = Codes(NO_SPOT, MOVED, SHORT)

# The columns that are a table's own fields.
_COPIED = {
    "goal_x": ("orders", "x"),
    "goal_y": ("orders", "y"),
    "offset_x": ("orders", "offset_x"),
    "offset_y": ("orders", "offset_y"),
    "facing": ("orders", "facing"),
    "has_set_out": ("orders", "has_set_out"),
    "has_kept_pace": ("orders", "has_kept_pace"),
    "range_x": ("ranges", "spot_x"),
    "range_y": ("ranges", "spot_y"),
    "through_walls": ("ranges", "through_walls"),
    "place_x": ("places", "x"),
    "place_y": ("places", "y"),
    "bound_x": ("routes", "to_x"),
    "bound_y": ("routes", "to_y"),
}
_CODED = {
    "order": ("lives", "order", ORDERS),
    "status": ("lives", "status", STATUSES),
    "place": ("places", "kind", _PLACES),
    "range": ("ranges", "spot_kind", _RANGES),
}
_FROM_LEGS = "within", "partial", "settles", "in_sight", "keeps_pace", "follows_field", "formation", "is_leg"


def write_orders(out: Writer) -> None:
    tables, slots = out.state.tables, out.slots
    columns = {name: getattr(tables, table)[field][slots] for name, (table, field) in _COPIED.items()}
    for name, (table, field, codes) in _CODED.items():
        columns[name] = codes.encode(getattr(tables, table)[field][slots])
    columns["makes_way"] = tables.lives["yielding"][slots] != NOT_YIELDING
    out.table("orders", columns | {"beside_cells": _are_beside_cells(out)})
    claims = out.sim._claims.by_slot.items()
    out.section(
        "cover",
        tuple(Record(agent=out.agent_at(s), cover=c.cover, has_crouched=c.has_crouched) for s, c in claims),
    )


def read_orders(part: Reader, queues: list[tuple[Part, ...]]) -> None:
    cast, extent = part.cast, part.cast.extent
    tables, slots = cast.state.tables, cast.slots
    spans = extent.anywhere("range_") | extent.anywhere("place_")
    spans |= extent.offset("goal_") | extent.offset("offset_") | extent.offset("bound_")
    spans |= dict.fromkeys(
        ["has_set_out", "has_kept_pace", "through_walls", "makes_way", "beside_cells"], FLAG
    )
    spans |= {name: codes.span for name, (*_, codes) in _CODED.items()}
    columns = part.agent_table("orders", spans | {"facing": FINITE.or_nan()})
    for name, (table, field) in _COPIED.items():
        getattr(tables, table)[field][slots] = columns[name]
    for name, (table, field, codes) in _CODED.items():
        getattr(tables, table)[field][slots] = codes.decode(columns[name])
    tables.lives["reported"] = tables.lives["status"]
    tables.lives["yielding"][slots] = np.where(columns["makes_way"], RETURNING, NOT_YIELDING)
    _put_on_legs(cast, queues, columns)
    for fields in part.records("cover"):
        cover = fields.of("cover", Cover)
        cast.state.frame.locate(cover.position, f"{fields.name}.cover.position")
        checks.flag(cover.must_crouch, f"{fields.name}.cover.must_crouch")
        cast.sim._claims.by_slot[cast.slot_of(fields)] = Claim(cover, fields.flag("has_crouched"))


def _are_beside_cells(out: Writer) -> np.ndarray:
    """Who is bound for the cells that an obstacle covers, and not for its shape."""
    ranges, keys = out.state.tables.ranges, dict[Leg, int]()
    beside = np.zeros(len(out.slots), np.bool_)
    for row in np.flatnonzero(ranges["is_obstacle"][out.slots]).tolist():
        for leg, _ in out.sim._legs.parts_of(out.state, out.slots[row])[:1]:
            if leg not in keys:
                keys[leg] = outline_of(out.state.frame, leg.goal, beside=True)[0].key
            beside[row] = ranges["key"][out.slots[row]] == keys[leg]
    return beside


def _put_on_legs(cast: Cast, queues: list[tuple[Part, ...]], columns: Columns) -> None:
    """Fill in what follows from each agent's first leg."""
    state, system, orders = cast.state, cast.sim._legs, cast.state.tables.orders
    on_leg, firsts = np.flatnonzero([len(queue) for queue in queues]), dict[Leg, list[int]]()
    require(ORDERS.decode(columns["order"][on_leg]) == GO, "only an order to go may have legs")
    for row, slot in zip(on_leg.tolist(), cast.slots[on_leg].tolist(), strict=True):
        (leg, its_row), *rest = queues[row]
        system._current[slot], system._rows[slot] = leg, its_row
        firsts.setdefault(leg, []).append(row)
        if rest:
            system._queued[slot], orders["passing_radii"][slot] = tuple(rest), passing_radii_of(leg)
    slots, legs = cast.slots[on_leg], [queues[row][0][0] for row in on_leg.tolist()]
    for name in _FROM_LEGS:
        orders[name][slots] = [getattr(leg.order, name) for leg in legs]
    orders["target_id"][slots] = target_ids = np.array([leg.target_id for leg in legs], np.int64)
    # One that has been removed is known by its id, which is not that of the slot: here, the tracker's own.
    orders["target"][slots] = np.where(target_ids == NOBODY, NOBODY, cast.slots_of(target_ids, "", slots))
    state.has_firing_orders = bool(orders["in_sight"].any())
    for leg, rows in firsts.items():
        if leg.options:
            its = cast.slots[rows]
            orders["options_id"][its] = state.plan_options.add_for_order(
                orders["options_id"][its], leg.options, orders["options_id"]
            )
        if isinstance(leg.goal, Shape | Obstacle) and not leg.formation:
            _outline(cast, leg, cast.slots[rows], columns["beside_cells"][rows])


def _outline(cast: Cast, leg: Leg, slots: Longs, beside: np.ndarray) -> None:
    ranges = cast.state.tables.ranges
    for is_beside in np.unique(beside).tolist():
        outline, its = store_outline(cast.state, leg.goal, is_beside)[0], slots[beside == is_beside]
        for name, value in outline._asdict().items():
            ranges["count" if name == "edges" else name][its] = value
