"""Who is in the world: ids, teams, bodies, and where and how each stands."""

import math
from collections.abc import Hashable
from typing import NamedTuple, get_args

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Longs
from waymind.core.limits import MAX_AGENTS
from waymind.core.threads import thread_count
from waymind.level.body import Body
from waymind.motion import controls
from waymind.saves.reader import Reader
from waymind.saves.records import Palette, Record
from waymind.saves.spans import COUNT, FINITE, FLAG, MAGNITUDE, TIME, Columns, index_into, require
from waymind.saves.values.encoding import At
from waymind.saves.values.instances import blank_of
from waymind.saves.values.names import Names
from waymind.saves.writer import Writer
from waymind.world.handles.agent import Agent
from waymind.world.navigation.orders import give_order
from waymind.world.simulation import EdgeRule
from waymind.world.store.lives import REST
from waymind.world.store.orders import Order
from waymind.world.store.routes import set_up_routes
from waymind.world.store.teams import Teams
from waymind.world.world import World

_POSE = {
    **dict.fromkeys(["vx", "vy", "desired_vx", "desired_vy", "facing"], FINITE),
    **dict.fromkeys(["crouching", "kinematic", "holds"], FLAG),
    "target_facing": FINITE.or_nan(),
    "max_speed": MAGNITUDE,
}


class Slots(NamedTuple):
    """Where agents lie in the tables, which no game can see."""

    taken: Longs
    free: Longs


def slots_in_order(count: int) -> Slots:
    """One is left free, to stand for members who have been removed."""
    return Slots(np.arange(count), np.array([count]))


def write_agents(out: Writer) -> None:
    sim, state, bodies = out.sim, out.state, Palette[Body](Body)
    out.section(
        "settings",
        Record(
            type=out.name_of(type(out.world), World),
            seed=sim._behaviours._seed,
            edges="wrap" if state.walls.wraps else "bounce" if sim._locomotion._bounces else "stop",
            threads=None if state.threads == thread_count(None) else state.threads,
            planning_budget=sim._path_queue._budget,
            traffic=sim._rerouting is not None,
            time=state.time,
            next_agent_id=state.next_id,
        ),
    )
    rows = state.tables.bodies.take(out.slots)
    out.table(
        "agents",
        {name: rows[name] for name in ("id", "x", "y", *_POSE)}
        | {
            "body": bodies.indices(state.body_specs[slot] for slot in out.slots.tolist()),
            "team": state.teams.numbers[out.slots],
            "knows_level": ~state.tables.routes["explores"][out.slots],
        },
    )
    out.section(
        "agents", Record(bodies=tuple(At("a body", body) for body in bodies.items), teams=_teams_of(out))
    )


def removed_record(agent: Agent) -> Record:
    return Record(agent=agent, team=agent.team)


def read_ids(part: Reader, names: Names, slots: Slots) -> None:
    """Make the world, with agents that are nothing yet but their ids."""
    cast, fields = part.cast, part.section("settings")
    world = cast.world = blank_of(World if fields["type"] is None else names.of_game(fields["type"]), World)
    edges = checks.one_of(fields["edges"], "edges", get_args(EdgeRule))
    options = {name: fields[name] for name in ("seed", "threads", "planning_budget", "traffic")}
    World.__init__(world, cast.level, edges=edges, **options)  # type: ignore[arg-type]
    state = cast.state
    state.time, state.next_id = fields.number("time", TIME), fields.number("next_agent_id", COUNT)
    cast.ids, cast.slots = part.table("agents", {"id": index_into(state.next_id)})["id"], slots.taken
    checks.whole(len(cast.ids), "the number of agents", limit=MAX_AGENTS)
    require(np.diff(cast.ids) > 0, "agents must be listed in the order of their ids")
    state.make_room(len(slots.taken) + len(slots.free), cast.sim._make_room)
    state._free_slots = slots.free.tolist()
    state.tables.bodies["alive"][cast.slots], state.tables.bodies["id"][cast.slots] = True, cast.ids
    state.slot_of = dict(zip(cast.ids.tolist(), cast.slots.tolist(), strict=True))


def read_agents(part: Reader) -> None:
    """As if each had just been spawned where it stands."""
    cast, fields = part.cast, part.section("agents")
    state, slots, bodies = cast.state, cast.slots, fields.all_of("bodies", Body)
    teams = _enrol(state.teams, fields.of("teams", tuple))
    pose = cast.extent.on_level() | _POSE
    spans = {"body": index_into(len(bodies)), "team": index_into(len(teams)), "knows_level": FLAG}
    columns = part.agent_table("agents", pose | spans)
    state.teams.numbers[slots] = teams[columns["team"]]
    if len(slots):
        _give_bodies(part, bodies, columns)
    points, rows = np.column_stack([columns["x"], columns["y"]]), state.tables.bodies
    controls.set_start(rows, slots, points, np.zeros((1, 2)), columns["facing"], False)
    give_order(state, slots, Order(REST, afresh=True), points)
    for name in pose:
        rows[name][slots] = columns[name]
    controls.shove(rows, slots, columns["vx"], columns["vy"])
    state.has_misplaced = state.has_requests = True
    state.has_kinematic, state.has_immovable = bool(rows["kinematic"].any()), math.inf in rows["mass"]


def read_removed(part: Reader) -> None:
    for fields in part.records("removed_agents"):
        agent = fields.of("agent", Agent)
        require(agent.removed, "an agent must not be both living and removed")
        agent._last_team = fields["team"]


def _teams_of(out: Writer) -> tuple[At | None, ...]:
    """One that has no member and no fog is the game's no longer, and only its number is kept."""
    teams = out.state.teams
    in_use = {*teams.numbers[out.slots].tolist(), *out.sim._fogs}
    listed = [
        At(f"the team {team!r:.60}", team) if n in in_use else None for n, team in enumerate(teams._teams)
    ]
    return tuple(listed[1:])


def _enrol(teams: Teams, listed: tuple[Hashable, ...]) -> Longs:
    """Returns the number of each, after that of no team."""
    numbers = [teams.enrol(None)]
    for team in listed:
        if team is None:
            teams._teams.append(None)
        numbers.append(teams.enrol(team))
    return np.array(numbers)


def _give_bodies(part: Reader, bodies: list[Body], columns: Columns) -> None:
    state, slots, which = part.cast.state, part.cast.slots, columns["body"]
    measures = [controls.measures_of(body, state.frame) for body in bodies]
    by_name = {name: np.array([each[name] for each in measures])[which] for name in measures[0]}
    controls.set_measures(state.tables.bodies, slots, by_name)
    every_id = np.arange(len(bodies), dtype=np.int32)  # that there can be, so that none is dropped
    options_ids = np.array([state.plan_options.add_for_body(body, every_id) for body in bodies])
    opens_doors = np.array([body.opens_doors for body in bodies])
    set_up_routes(state.tables.routes, slots, options_ids[which], ~columns["knows_level"], opens_doors[which])
    for slot, index in zip(slots.tolist(), which.tolist(), strict=True):
        state.body_specs[slot] = bodies[index]
