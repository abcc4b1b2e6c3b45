"""Contacts: a row for each agent that another is aware of or remembers, in a run for each observer."""

import math
from typing import Any, NamedTuple, TypeAlias

from waymind.core.arrays import BoolGrid, Flags, Int32, Ints, LongGrid, Longs, Record, Table
from waymind.core.jit import helper, kernel, trusting
from waymind.motion.bodies import Bodies, BodyRow
from waymind.world.perception.ranks import Ranks, is_ahead, rank_at, squared_distance
from waymind.world.perception.sensors import Sensors, takes_notice
from waymind.world.store.reports import LOST, SPOTTED, SUSPECTED

NEVER = -math.inf

_BEYOND_ANY = 1e9  # a squared distance, in cells


class ContactRow(Record):
    target_id: int
    target: Int32  # its slot
    seen: bool  # from `Spotted` until `Lost`
    by_sound: bool
    told: bool
    awareness: float
    # How it was when it was last sensed. A glimpse that falls short of spotting it does not count.
    time: float
    x: float
    y: float
    vx: float
    vy: float


class RunRow(Record):
    """Where one slot's contacts lie."""

    first: int
    count: int


class SightingRow(Record):
    observer: Int32
    target: Int32
    rate: float  # of awareness, a second


class ChangeRow(Record):
    observer_id: int
    target_id: int
    kind: int
    x: float  # where the target is
    y: float


Contacts: TypeAlias = Table[ContactRow]
Runs: TypeAlias = Table[RunRow]
Sightings: TypeAlias = Table[SightingRow]


class ContactBuffers(NamedTuple):
    """What an update writes. It needs a contact and two changes for each old contact and each sighting."""

    contacts: Contacts
    runs: Runs
    changes: Table[ChangeRow]
    marks: Ints  # by slot, and all zero between calls


@kernel
@trusting
def update_contacts(
    bodies: Bodies,
    sensors: Sensors,
    old: Contacts,
    runs: Runs,
    sightings: Sightings,
    now: float,
    dt: float,
    out: ContactBuffers,
) -> tuple[int, int]:
    """Write new contacts and changes, from sightings in the order of their observers. Returns both counts."""
    new, new_runs, changes, marks = out
    written = changed = end = 0
    for slot in range(len(bodies)):
        sensor, run, first, start = sensors[slot], runs[slot], written, end
        while end < len(sightings) and sightings[end].observer == slot:
            marks[sightings[end].target] = end + 1
            end += 1
        # First the old contacts, which take their marks off, and then the sightings that are still marked.
        for index in range(run.count + end - start):
            contact = new[written]
            if index < run.count:
                new[written] = old[run.first + index]
            else:
                target = sightings[start + index - run.count].target
                if not marks[target]:
                    continue
                _begin(contact, target, bodies[target].id)
            body, was_seen, was_aware = bodies[contact.target], contact.seen, contact.awareness
            is_there = body.alive and body.id == contact.target_id
            if is_there and marks[contact.target]:
                _watch(contact, body, sightings[marks[contact.target] - 1].rate * dt, now)
                marks[contact.target] = 0
            else:
                contact.seen, contact.awareness = False, max(contact.awareness - dt / sensor.calm_time, 0.0)
            if was_aware < sensor.suspicion <= contact.awareness:
                changed = _note(changes, changed, bodies[slot].id, contact, body, SUSPECTED)
            if contact.seen != was_seen:
                changed = _note(
                    changes, changed, bodies[slot].id, contact, body, SPOTTED if contact.seen else LOST
                )
            if is_there and (contact.awareness > 0.0 or is_remembered(contact.time, now, sensor.memory_time)):
                written += 1
        new_runs[slot].first, new_runs[slot].count = first, written - first
    return written, changed


@helper
def _note(
    changes: Table[ChangeRow], count: int, observer_id: int, contact: ContactRow, body: BodyRow, kind: int
) -> int:
    change = changes[count]
    change.observer_id, change.target_id, change.kind = observer_id, contact.target_id, kind
    change.x, change.y = body.x, body.y
    return count + 1


@helper
def is_remembered(time: Any, now: float, memory_time: float) -> Any:
    """Of one time, or from Python also of an array of them."""
    return (time > NEVER) & (now - time <= memory_time)


@helper
def _begin(contact: ContactRow, target: int, target_id: int) -> None:
    contact.target, contact.target_id = target, target_id
    contact.seen, contact.awareness, contact.time = False, 0.0, NEVER


@helper
def _watch(contact: ContactRow, body: BodyRow, gain: float, now: float) -> None:
    contact.awareness = min(contact.awareness + gain, 1.0)
    if contact.awareness == 1.0:
        contact.seen, contact.by_sound, contact.told, contact.time = True, False, False, now
        contact.x, contact.y, contact.vx, contact.vy = body.x, body.y, body.vx, body.vy


@kernel
def take_in_news(
    runs: Runs, teams: Ints, contacts: Contacts, used: Longs, listeners: Longs, news: Contacts, marks: Ints
) -> None:
    """Give each listener what is later than it knows. A run that grows is moved to the end of those `used`.

    There must be room there for all their runs, and all the news for each.
    """
    for slot in listeners:
        run: RunRow = runs[slot]
        for index in range(run.count):
            marks[contacts[run.first + index].target] = index + 1
        for item in range(len(news)):
            target = news[item].target
            if target == slot or not takes_notice(teams[slot], teams[target]):
                continue
            index = marks[target] - 1
            if index < 0 or contacts[run.first + index].target_id != news[item].target_id:
                index = _lengthen(run, contacts, used)
                _begin(contacts[run.first + index], target, news[item].target_id)
            contact = contacts[run.first + index]
            if news[item].time > contact.time or not news[item].told:
                seen, awareness = contact.seen, contact.awareness
                contacts[run.first + index] = news[item]
                contact.seen, contact.awareness = seen, awareness
        for index in range(run.count):
            marks[contacts[run.first + index].target] = 0


@helper
def _lengthen(run: RunRow, contacts: Contacts, used: Longs) -> int:
    """Add a row to a run, moving it to the end first if need be. Returns the new row's index in the run."""
    if run.first + run.count != used[0]:
        for moved in range(run.count):
            contacts[used[0] + moved] = contacts[run.first + moved]
        run.first = used[0]
    run.count += 1
    used[0] = run.first + run.count
    return run.count - 1


@kernel
@trusting
def trim_contacts(bodies: Bodies, contacts: Contacts, runs: Runs, most: int, ranks: Ranks) -> None:
    """Thin each run to `most`, but for those who are seen. `ranks` is as long as the longest."""
    for slot in range(len(bodies)):
        run: RunRow = runs[slot]
        if run.count > most:
            own, kept = contacts[run.first : run.first + run.count], 0
            for index in range(run.count):
                rank, contact = ranks[index], own[index]
                rank.distance, rank.agent_id = _remoteness(bodies, slot, contact), contact.target_id
            cut = rank_at(ranks, run.count, most)
            for contact in own:
                own[kept] = contact
                kept += contact.seen | is_ahead(_remoteness(bodies, slot, contact), contact.target_id, cut)
            run.count = kept


@helper
def _remoteness(bodies: Bodies, slot: int, contact: ContactRow) -> float:
    """First come those it sees, then those it is aware of, then those it remembers: each nearest first."""
    body = bodies[contact.target]
    if contact.seen:
        return -1.0
    if not body.alive or body.id != contact.target_id:
        return math.inf
    return squared_distance(bodies[slot], body) + (0.0 if contact.awareness > 0.0 else _BEYOND_ANY)


@kernel
@trusting
def mark_seen(
    bodies: Bodies, contacts: Contacts, runs: Runs, slots: Longs, ids: LongGrid, is_seen: BoolGrid
) -> None:
    """Set the cells whose id the row's slot sees. `ids` has a row for each slot, or one for all."""
    for row in range(len(slots)):
        run: RunRow = runs[slots[row]]
        asked, answers = ids[row % len(ids)], is_seen[row]
        for contact in contacts[run.first : run.first + run.count]:
            target, target_id = bodies[contact.target], contact.target_id
            if contact.seen and target.alive and target.id == target_id:
                for column in range(len(asked)):
                    answers[column] |= asked[column] == target_id


@kernel
@trusting
def erase_contacts(
    bodies: Bodies, old: Contacts, runs: Runs, is_erased: Flags, out: ContactBuffers
) -> tuple[int, int]:
    """Write the contacts with all but some slots, and a change for each that is lost. Returns both counts."""
    written = changed = 0
    for slot in range(len(bodies)):
        run, first = runs[slot], written
        for index in range(run.first, run.first + run.count):
            contact, target = old[index], bodies[old[index].target]
            if not (is_erased[contact.target] and target.id == contact.target_id):
                out.contacts[written] = contact
                written += 1
            elif contact.seen:
                changed = _note(out.changes, changed, bodies[slot].id, contact, target, LOST)
        out.runs[slot].first, out.runs[slot].count = first, written - first
    return written, changed
