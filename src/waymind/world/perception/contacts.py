"""Contacts: a row for each agent that another is aware of or remembers, in a run for each observer."""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import Ints, Layout, Longs, Row, Table, record
from waymind.core.jit import helper, kernel, trusting
from waymind.motion.bodies import Bodies
from waymind.world.perception.senses import Sensors, takes_notice

NEVER = -math.inf

CONTACT = record(
    target_id=np.int64,
    target=np.int32,  # its slot
    seen=np.bool_,  # from `Spotted` until `Lost`
    by_sound=np.bool_,
    told=np.bool_,
    awareness=np.float64,
    # How it was when it was last sensed. A glimpse that falls short of spotting it does not count.
    time=np.float64,
    x=np.float64,
    y=np.float64,
    vx=np.float64,
    vy=np.float64,
)
Contacts: TypeAlias = Annotated[Table, Layout(CONTACT)]

SIGHTING = record(observer=np.int32, target=np.int32, rate=np.float64)  # of awareness, a second
Sightings: TypeAlias = Annotated[Table, Layout(SIGHTING)]

CHANGE = record(observer=np.int32, seen=np.bool_, target_id=np.int64)
Changes: TypeAlias = Annotated[Table, Layout(CHANGE)]


class Ledger(NamedTuple):
    """What an update writes. Both tables need room for every old contact and every sighting."""

    contacts: Contacts
    changes: Changes
    marks: Ints  # by slot, and all zero between calls


@helper
def is_remembered(time: float, now: float, memory_time: float) -> bool:
    """Called from Python, it takes an array of times too."""
    return (time > NEVER) & (now - time <= memory_time)


@kernel
@trusting
def update_contacts(
    bodies: Bodies,
    sensors: Sensors,
    old: Contacts,
    sightings: Sightings,
    now: float,
    dt: float,
    ledger: Ledger,
) -> tuple[int, int]:
    """Write the contacts anew, from sightings in the order of their observers. Returns both counts."""
    new, changes, marks = ledger
    written = changed = end = 0
    for slot in range(len(bodies)):
        sensor, first, start = sensors[slot], written, end
        while end < len(sightings) and sightings[end].observer == slot:
            marks[sightings[end].target] = end + 1
            end += 1
        # First the old contacts, which take their marks off, and then the sightings that are still marked.
        for turn in range(sensor.count + end - start):
            contact = new[written]
            if turn < sensor.count:
                new[written] = old[sensor.first + turn]
            else:
                target = sightings[start + turn - sensor.count].target
                if not marks[target]:
                    continue
                _begin(contact, target, bodies[target].id)
            body, was_seen = bodies[contact.target], contact.seen
            is_there = body.alive and body.id == contact.target_id
            if is_there and marks[contact.target]:
                _watch(contact, body, sightings[marks[contact.target] - 1].rate * dt, now)
                marks[contact.target] = 0
            else:
                contact.seen, contact.awareness = False, max(contact.awareness - dt / sensor.calm_time, 0.0)
            if contact.seen != was_seen:
                change = changes[changed]
                change.observer, change.seen, change.target_id = slot, contact.seen, contact.target_id
                changed += 1
            if is_there and (contact.awareness > 0.0 or is_remembered(contact.time, now, sensor.memory_time)):
                written += 1
        sensor.first, sensor.count = first, written - first
    return written, changed


@helper
def _begin(contact: Row, target: int, target_id: int) -> None:
    contact.target, contact.target_id = target, target_id
    contact.seen, contact.awareness, contact.time = False, 0.0, NEVER


@helper
def _watch(contact: Row, body: Row, gain: float, now: float) -> None:
    contact.awareness = min(contact.awareness + gain, 1.0)
    if contact.awareness == 1.0:
        contact.seen, contact.by_sound, contact.told, contact.time = True, False, False, now
        contact.x, contact.y, contact.vx, contact.vy = body.x, body.y, body.vx, body.vy


@kernel
def take_in(
    sensors: Sensors,
    teams: Ints,
    contacts: Contacts,
    used: int,
    listeners: Longs,
    news: Contacts,
    marks: Ints,
) -> int:
    """Give each listener what is later than it knows. A run that grows is moved to after `used`.

    There must be room there for all their runs and all the news for each. Returns the new `used`.
    """
    for slot in listeners:
        sensor = sensors[slot]
        for index in range(sensor.count):
            marks[contacts[sensor.first + index].target] = index + 1
        for item in range(len(news)):
            target = news[item].target
            if target == slot or not takes_notice(teams[slot], teams[target]):
                continue
            index = marks[target] - 1
            if index < 0 or contacts[sensor.first + index].target_id != news[item].target_id:
                if sensor.first + sensor.count != used:
                    for moved in range(sensor.count):
                        contacts[used + moved] = contacts[sensor.first + moved]
                    sensor.first, used = used, used + sensor.count
                _begin(contacts[used], target, news[item].target_id)
                index, sensor.count, used = sensor.count, sensor.count + 1, used + 1
            contact = contacts[sensor.first + index]
            if news[item].time > contact.time or not news[item].told:
                seen, awareness = contact.seen, contact.awareness
                contacts[sensor.first + index] = news[item]
                contact.seen, contact.awareness = seen, awareness
        for index in range(sensor.count):
            marks[contacts[sensor.first + index].target] = 0
    return used
