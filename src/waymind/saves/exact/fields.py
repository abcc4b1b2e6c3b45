"""What each field of each table is to a save, and what those in the exact part may hold."""

import math
from typing import TypeAlias

import numpy as np

from waymind.core.arrays import Record
from waymind.level.frame import Frame
from waymind.motion.bodies import UNAVOIDING, BodyRow
from waymind.saves.spans import (
    ANY_NUMBER,
    COUNT,
    EXTENDED,
    FINITE,
    FLAG,
    INTEGER,
    MAGNITUDE,
    MAGNITUDE_OR_INFINITY,
    SHARE,
    Span,
    extent_of,
    index_into,
)
from waymind.world.behaviours.blend import BehaviourRow, PointRow
from waymind.world.doors.swings import SwingRow
from waymind.world.perception.contacts import ContactRow, RunRow
from waymind.world.perception.sensors import SensorRow
from waymind.world.searches.searchers import DONE, SearcherRow
from waymind.world.status import STUCK
from waymind.world.store.crossings import CrossingRow
from waymind.world.store.detours import DetourRow
from waymind.world.store.formations import ALL_FILES, OFF_CORRIDOR, GuideRow, MemberRow, SectionRow
from waymind.world.store.lives import ADMITTED, RETURNING, SKIPPED, TAKING, LifeRow
from waymind.world.store.orders import OrderRow
from waymind.world.store.places import SHUT_OUT, PlaceRow
from waymind.world.store.progress import ProgressRow
from waymind.world.store.ranges import SHORT, EdgeRow, RangeRow
from waymind.world.store.routes import RouteRow, WaypointRow
from waymind.world.store.turns import TurnRow
from waymind.world.store.yields import YieldRow

Spans: TypeAlias = dict[str, Span]

# Those that the lasting part holds, or that follow from what it holds.
LASTING: dict[type[Record], str] = {
    BodyRow: "alive id x y vx vy desired_vx desired_vy facing target_facing max_speed crouching kinematic "
    "holds crossing ducking elevation radius mass acceleration turn_rate height crouch_height time_gap "
    "wall_margin strafes yields_to_all",
    LifeRow: "order status",
    OrderRow: "x y offset_x offset_y facing has_set_out has_kept_pace is_leg options_id target target_id "
    "passing_radii search first count",
    RouteRow: "first count to_x to_y explores opens_doors body_options_id",
    RangeRow: "spot_x spot_y through_walls key first count padding is_closed is_obstacle",
    PlaceRow: "kind x y",
    WaypointRow: "x y traversal is_link is_instant obstacle height run_up",
    SensorRow: "looks fov radius lose_radius far dark_radius losing_margin suspicion notice_time calm_time "
    "near_radius hearing memory_time visibility",
    ContactRow: "target_id target seen by_sound told awareness time x y vx vy",
    RunRow: "first count",
    BehaviourRow: "kind mode priority choice feed weight length factor x y target target_id other_x other_y "
    "other other_id first count passed",
    PointRow: "x y",
    EdgeRow: "x y to_x to_y",
    SwingRow: "obstacle opener_id is_for_crossing is_opening due_at delay left top right bottom",
    GuideRow: "x y along is_hop",
    MemberRow: "slot x y last_along",
    SearcherRow: "slot",
}
# Those that each step writes before it reads them.
SCRATCH: dict[type[Record], str] = {BodyRow: "is_unchanged crowded colliders collider_count"}

_INT32 = Span(int, 0, 2**31 - 2**20)  # with room to count on
_FLOAT32 = Span(float, -(_MOST := float(np.finfo(np.float32).max)), _MOST)
_UNIT = Span(float, -1.001, 1.001)
_SINCE = Span(float, -math.inf, FINITE.high)


def exact_fields(frame: Frame, slots: int) -> dict[type[Record], Spans]:
    extent, slot, slot_or_none = extent_of(frame), index_into(slots), index_into(slots, or_none=True)
    side = Span(float, -sum(frame.shape), sum(frame.shape))
    return {
        BodyRow: _each(FLAG, "solid pushable late nudged misplaced may_veer waits is_outside")
        | _each(INTEGER, "rank own_rank gathering")
        | _each(FINITE, "push_x push_y push_seconds")
        | _each(_UNIT, "way_x way_y pass_side")
        | _each(_FLOAT32, "stream_left stream_right stream_behind")
        | _each(SHARE, "veer swerve")
        | _each(FINITE.or_nan(), "last_x last_y")
        | {"top_speed": MAGNITUDE, "travel": _FLOAT32._replace(low=0), "stop_distance": MAGNITUDE_OR_INFINITY}
        | {
            "avoid_mode": Span(int, 0, UNAVOIDING),
            "blocker": slot_or_none,
            "team": _INT32,
            "clearance": FINITE,
        },
        LifeRow: {
            "reported": Span(int, 0, STUCK),
            "yielding": Span(int, 0, RETURNING),
            "turn": Span(int, 0, TAKING),
            "passage": Span(int, 0, ADMITTED),
            "leg": Span(int, 0, SKIPPED),
            "is_parked": FLAG,
        },
        # An order that is over leaves its options behind, where no leg tells of them.
        OrderRow: _each(FLAG, "partial settles in_sight keeps_pace follows_field")
        | {"within": extent.length, "formation": COUNT}
        | {"rank": INTEGER, "pace": MAGNITUDE_OR_INFINITY, "drifted_at": _SINCE},
        RouteRow: _each(FLAG, "wanted to_place is_tight")
        | extent.offset("planned_")
        | extent.offset("aim_")
        | _each(side, "berth_x berth_y")
        | _each(MAGNITUDE, "wanted_at next_check_at next_review_at"),
        ProgressRow: _each(MAGNITUDE, "stalled_seconds slow_seconds") | {"least_remaining": EXTENDED},
        DetourRow: {"around_bodies": FLAG},
        TurnRow: {
            "queued_at": MAGNITUDE_OR_INFINITY,
            "occupant": slot_or_none,
            "passage_exit": INTEGER,
            "passage_asked_at": MAGNITUDE,
        },
        # Those of one that is only queueing are in no lasting crossing.
        CrossingRow: extent.on_level("start_")
        | extent.on_level("exit_")
        | _each(FLAG, "is_link is_instant is_solid waits")
        | _each(FINITE, "aside_x aside_y")
        | _each(Span(float, 0, 1 + 1e-9), "share start_share end_share ease")
        | _each(MAGNITUDE, "start_elevation end_elevation arc seconds elapsed_seconds")
        | {"key": INTEGER, "capacity": COUNT},
        YieldRow: _each(slot, "yield_to chain_head")
        | _each(_SINCE, "yielded_at next_ask_at refused_at cornered_until")
        | extent.anywhere("gate_")
        | {"swaps": FLAG, "evictions": _INT32, "rank": INTEGER, "yield_to_id": COUNT},
        RangeRow: _each(FINITE, "goal_vx goal_vy goal_height")
        | {"reach": extent.length, "spot_kind": Span(int, 0, SHORT), "has_sight": FLAG},
        PlaceRow: _each(FLAG, "wanted is_reordered")
        | _each(_INT32, "setbacks fellows")
        | extent.offset("anchor_")
        | {"access": Span(int, 0, SHUT_OUT), "waiting_since": MAGNITUDE},
        WaypointRow: _each(MAGNITUDE, "remaining slack") | _each(_UNIT, "in_x in_y"),
        MemberRow: {"station": COUNT._replace(low=OFF_CORRIDOR), "section": COUNT}
        | {"along": FINITE, "level": ANY_NUMBER},
        SectionRow: extent.anywhere()
        | _each(FINITE, "along heading")
        | _each(_UNIT, "ahead_x ahead_y")
        | _each(extent.offset()["x"], "low high least_aside breadth")
        | {"files": Span(int, 1, ALL_FILES), "is_hop": FLAG},
        SearcherRow: extent.on_level()
        | {"stage": Span(int, 0, DONE), "misses": Span(int, 0, 127), "has_focus": FLAG}
        | {"due_at": MAGNITUDE_OR_INFINITY, "awareness": SHARE},
    }


def _each(span: Span, names: str) -> Spans:
    return dict.fromkeys(names.split(), span)
