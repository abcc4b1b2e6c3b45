"""What the systems keep besides tables: cursors, keys, and how far each has caught up with the level."""

import numpy as np

from waymind.level.doors import Door, Swing
from waymind.level.grid import BEFORE_ANY_EDIT, JOURNAL_LENGTH, Edit
from waymind.saves.exact.groundwork import fill_groundwork, groundwork_record
from waymind.saves.exact.landmarks import landmarks_in, landmarks_record
from waymind.saves.exact.planning import (
    fill_planner,
    planner_record,
    queue_record,
    request_in,
)
from waymind.saves.exact.squads import formation_record, read_formation, read_search, search_record
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record, rect_record
from waymind.saves.spans import ANY_NUMBER, COUNT, Span, index_into, require
from waymind.saves.writer import Writer
from waymind.world.exploration import Explorer
from waymind.world.legs.system import level_seen_by
from waymind.world.store.formations import Formation
from waymind.world.store.state import State

_FLAGS = "has_requests", "has_misplaced", "has_kinematic", "has_immovable", "has_firing_orders"


def write_systems(out: Writer, formations: list[Formation]) -> None:
    sim, state, grid = out.sim, out.state, out.state.grid
    old_states = sim._locomotion._old_states
    built_over = np.flatnonzero(old_states != grid.states)
    out.table("old_states", {"cell": built_over, "state": old_states.take(built_over)})
    edits = list(grid.edits_since(sim._level_version))[::-1]
    landmarks = state.plan_options.planner.landmarks
    out.section(
        "systems",
        Record(
            {name: bool(getattr(state, name)) for name in _FLAGS},
            is_steering=sim._behaviours.in_use,
            next_place_slot=sim._places._next_slot,
            last_formation=sim._formations._last_key,
            last_search=sim._searches._last_key,
            light_version=grid.lighting.version,
            edits=tuple(
                Record(rect=rect_record(rect), swing=swing and Record(swing._asdict()))
                for rect, swing in edits
            ),
            have_doors_caught_up=sim._doors._moves_seen == grid.moves,
            have_legs_caught_up=sim._legs._level_seen == level_seen_by(state),
            request=queue_record(sim._path_queue),
            planner=planner_record(state.plan_options.planner),
            landmarks=landmarks and landmarks_record(landmarks),
            groundwork=groundwork_record(state.plan_options.flows, state),
            fogs=tuple(Record(outlooks=fog._outlooks) for fog in sim._fogs.values()),
            explorers=tuple(_explorer_record(each, state) for each in sim._explorers.by_slot.values()),
            formations=tuple(formation_record(formation, state) for formation in formations),
            searches=tuple(search_record(search, out) for search in sim._searches.running),
        ),
    )


def read_systems(part: Reader, formations: list[Formation]) -> None:
    cast, fields = part.cast, part.section("systems")
    sim, state = cast.sim, cast.state
    for name in _FLAGS:
        setattr(state, name, fields.flag(name))
    sim._behaviours.in_use |= fields.flag("is_steering")
    sim._places._next_slot = fields.number("next_place_slot", COUNT)
    for system, name in (sim._formations, "last_formation"), (sim._searches, "last_search"):
        system._last_key = fields.number(name, COUNT._replace(low=system._last_key))
    state.grid.lighting.version = fields.number("light_version", COUNT)
    _catch_up(part, fields)
    if fields["request"] is not None:
        sim._path_queue._suspended = request_in(fields.record("request"), cast)
    if fields["planner"] is not None:
        fill_planner(state.plan_options.planner, fields.record("planner"), cast)
    state.plan_options.planner.landmarks = landmarks_in(fields.record("landmarks"), state.grid)
    fill_groundwork(state.plan_options.flows, fields.record("groundwork"))
    for fog, each in zip(sim._fogs.values(), fields.records("fogs"), strict=True):
        fog._outlooks = each.array("outlooks", ANY_NUMBER, (None, 8))
    for explorer, each in zip(sim._explorers.by_slot.values(), fields.records("explorers"), strict=True):
        _read_explorer(explorer, each, cast)
    for formation, each in zip(formations, fields.records("formations"), strict=True):
        read_formation(formation, each, state)
    for search, each in zip(sim._searches.running, fields.records("searches"), strict=True):
        read_search(search, each, cast)


def _catch_up(part: Reader, fields: Fields) -> None:
    sim, state, grid = part.cast.sim, part.cast.state, part.cast.state.grid
    old = part.table("old_states", {"cell": index_into(grid.states.size), "state": Span(int, 0, 2)})
    sim._locomotion._old_states.put(old["cell"], old["state"])
    edits = [Edit(each.rect("rect", grid.frame), _swing_in(each)) for each in fields.records("edits")]
    require(len(edits) <= min(grid.version, JOURNAL_LENGTH), "there must be no more edits than versions")
    grid._journal.extend(edits)
    sim._level_version = grid.version - len(edits)
    if fields.flag("have_doors_caught_up"):
        sim._doors._moves_seen = grid.moves
    if fields.flag("have_legs_caught_up"):
        sim._legs._level_seen = level_seen_by(state)


def _swing_in(edit: Fields) -> Swing | None:
    if edit["swing"] is None:
        return None
    swing = edit.record("swing")
    return Swing(swing.of("door", Door), swing.flag("opens"))


def _explorer_record(explorer: Explorer, state: State) -> Record:
    planner = planner_record(explorer.planner)
    return Record(
        outlook=explorer._outlook,
        links_version=explorer._links_version,
        planner=planner,
        groundwork=groundwork_record(explorer.flows, state),
    )


def _read_explorer(explorer: Explorer, fields: Fields, cast: Cast) -> None:
    explorer._outlook = fields["outlook"]
    explorer._links_version = fields.number(
        "links_version", Span(int, BEFORE_ANY_EDIT, cast.state.grid.version)
    )
    if fields["planner"] is not None:
        fill_planner(explorer.planner, fields.record("planner"), cast)
    fill_groundwork(explorer.flows, fields.record("groundwork"))
