"""The lattices and flow fields that a world has paid for, in whole or in part."""

import math

import numpy as np

from waymind.core.limits import MAX_BODY_RADIUS, MAX_MAGNITUDE
from waymind.level.grid import BEFORE_ANY_EDIT, Grid
from waymind.paths import FlowField
from waymind.paths.kept_flows import MOST_HASTE, Flood, FlowKey, KeptFlow, KeptFlows
from waymind.paths.planner import Profile, build_work, lattice_radius
from waymind.paths.records import NO_HEADING
from waymind.saves.records import Fields, Record
from waymind.saves.spans import EXTENDED, INTEGER, MAGNITUDE, MAGNITUDE_OR_INFINITY, Span, index_into, require
from waymind.world.navigation.groundwork import flow_keys_in_use
from waymind.world.store.state import State

_HASTE = Span(int, 0, MOST_HASTE)


def groundwork_record(flows: KeptFlows, state: State) -> Record:
    """On a small level nothing is paid for, so no field is kept that nobody follows."""
    planner = flows.planner
    keys = flow_keys_in_use(state, planner) if planner.is_small and flows.by_key else flows.by_key
    return Record(
        failed_at=flows.failed_at,
        kinds=tuple(Record(profile_record(kind), owed=owed) for kind, owed in planner._owed.items()),
        flows=tuple(
            _flow_record(key, kept, planner.grid) for key, kept in flows.by_key.items() if key in keys
        ),
    )


def fill_groundwork(flows: KeptFlows, fields: Fields) -> None:
    planner, grid = flows.planner, flows.planner.grid
    flows.failed_at = fields.number("failed_at", EXTENDED)
    for each in fields.records("kinds"):
        kind = kind_in(each)
        planner._owed[kind] = each.number("owed", Span(int, 0, build_work(grid, kind)))
    for each in fields.records("flows"):
        key = FlowKey(each.of("field", FlowField), _profile_in(each), each.number("within", MAGNITUDE))
        costs = np.array([cost for _, cost in key.profile.costs])
        require(
            (costs >= 1 / MAX_MAGNITUDE) & ((costs <= MAX_MAGNITUDE) | np.isinf(costs)),
            "costs must be a body's",
        )
        kept = flows.by_key[key] = KeptFlow()
        kept.due_since = each.number("due_since", MAGNITUDE_OR_INFINITY)
        kept.failed_at = each.number("failed_at", EXTENDED)
        kept.haste, kept.last_haste = each.number("haste", _HASTE), each.number("last_haste", _HASTE)
        kept.last = None if each["last"] is None else _flood_in(each.record("last"), grid, 0)
        kept.next = None if each["next"] is None else _flood_in(each.record("next"), grid, grid.states.size)


def profile_record(profile: Profile) -> Record:
    radius, abilities, costs, _, keys = profile
    return Record(
        radius=radius, abilities=abilities, costs=tuple(Record(name=n, cost=c) for n, c in costs), keys=keys
    )


def kind_in(fields: Fields) -> Profile:
    kind = _profile_in(fields)
    require(not kind.keys, "a kind of body must have no keys")
    return kind


def _profile_in(fields: Fields) -> Profile:
    radius = fields.number("radius", Span(float, 0.5, lattice_radius(MAX_BODY_RADIUS)))
    require(radius == lattice_radius(radius), "a radius must be the greatest of its kind")
    costs = tuple((each.of("name", str), each.number("cost", EXTENDED)) for each in fields.records("costs"))
    return Profile(
        radius, fields.number("abilities", INTEGER), costs, keys=fields.optional("keys", frozenset)
    )


def _flow_record(key: FlowKey, kept: KeptFlow, grid: Grid) -> Record:
    return Record(
        profile_record(key.profile),
        field=key.field,
        within=key.within,
        due_since=kept.due_since,
        failed_at=kept.failed_at,
        haste=kept.haste,
        last_haste=kept.last_haste,
        last=kept.last and _flood_record(kept.last, key, grid),
        next=kept.next and _flood_record(kept.next, key, grid),
    )


def _flood_record(flood: Flood, key: FlowKey, grid: Grid) -> Record:
    arrays = "goals", "goal_points", "headings", "hop_sources", "hop_targets", "waiting", "costs"
    return Record(
        {name: getattr(flood, name).view() for name in arrays},
        is_edited=bool(grid.changes_since(flood.version, key.profile.keys)),
        began_at=flood.began_at,
        cleared=flood.cleared,
    )


def _flood_in(fields: Fields, grid: Grid, costs: int) -> Flood:
    """Its headings may be any: a path down them is tried on the lattice before it is traced."""
    flood, node = Flood.__new__(Flood), index_into(grid.states.size)
    flood.version = BEFORE_ANY_EDIT if fields.flag("is_edited") else grid.version
    flood.began_at = fields.number("began_at", MAGNITUDE)
    flood.cleared = fields.number("cleared", Span(int, 0, grid.states.size))
    flood.goals, flood.hop_sources, flood.waiting = (
        fields.array(name, node, (None,)) for name in ("goals", "hop_sources", "waiting")
    )
    flood.goal_points = fields.points("goal_points", grid.frame)
    flood.hop_targets = fields.array("hop_targets", node, flood.hop_sources.shape)
    flood.headings = fields.array("headings", Span(int, 0, NO_HEADING), (grid.states.size,)).astype(np.uint8)
    flood.costs = fields.array("costs", MAGNITUDE_OR_INFINITY, (costs,))
    require(len(flood.goal_points) == len(flood.goals), "each goal of a field must have a point")
    for nodes in flood.goals, flood.hop_sources:
        require(np.diff(nodes) > 0, "the nodes of a field must be listed in order")
    require(costs or not len(flood.waiting), "no node must wait in a field that is finished")
    require(flood.costs[flood.waiting] < math.inf, "a node that waits must have been reached")
    is_begun = flood.cleared == grid.states.size
    require(is_begun or np.array_equal(flood.waiting, flood.goals), "a field must start from its goals")
    return flood
