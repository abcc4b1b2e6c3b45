"""Keeps what each agent sees, remembers and is told, and reports who is suspected, spotted and lost."""

from operator import setitem

import numpy as np
from numpy.typing import ArrayLike

from waymind.core.arrays import BoolGrid, LongGrid, Longs, Table, joined, new_table, with_room
from waymind.core.atomic import atomically
from waymind.core.limits import MAX_TRACKED, MAX_TRACKED_IN_ALL
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.threads import run_in_parts
from waymind.level.frame import Frame
from waymind.sight.light import lights_of
from waymind.sight.lines import rounding_of
from waymind.sight.occluders import occluders_of
from waymind.world.perception.contacts import (
    NEVER,
    ChangeRow,
    ContactBuffers,
    ContactRow,
    Contacts,
    RunRow,
    Runs,
    SightingRow,
    Sightings,
    erase_contacts,
    is_remembered,
    mark_seen,
    take_in_news,
    trim_contacts,
    update_contacts,
)
from waymind.world.perception.ranks import RankRow, Ranks
from waymind.world.perception.sensors import SensorRow, Sensors, sensors_for
from waymind.world.perception.vision import (
    EYES_A_THREAD,
    TargetGrid,
    find_sightings,
    light_targets,
    new_target_grid,
    sort_by_density,
    sort_targets,
)
from waymind.world.senses import Senses
from waymind.world.store.arena import Arena
from waymind.world.store.reports import SUSPECTED, SightReport
from waymind.world.store.state import State

_CONTACTS_A_THREAD = 25_000  # a few eyes in a dense crowd are as much work as many
_MOST_SPARE_ROWS = 100_000  # beyond which buffers grow in smaller strides
_NO_SIGHTINGS = new_table(SightingRow, 0)
_NO_RANKS = new_table(RankRow, 0)


class Perception(Stateful):
    sensors: Saved[Sensors]  # by slot
    senses: Saved[dict[int, Senses]]  # by slot, of those that have any
    _contacts: Saved[Arena[ContactRow]]
    _runs: Saved[Runs]  # by slot
    _targets: Scratch[TargetGrid]
    _sightings: Scratch[dict[int, tuple[Ranks, Sightings]]]  # by part
    _buffers: Scratch[ContactBuffers]

    def __init__(self) -> None:
        self.sensors, self.senses = new_table(SensorRow, 0), {}
        self._contacts, self._runs = Arena(ContactRow), new_table(RunRow, 0)
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._targets, self._buffers = _new_scratch(len(self._runs))
        self._sightings = {}

    @property
    def in_use(self) -> bool:
        return bool(self.senses or self._contacts.used[0])

    @property
    def all_contacts(self) -> tuple[Contacts, Runs]:
        """For kernels to read, until the next change."""
        return self._contacts.rows, self._runs

    def make_room(self, slots: int) -> None:
        """Have rows for at least so many slots."""
        if slots > len(self._runs):
            runs = with_room(self._runs, slots)
            targets, buffers = _new_scratch(len(runs))
            sensors = with_room(self.sensors, slots)
            atomically(
                (setattr, self, "sensors", sensors),
                (setattr, self, "_runs", runs),
                (setattr, self, "_targets", targets),
                (setattr, self, "_buffers", buffers),
            )

    def on_add(self, state: State, slots: Longs, senses: Senses | None) -> None:
        self.sensors["visibility"][slots] = 1.0
        self.equip(state, slots, senses)

    def on_remove(self, state: State, slot: int) -> None:
        """Others lose it in the next step."""
        self.sensors[slot : slot + 1] = new_table(SensorRow, 1)
        self._runs["count"][slot] = 0
        self.senses.pop(slot, None)

    def equip(self, state: State, slots: Longs, senses: Senses | None) -> None:
        radii = state.tables.bodies["radius"][slots]
        self.sensors[slots] = sensors_for(senses, state.frame, radii, self.sensors["visibility"][slots])
        if senses is not None:
            self.senses.update(dict.fromkeys(slots.tolist(), senses))
        elif self.senses:
            for slot in slots.tolist():
                self.senses.pop(slot, None)

    def set_visibility(self, slots: int | Longs, visibility: ArrayLike) -> None:
        self.sensors["visibility"][slots] = visibility

    def binned_bodies(self, state: State) -> TargetGrid:
        """All the bodies where they are now. It is scratch, and good until the next step or call."""
        sort_by_density(state.tables.bodies, state.teams.numbers, self._targets)
        return self._targets

    def sees(self, state: State, slots: Longs, ids: LongGrid) -> BoolGrid:
        """Whether each slot sees each of a row of ids: its own, or one for all."""
        is_seen = np.zeros((len(slots), ids.shape[1]), np.bool_)
        mark_seen(state.tables.bodies, self._contacts.rows, self._runs, slots, ids, is_seen)
        return is_seen

    def contacts_of(self, slot: int) -> Contacts:
        """A view, good until the next change. It may still hold agents that have been removed."""
        first, count = self._runs.item(slot)
        return self._contacts.rows[first : first + count]

    def contact(self, slot: int, target_id: int) -> ContactRow | None:
        contacts = self.contacts_of(slot)
        (found,) = (contacts["target_id"] == target_id).nonzero()
        return contacts[found[0]] if len(found) else None

    def memory_of(self, state: State, slot: int, target_id: int) -> ContactRow | None:
        """Its contact with a living agent, if it remembers that one."""
        contact = self.contact(slot, target_id) if target_id in state.slot_of else None
        span = self.sensors["memory_time"][slot]
        return contact if contact is not None and is_remembered(contact["time"], state.time, span) else None

    def memories_of(self, state: State, slot: int) -> Contacts:
        """A new table of the living agents that it remembers, latest first."""
        contacts, bodies = self.contacts_of(slot), state.tables.bodies
        slots, span = contacts["target"], self.sensors["memory_time"][slot]
        is_there = bodies["alive"][slots] & (bodies["id"][slots] == contacts["target_id"])
        kept: Contacts = contacts[is_there & is_remembered(contacts["time"], state.time, span)]
        return kept.take(np.lexsort((kept["target_id"], -kept["time"])))

    def forget(self, slot: int, target_id: int | None) -> None:
        """Forget one agent, or with `None` all."""
        contacts = self.contacts_of(slot)
        contacts["time"][... if target_id is None else contacts["target_id"] == target_id] = NEVER

    def make_strangers(self, state: State, slots: Longs) -> None:
        """Have everyone forget some slots at once. Those who saw one report it lost."""
        if used := int(self._contacts.used[0]):
            bodies, out = state.tables.bodies, _with_room_for(self._buffers, used)
            is_erased = np.zeros(len(bodies), np.bool_)
            is_erased[slots] = True
            self._swap_in(
                state, out, *erase_contacts(bodies, self._contacts.rows, self._runs, is_erased, out)
            )

    def share_memories(self, state: State, slot: int, listeners: Longs) -> None:
        news = self.memories_of(state, slot)
        news["told"] = True
        self.tell(state, listeners, news)

    def tell(self, state: State, listeners: Longs, news: Contacts) -> None:
        """Let some slots know where living agents were, each of whom has at most one row of the news."""
        contacts, runs = self._contacts, self._runs
        contacts.reserve(int(runs["count"][listeners].sum()) + len(listeners) * len(news), runs)
        take_in_news(
            runs, state.teams.numbers, contacts.rows, contacts.used, listeners, news, self._buffers.marks
        )
        self._trim(state, contacts.rows, runs, int(runs["count"][listeners].max(initial=0)))

    def see(self, state: State, dt: float) -> None:
        """Watch for `dt` seconds. The new contacts are made aside, and swapped in with their report."""
        contacts, used = self._contacts, int(self._contacts.used[0])
        sightings = self._find_sightings(state, used) if self.senses else _NO_SIGHTINGS
        if not used and not len(sightings):
            return
        if used > _MOST_SPARE_ROWS:
            used = int(self._runs["count"].sum())  # less the gaps that trimming and sharing leave
        out = _with_room_for(self._buffers, used + len(sightings))
        written, changed = update_contacts(
            state.tables.bodies, self.sensors, contacts.rows, self._runs, sightings, state.time, dt, out
        )
        if written > MAX_TRACKED:
            self._trim(
                state, out.contacts, out.runs, int(out.runs["count"][: len(state.tables.bodies)].max())
            )
        self._swap_in(state, out, written, changed)

    @property
    def _most_tracked(self) -> int:
        return max(MAX_TRACKED, MAX_TRACKED_IN_ALL // max(len(self.senses), 1))

    def _trim(self, state: State, contacts: Contacts, runs: Runs, longest: int) -> None:
        if longest > (most := self._most_tracked):
            trim_contacts(state.tables.bodies, contacts, runs, most, new_table(RankRow, longest))

    def _swap_in(self, state: State, out: ContactBuffers, written: int, changed: int) -> None:
        contacts = self._contacts
        atomically(
            (setattr, self, "_buffers", ContactBuffers(contacts.rows, self._runs, out.changes, out.marks)),
            (setattr, self, "_runs", out.runs),
            (setattr, contacts, "rows", out.contacts),
            (setitem, contacts.used, 0, written),
            (state.reports.extend, [_report_of(out.changes[:changed], state.frame)] if changed else ()),
        )

    def _find_sightings(self, state: State, contacts: int) -> Sightings:
        bodies = state.tables.bodies
        sort_targets(bodies, self.sensors, state.teams.numbers, rounding_of(state.frame), self._targets)
        if state.grid.lighting.has_dark:
            light_targets(lights_of(state.grid), self._targets)
        level, most = (occluders_of(state.grid), state.grid.opacity.ravel()), self._most_tracked
        scene = bodies, self.sensors, self._contacts.rows, self._runs, self._targets, *level

        def work(part: int, start: int, stop: int) -> Sightings:
            ranks, out = self._sightings.get(part, (_NO_RANKS, _NO_SIGHTINGS))
            while (count := find_sightings(*scene, start, stop, most, ranks, out)) > len(out):
                ranks, out = new_table(RankRow, 2 * count), new_table(SightingRow, 2 * count)
                self._sightings[part] = ranks, out
            return out[:count]

        worth = max(len(self.senses) // EYES_A_THREAD, contacts // _CONTACTS_A_THREAD)
        parts = run_in_parts(work, len(bodies), min(state.threads, worth), grain=1)
        return parts[0] if len(parts) == 1 else joined(*parts)


def _report_of(changes: Table[ChangeRow], frame: Frame) -> SightReport:
    return SightReport(
        [
            (observer, target, kind, frame.to_world(x, y) if kind == SUSPECTED else None)
            for observer, target, kind, x, y in changes.tolist()
        ]
    )


def _new_scratch(slots: int) -> tuple[TargetGrid, ContactBuffers]:
    runs, marks = new_table(RunRow, slots), np.zeros(slots, np.int32)
    return new_target_grid(slots), ContactBuffers(
        new_table(ContactRow, 0), runs, new_table(ChangeRow, 0), marks
    )


def _with_room_for(buffers: ContactBuffers, rows: int) -> ContactBuffers:
    """Buffers with room for this many rows and not very many more. What they hold may be lost."""
    if rows <= len(buffers.contacts) <= 8 * rows + 256 and 2 * rows <= len(buffers.changes):
        return buffers
    rows += min(rows // 2, _MOST_SPARE_ROWS + rows // 16)
    return buffers._replace(contacts=new_table(ContactRow, rows), changes=new_table(ChangeRow, 2 * rows))
