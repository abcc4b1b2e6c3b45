"""Senses, awareness and memories; the fog of war; and the noises that have yet to be heard."""

import numpy as np

from waymind.core import checks
from waymind.core.arrays import new_table
from waymind.saves.reader import Reader
from waymind.saves.records import Palette, Record
from waymind.saves.spans import (
    COUNT,
    FINITE,
    FLAG,
    MAGNITUDE_OR_INFINITY,
    SHARE,
    TIME,
    firsts_of,
    index_into,
    require,
    rows_of_runs,
)
from waymind.saves.writer import Writer
from waymind.world.handles.agent import Agent
from waymind.world.perception.contacts import NEVER, ContactRow
from waymind.world.perception.fog import TeamFog
from waymind.world.senses import Senses
from waymind.world.store.reports import Noise

_RECALLED = "by_sound", "told", "x", "y", "vx", "vy"


def write_senses(out: Writer) -> None:
    system, senses, roster = out.sim._perception, Palette[Senses](Senses), out.world._roster
    runs = system._runs.take(out.slots)
    out.table(
        "senses",
        {
            "senses": senses.indices(map(system.senses.get, out.slots.tolist())),
            "visibility": system.sensors["visibility"][out.slots],
            "near_radius": system.sensors["near_radius"][out.slots],  # of the body that it had then
            "contacts": runs["count"],
        },
    )
    contacts = system._contacts.rows.take(rows_of_runs(runs["first"], runs["count"]))
    for name in _RECALLED:  # of one that was only glimpsed, they hold whatever the row held last
        contacts[name][contacts["time"] == NEVER] = 0
    out.table(
        "contacts", {name: contacts[name] for name in ("target_id", "seen", "awareness", "time", *_RECALLED)}
    )
    out.removed_agents |= {
        each: roster.agent(each) for each in roster._departed if each not in out.state.slot_of
    }
    noises = tuple(
        Record(point=point, loudness=loudness, source=None if source is None else roster.agent(source))
        for point, loudness, source in out.sim._hearing.noises
    )
    fogs = tuple(Record(team=team, explored=fog._explored) for team, fog in out.sim._fogs.items())
    out.section("senses", Record(senses=tuple(senses.items), noises=noises, fogs=fogs))


def read_senses(part: Reader) -> None:
    cast, fields = part.cast, part.section("senses")
    state, system, senses = cast.state, cast.sim._perception, fields.all_of("senses", Senses)
    spans = {"senses": index_into(len(senses), or_none=True), "visibility": TIME, "contacts": COUNT}
    columns = part.agent_table("senses", spans | {"near_radius": MAGNITUDE_OR_INFINITY})
    system.sensors["visibility"][cast.slots] = columns["visibility"]
    for index in np.unique(columns["senses"]).tolist():
        system.equip(state, cast.slots[columns["senses"] == index], senses[index] if index >= 0 else None)
    system.sensors["near_radius"][cast.slots] = columns["near_radius"]
    _read_contacts(part, columns["contacts"])
    for noise in fields.records("noises"):
        point, source = checks.point(noise["point"], "a noise's point"), noise.optional("source", Agent)
        state.frame.locate(point, "a noise's point")
        loudness = checks.non_negative(noise["loudness"], "loudness")
        cast.sim.make_noise(Noise(point, loudness, source.id if source else None))
    for fog in fields.records("fogs"):
        team = fog.number("team", index_into(len(state.teams._teams)))
        cast.sim._fogs[team] = TeamFog(state, team)
        cast.sim._fogs[team]._explored = fog.array("explored", FLAG, state.frame.shape)


def _read_contacts(part: Reader, counts: np.ndarray) -> None:
    cast = part.cast
    system, spans = (
        cast.sim._perception,
        dict.fromkeys(["seen", "by_sound", "told"], FLAG) | cast.extent.on_level(),
    )
    spans |= {"target_id": index_into(cast.state.next_id), "awareness": SHARE, "vx": FINITE, "vy": FINITE}
    columns = part.runs("contacts", spans | {"time": TIME._replace(low=NEVER, high=cast.state.time)}, counts)
    contacts, observers = new_table(ContactRow, len(columns["time"])), np.repeat(cast.slots, counts)
    for name, column in columns.items():
        contacts[name] = column
    require(contacts["target_id"] != np.repeat(cast.ids, counts), "an agent must not be aware of itself")
    # One that has been removed is found to be so when its id is not that of the slot: here, the observer's.
    contacts["target"] = cast.slots_of(contacts["target_id"], "", observers)
    for agent_id in np.unique(contacts["target_id"][contacts["target"] == observers]).tolist():
        cast.agent(agent_id)  # for the event of its being lost
    system._contacts.fill(contacts)
    system._runs["first"][cast.slots], system._runs["count"][cast.slots] = firsts_of(counts), counts
