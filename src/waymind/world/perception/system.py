"""The pass that senses: it keeps every agent's contacts, and reports who is spotted and who is lost."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core.arrays import Longs, Row, Table, with_room
from waymind.core.threads import run_in_parts
from waymind.paths.records import joined
from waymind.sight.lines import rounding_of
from waymind.sight.occluders import occluders_of
from waymind.world.handles.events import Lost, Spotted
from waymind.world.perception.contacts import (
    CHANGE,
    CONTACT,
    SIGHTING,
    Contacts,
    Ledger,
    Sightings,
    take_in,
    update_contacts,
)
from waymind.world.perception.senses import SENSOR, Senses, Sensors, sensor_fields
from waymind.world.perception.vision import EYES_A_THREAD, empty_lineup, find_sightings, line_up
from waymind.world.store.arena import Arena
from waymind.world.store.state import State

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent

_CONTACTS_A_THREAD = 25_000  # a few eyes in a dense crowd are as much work as many
_NO_SIGHTINGS = np.zeros(0, SIGHTING)


class _Scratch:
    """Nothing in it outlives a call, so a copy of a world starts with none."""

    def __init__(self, slots: int = 0) -> None:
        self.slots = slots
        self.lineup = empty_lineup(slots)
        self.sightings: dict[int, Sightings] = {}  # by thread
        self.ledger = Ledger(np.zeros(0, CONTACT), np.zeros(0, CHANGE), np.zeros(slots, np.int32))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Scratch, ()


class Perception:
    def __init__(self) -> None:
        self.sensors: Sensors = np.zeros(0, SENSOR)  # by slot
        self.senses: dict[int, Senses] = {}  # by slot, of those that have any
        self._contacts = Arena(CONTACT)
        self._departed: dict[int, Agent] = {}  # by id: the removed, whom others have yet to lose
        self._scratch = _Scratch()

    @property
    def in_use(self) -> bool:
        return bool(self.senses or self._contacts.used)

    def add(self, state: State, slots: Longs, senses: Senses | None) -> None:
        self.sensors = with_room(self.sensors, len(state.tables.bodies))
        self.sensors["visibility"][slots] = 1.0
        self.equip(state, slots, senses)

    def equip(self, state: State, slots: Longs, senses: Senses | None) -> None:
        for name, value in sensor_fields(senses, state.frame, state.tables.bodies["radius"][slots]).items():
            self.sensors[name][slots] = value
        if senses is not None:
            self.senses.update(dict.fromkeys(slots.tolist(), senses))
        elif self.senses:
            for slot in slots.tolist():
                self.senses.pop(slot, None)

    def remove(self, slot: int, agent: Agent) -> None:
        self.sensors[slot] = np.zeros((), SENSOR)
        self.senses.pop(slot, None)
        if self._contacts.used:
            self._departed[agent.id] = agent

    def contacts_of(self, slot: int) -> Contacts:
        """A view, good until the next change. It may still hold agents that have been removed."""
        sensor = self.sensors[slot]
        first = sensor["first"]
        return self._contacts.rows[first : first + sensor["count"]]

    def contact(self, slot: int, target_id: int) -> Row | None:
        contacts = self.contacts_of(slot)
        (found,) = (contacts["target_id"] == target_id).nonzero()
        return contacts[found[0]] if len(found) else None

    def tell(self, state: State, listeners: Longs, news: Contacts) -> None:
        """Let some slots know where living agents were, each of whom has at most one row of the news."""
        contacts, marks = self._contacts, self._scratch_for(state).ledger.marks
        contacts.reserve(
            int(self.sensors["count"][listeners].sum()) + len(listeners) * len(news), self.sensors
        )
        contacts.used = take_in(
            self.sensors, state.teams.numbers, contacts.rows, contacts.used, listeners, news, marks
        )

    def run(self, state: State, dt: float) -> None:
        scratch, contacts = self._scratch_for(state), self._contacts
        sightings = self._look(state, scratch) if self.senses else _NO_SIGHTINGS
        (spare, changes, marks), room = scratch.ledger, contacts.used + len(sightings)
        ledger = Ledger(_fitted(spare, room), _fitted(changes, room), marks)
        contacts.used, changed = update_contacts(
            state.tables.bodies, self.sensors, contacts.rows, sightings, state.time, dt, ledger
        )
        contacts.rows, scratch.ledger = ledger.contacts, Ledger(contacts.rows, ledger.changes, marks)
        if changed:
            handles, slot_of, departed = state.handles, state.slot_of, self._departed
            state.events += [
                (Spotted if seen else Lost)(
                    handles[observer], departed.get(target) or handles[slot_of[target]]
                )
                for observer, seen, target in ledger.changes[:changed].tolist()
            ]
        self._departed.clear()

    def _look(self, state: State, scratch: _Scratch) -> Sightings:
        bodies = state.tables.bodies
        line_up(bodies, self.sensors, state.teams.numbers, rounding_of(state.frame), scratch.lineup)
        level = occluders_of(state.grid), state.grid.opacity.ravel()
        scene = bodies, self.sensors, self._contacts.rows, scratch.lineup, *level

        def look(part: int, start: int, stop: int) -> Sightings:
            out = scratch.sightings.get(part, _NO_SIGHTINGS)
            while (count := find_sightings(*scene, start, stop, out)) > len(out):
                out = scratch.sightings[part] = np.zeros(2 * count, SIGHTING)
            return out[:count]

        worth = max(len(self.senses) // EYES_A_THREAD, self._contacts.used // _CONTACTS_A_THREAD)
        parts = run_in_parts(look, len(bodies), min(state.threads, worth), grain=1)
        return parts[0] if len(parts) == 1 else joined(*parts)

    def _scratch_for(self, state: State) -> _Scratch:
        if self._scratch.slots != len(state.tables.bodies):
            self._scratch = _Scratch(len(state.tables.bodies))
        return self._scratch


def _fitted(table: Table, rows: int) -> Table:
    """A table with room for this many rows and not very many more. What it holds may be lost."""
    return table if rows <= len(table) <= 8 * rows + 256 else np.empty(rows + rows // 2, table.dtype)
