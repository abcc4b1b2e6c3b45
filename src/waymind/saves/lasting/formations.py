"""A formation: what was asked for, each member's offset, and the path that they march along.

Its corridor is surveyed again, as after an edit of the level.
"""

import math

import numpy as np

from waymind.core import checks
from waymind.core.arrays import new_table
from waymind.core.limits import MAX_FORMATION
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.saves.lasting.options import options_in, options_record
from waymind.saves.reader import Cast
from waymind.saves.records import Fields, Record
from waymind.saves.spans import (
    EXTENDED,
    FINITE,
    FLAG,
    ID_OR_NONE,
    INTEGER,
    Span,
    require,
    table_of,
)
from waymind.saves.writer import Writer
from waymind.world.formations.guide import new_guide
from waymind.world.store.formations import (
    NOT_JOINED,
    OFF_CORRIDOR,
    SHAPES,
    Arrangement,
    Formation,
    Guide,
    MemberRow,
    Members,
    SectionRow,
)

KEY = Span(int, 1, 2**62)


def formation_record(formation: Formation, out: Writer) -> Record:
    (shape, facing, spacing), members, guide = formation.arrangement, formation.members, formation.guide
    along, has_station = members["along"].copy(), members["station"] >= 0
    along[has_station] = formation.corridor["along"][members["station"][has_station]]
    is_link = guide["is_hop"] & (np.diff(guide["along"], append=math.inf) == 0)
    return Record(
        key=formation.key,
        is_under_way=formation.key in out.state.formations,
        is_escort=formation.is_escort,
        shape=shape if isinstance(shape, str) else np.array(shape),
        facing=facing,
        spacing=spacing,
        goal=formation.goal,
        heading=formation.heading,
        options=options_record(formation.options),
        abilities=formation.profile.abilities,
        keys=formation.profile.keys,
        members=table_of(
            {
                "agent": out.ids_at(members["slot"]),
                "x": members["x"],
                "y": members["y"],
                "along": along,
                "leaves_at": members["last_along"],
                "has_left": members["station"] == OFF_CORRIDOR,
            }
        ),
        path=table_of({"x": guide["x"], "y": guide["y"], "is_crossed": guide["is_hop"], "is_link": is_link}),
    )


def read_formation(fields: Fields, cast: Cast) -> Formation:
    options, members = options_in(fields.record("options"), cast), _members_in(fields, cast)
    profile = options.profile(cast.state.plan_options.planner)._replace(
        abilities=fields.number("abilities", INTEGER), keys=fields.optional("keys", frozenset)
    )
    formation = Formation(
        fields.number("key", KEY),
        _arrangement_in(fields, cast, len(members)),
        fields.point("goal", cast.extent.x, cast.extent.y)[:],
        members,
        fields.number("heading", FINITE),
        _guide_in(fields, cast),
        new_table(SectionRow, 0),
        profile,
        options,
        BEFORE_ANY_EDIT,
        fields.flag("is_escort"),
    )
    cast.sim._formations._last_key = max(cast.sim._formations._last_key, formation.key)
    if fields.flag("is_under_way"):
        cast.state.formations[formation.key] = formation
    return formation


def _arrangement_in(fields: Fields, cast: Cast, count: int) -> Arrangement:
    facing = None if fields["facing"] is None else checks.number(fields["facing"], f"{fields.name}.facing")
    spacing = None if fields["spacing"] is None else fields.number("spacing", cast.extent.length)
    if isinstance(fields["shape"], str):
        return Arrangement(checks.one_of(fields["shape"], f"{fields.name}.shape", SHAPES), facing, spacing)
    offsets = fields.array("shape", cast.extent.far, (count, 2))
    return Arrangement(tuple(map(tuple, offsets.tolist())), facing, spacing)


def _members_in(fields: Fields, cast: Cast) -> Members:
    spans = {"agent": ID_OR_NONE, "along": FINITE, "leaves_at": EXTENDED, "has_left": FLAG}
    columns = fields.table("members", spans | cast.extent.offset())
    count = checks.whole(len(columns["x"]), "the members of a formation", least=1, limit=MAX_FORMATION)
    members = new_table(MemberRow, count)
    members["slot"], members["x"], members["y"] = (
        cast.slots_or_free(columns["agent"]),
        columns["x"],
        columns["y"],
    )
    members["along"], members["last_along"], members["level"] = (
        columns["along"],
        columns["leaves_at"],
        math.nan,
    )
    members["station"] = np.where(columns["has_left"], OFF_CORRIDOR, NOT_JOINED)
    return members


def _guide_in(fields: Fields, cast: Cast) -> Guide:
    spans = cast.extent.on_level() | {"is_crossed": FLAG, "is_link": FLAG}
    guide = new_guide(*fields.table("path", spans).values())
    longest = 4 * (
        cast.state.grid.states.size + len(cast.state.grid.links) * math.hypot(*cast.state.frame.shape)
    )
    require(
        guide["along"] <= longest, f"{fields.name}.path must be no longer than a path on the level can be"
    )
    return guide
