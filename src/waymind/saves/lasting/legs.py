"""Each `go_to` as the game gave it, and every agent's queue of them."""

from typing import Any

import numpy as np

from waymind.core.arrays import Points
from waymind.core.errors import bad_input
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Shape
from waymind.motion.bodies import NOBODY
from waymind.paths import FlowField
from waymind.saves.lasting.formations import formation_record, read_formation
from waymind.saves.lasting.options import merged, options_in, options_record
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Palette, Record
from waymind.saves.spans import COUNT, FINITE, FLAG, Columns, Span, index_into, require
from waymind.saves.values.encoding import At
from waymind.saves.writer import Writer
from waymind.world.handles.agent import Agent
from waymind.world.store.formations import Formation
from waymind.world.store.legs import Leg, Part
from waymind.world.store.lives import GO
from waymind.world.store.orders import NO_FORMATION, Order
from waymind.world.store.plan_options import PlanOptions

# The options of `go_to`, as an `Order` calls them.
_FLAGS = {"partial": "partial", "settle": "settles", "in_sight": "in_sight", "keep_pace": "keeps_pace"}
_FLAGS["is_given"] = "is_leg"  # or else it leads to a place of cover
_NO_POINTS = np.zeros((0, 2))


def write_legs(out: Writer) -> list[Formation]:
    """Returns the formations, as they are listed."""
    system, state = out.sim._legs, out.state
    legs, goals, options, formations = (
        Palette[Leg](),
        Palette[Any](),
        Palette[PlanOptions](),
        Palette[Formation](),
    )
    formations.indices(state.formations.values())
    queues = [system.parts_of(state, slot) for slot in out.slots.tolist()]
    parts = [(legs.index(leg), row) for queue in queues for leg, row in queue]
    out.table("queues", {"legs": np.array([len(queue) for queue in queues], np.int32)})
    out.table("queued", dict(zip(("leg", "row"), np.array(parts, np.int32).reshape(-1, 2).T, strict=True)))
    given = [leg.goal if isinstance(leg.goal, np.ndarray) else _NO_POINTS for leg in legs.items]
    out.table(
        "legs",
        {
            name: np.array([getattr(leg.order, its) for leg in legs.items], bool)
            for name, its in _FLAGS.items()
        }
        | {
            name: np.array([getattr(leg.order, name) for leg in legs.items], float)
            for name in ("within", "facing")
        }
        | {
            "goal": goals.indices(
                None if isinstance(leg.goal, np.ndarray) else leg.goal for leg in legs.items
            ),
            "options": options.indices(merged(leg.options for leg in legs.items)),
            "formation": formations.indices(leg.formation for leg in legs.items),
            "sharers": np.array([leg.sharers for leg in legs.items], np.int32),
            "given_points": _write_points(out, "given_points", given),
            "end_points": _write_points(out, "end_points", [leg.points for leg in legs.items]),
        },
    )
    watched = system.watched.values()
    out.section(
        "legs",
        Record(
            goals=tuple(At("the goal of an order", goal) for goal in goals.items),
            options=tuple(map(options_record, options.items)),
            formations=tuple(formation_record(formation, out) for formation in formations.items),
            obstacles=tuple(
                Record(obstacle=each, has_moved=each.shape is not shape) for each, shape in watched
            ),
        ),
    )
    return formations.items


def read_legs(part: Reader) -> tuple[list[tuple[Part, ...]], list[Formation]]:
    """Returns each agent's queue, and the formations."""
    cast, fields = part.cast, part.section("legs")
    formations = [read_formation(each, cast) for each in fields.records("formations")]
    require(len({each.key for each in formations}) == len(formations), "each formation must have its own key")
    options = [options_in(each, cast) for each in fields.records("options")]
    legs = _read_legs(part, fields.of("goals", tuple), options, formations)
    for each in fields.records("obstacles"):
        obstacle = each.of("obstacle", Obstacle)
        cast.sim._legs.watched[obstacle.id] = obstacle, None if each.flag("has_moved") else obstacle.shape
    counts = part.agent_table("queues", {"legs": COUNT})["legs"]
    queued = part.runs("queued", {"leg": index_into(len(legs)), "row": COUNT}, counts)
    parts = [
        (legs[leg], row) for leg, row in zip(queued["leg"].tolist(), queued["row"].tolist(), strict=True)
    ]
    require(
        all(row < len(leg.points) or (len(leg.points) == 1 and not leg.formation) for leg, row in parts),
        "each agent must have a point in its leg",
    )
    return _split(parts, counts, tuple), formations


def _write_points(out: Writer, name: str, runs: list[Points]) -> np.ndarray:
    """Returns the length of each run."""
    x, y = np.concatenate([_NO_POINTS, *runs]).T
    out.table(name, {"x": x, "y": y})
    return np.array([len(run) for run in runs], np.int32)


def _read_legs(
    part: Reader, goals: tuple[Any, ...], options: list[PlanOptions], formations: list[Formation]
) -> list[Leg]:
    cast, spans = part.cast, dict.fromkeys(_FLAGS, FLAG)
    for name, items in ("goal", goals), ("options", options), ("formation", formations):
        spans[name] = index_into(len(items), or_none=True)
    spans |= {"within": cast.extent.length, "facing": FINITE.or_nan(), "given_points": COUNT}
    legs = part.table("legs", spans | dict.fromkeys(["sharers", "end_points"], Span(int, 1, 2**31 - 1)))
    given = _points_in(part, "given_points", dict.fromkeys("xy", FINITE), legs)
    ends = _points_in(part, "end_points", cast.extent.offset(), legs)
    is_plain = np.repeat(legs["formation"] < 0, legs["end_points"])
    cast.extent.x.many(ends[is_plain, 0], "the x of end_points")
    cast.extent.y.many(ends[is_plain, 1], "the y of end_points")
    rows = zip(*(column.tolist() for column in legs.values()), strict=True)
    by_leg = _split(given, legs["given_points"], np.array), _split(ends, legs["end_points"], np.array)
    return [
        _leg_of(dict(zip(legs, row, strict=True)), goals, its_given, its_ends, options, formations, cast)
        for row, its_given, its_ends in zip(rows, *by_leg, strict=True)
    ]


def _leg_of(
    row: dict[str, Any],
    goals: tuple[Any, ...],
    given: Points,
    ends: Points,
    all_options: list[PlanOptions],
    formations: list[Formation],
    cast: Cast,
) -> Leg:
    goal = given if row["goal"] < 0 else goals[row["goal"]]
    if goal is not given and not isinstance(goal, Agent | FlowField | Shape | Obstacle):
        raise bad_input("the goal of a leg", "an agent, a flow field, a shape or an obstacle", goal)
    options = all_options[row["options"]] if row["options"] >= 0 else None
    formation = formations[row["formation"]] if row["formation"] >= 0 else None
    target_id = goal.id if isinstance(goal, Agent) else NOBODY
    if formation:
        is_whole = len(ends) == len(formation.members) and len(given) == (goal is given)
        require(is_whole and formation.is_escort == (target_id != NOBODY), "a leg must suit its formation")
    elif goal is given and len(given) != len(ends):
        raise bad_input("the number of a leg's given points", str(len(ends)), len(given))
    order = Order(
        GO,
        row["within"],
        **{its: row[name] for name, its in _FLAGS.items()},
        follows_field=options is not None and options.flow_field is not None,
        target=NOBODY if target_id == NOBODY else cast.state.slot_of.get(target_id, 0),
        facing=row["facing"],
        formation=formation.key if formation else NO_FORMATION,
    )
    return Leg(goal, order, ends, options, target_id, formation, row["sharers"])


def _points_in(part: Reader, name: str, spans: dict[str, Span], legs: Columns) -> Points:
    return np.column_stack(list(part.runs(name, spans, legs[name]).values()))


def _split(items: Any, counts: np.ndarray, kind: Any) -> list[Any]:
    """Runs that lie one after another, each as a new object of some kind."""
    ends = counts.cumsum().tolist()
    return [kind(items[end - count : end]) for end, count in zip(ends, counts.tolist(), strict=True)]
