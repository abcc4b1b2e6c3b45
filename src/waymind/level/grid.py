"""The arrays behind a level, and the journal by which derived data catches up with its edits."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from itertools import islice
from operator import setitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from waymind.core.arrays import BoolGrid, ByteGrid, Int32, IntGrid, Record, Table, joined, new_table
from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful
from waymind.level.area_ids import NO_AREA, NO_AREAS, AreaIds
from waymind.level.doors import Door, Keys, Swing, can_open, muffle_in_cells
from waymind.level.frame import Frame
from waymind.level.lamps import Lighting
from waymind.level.rects import Patch, Rect
from waymind.level.shapes import Matter, door_of
from waymind.level.stacks import Stack, Stacks, spliced

JOURNAL_LENGTH = 4096
_MOST_LINKS_LISTED = 64  # in one edit: more are noted as an edit of all the level
BEFORE_ANY_EDIT = -1  # a version since which all of the level has changed


class LinkRow(Record):
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    cost: float
    height: float
    one_way: bool
    traversal: Int32
    is_instant: bool  # whether a body is never between its ends, as on any link between areas
    is_shut: bool  # by a door
    is_locked: bool  # by one that takes a key
    muffle: float  # what it adds to the distance of a sound
    obstacle: int


Links: TypeAlias = Table[LinkRow]


class Edit(NamedTuple):
    rect: Rect
    swing: Swing | None


class Grid(Stateful):
    """What kernels read, all in cell units. Tables may be replaced by an edit, so keep none across one."""

    frame: Saved[Frame]
    stacks: Saved[Stacks]
    stack_ids: Saved[IntGrid]
    states: Saved[ByteGrid]
    opacity: Saved[ByteGrid]
    open_states: Saved[ByteGrid]  # with every door open. It is `states` itself until there has been a door
    area_ids: Saved[AreaIds]
    area_count: Saved[int]
    links: Saved[Links]  # those that can be taken, by id; a new array after each change but a swing
    lighting: Saved[Lighting]
    has_doors: Saved[bool]  # whether it has ever had one
    _locks: Saved[dict[Hashable, dict[int, Rect]]]  # by key: where the shut doors are that take it
    version: Saved[int]
    moves: Saved[int]  # and other changes of obstacles, which are no edits while one is switched off
    _journal: Saved[deque[Edit]]

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.stacks = Stacks()
        self.stack_ids = np.zeros(frame.shape, np.int32)
        self.states = self.open_states = np.zeros(frame.shape, np.uint8)
        self.opacity = np.zeros(frame.shape, np.uint8)
        self.links = new_table(LinkRow, 0)
        self.area_ids, self.area_count = NO_AREAS, 0
        self.lighting = Lighting()
        self.has_doors, self._locks = False, {}
        self.version = self.moves = 0
        self._journal = deque(maxlen=JOURNAL_LENGTH)

    def changes_since(self, version: int, keys: Keys = None) -> list[Rect]:
        """Rectangles that hold every cell edited since a version, and both ends of every edited link.

        The swings of doors that can be opened with `keys` are left out.
        """
        entries = self.edits_since(version)
        return list(
            dict.fromkeys(rect for rect, swing in entries if not (swing and can_open(swing.door, keys)))
        )

    def swings_since(self, version: int) -> list[Swing | None]:
        """For each edit since a version, the door that it has opened or shut, or `None`."""
        return [entry.swing for entry in self.edits_since(version)]

    def edits_since(self, version: int) -> Iterable[Edit]:
        """The latest comes first."""
        missed = self.version - version
        if missed > len(self._journal):
            return [Edit(Rect(0, 0, self.frame.columns, self.frame.rows), None)]
        return islice(reversed(self._journal), missed)

    def forget_edits(self, version: int) -> None:
        """Take up a version with an empty journal. Nothing may have been derived from the grid yet."""
        self.version = version
        self._journal.clear()

    def doors_locked_with(self, keys: Iterable[Hashable]) -> dict[int, Rect]:
        """The shut doors that take any of some keys, and where they are."""
        return {door: rect for key in keys for door, rect in self._locks.get(key, {}).items()}

    def fill(self, walls: BoolGrid) -> None:
        """Lay the plain walls of a new level."""
        self.stack_ids[:] = self.states[:] = self.opacity[:] = walls

    def fill_stacks(self, stack_ids: IntGrid, area_ids: AreaIds) -> None:
        """Lay all the cells of a new level that is joined from others, or loaded."""
        self.stack_ids, self.area_ids, self.area_count = stack_ids, area_ids, int(area_ids.max(initial=0))
        self.open_states[:] = self.stacks.table["open_state"].take(stack_ids)
        self.states[:] = self.stacks.table["state"].take(stack_ids)
        self.opacity[:] = self.stacks.table["opacity"].take(stack_ids)
        self.stacks.recount(np.bincount(stack_ids.ravel()).tolist())

    def admit(self, obstacle: int, matter: Matter, rect: Rect) -> None:
        """Let the cells of a rectangle hold an obstacle."""
        if door := door_of(matter):
            if self.open_states is self.states:
                self.open_states = self.states.copy()
            self._note_shut(obstacle, door, rect)
        self.stacks.admit(obstacle, matter)

    def lay(self, obstacle: int, matter: Matter, patch: Patch, swing: Swing | None = None) -> None:
        self.admit(obstacle, matter, patch.rect)
        self.edit(patch, partial(spliced, obstacle, (obstacle,)), swing)

    def lift(self, obstacle: int, matter: Matter, patch: Patch, swing: Swing | None = None) -> None:
        self.edit(patch, partial(spliced, obstacle, ()), swing)
        self.stacks.forget(obstacle)
        self._note_open(obstacle, door_of(matter))

    def edit(self, patch: Patch, change: Callable[[Stack], Stack], swing: Swing | None = None) -> None:
        """Apply a change to the stack in each cell of a patch. What lies between areas stays wall."""
        window, mask = patch.rect.slices, patch.mask
        if self.area_count:
            mask = mask & (self.area_ids[window] != NO_AREA)
        old = self.stack_ids[window][mask]
        if not len(old):
            return
        stacks, replacement = self.stacks, np.bincount(old)
        (present,) = replacement.nonzero()
        before, cells = present.tolist(), replacement[present].tolist()
        after = stacks.intern_all([change(stacks.contents[stack_id]) for stack_id in before])
        if after != before:
            replacement[present] = after
            new, table = replacement[old], stacks.table
            self._commit(
                [patch.rect],
                swing,
                (setitem, self.stack_ids[window], mask, new),
                (setitem, self.open_states[window], mask, table["open_state"][new]),
                (setitem, self.states[window], mask, table["state"][new]),
                (setitem, self.opacity[window], mask, table["opacity"][new]),
                *stacks.moving(before, after, cells),
            )
        stacks.free_vacant()

    def add_link(self, link: Links) -> None:
        """Add a table of one link, unless that is there already."""
        if link["obstacle"][0] in self.links["obstacle"]:
            return
        at = np.searchsorted(self.links["obstacle"], link["obstacle"][0])
        links = joined(self.links[:at], link, self.links[at:])
        self._commit(_ends_of(link), None, (setattr, self, "links", links))

    def remove_link(self, obstacle: int) -> None:
        removed = self.links["obstacle"] == obstacle
        self._commit(_ends_of(self.links[removed]), None, (setattr, self, "links", self.links[~removed]))

    def match_links(self, links: Links) -> None:
        """Add those of some links whose ids are new, and remove any whose ids are not among them."""
        if np.array_equal(links["obstacle"], self.links["obstacle"]):
            return
        is_kept = np.isin(self.links["obstacle"], links["obstacle"])
        added = links[~np.isin(links["obstacle"], self.links["obstacle"])]
        table = joined(self.links[is_kept], added)
        table = table.take(table["obstacle"].argsort())
        changed, everywhere = joined(self.links[~is_kept], added), Rect(0, 0, *self.frame.shape[::-1])
        rects = _ends_of(changed) if len(changed) <= _MOST_LINKS_LISTED else [everywhere]
        self._commit(rects, None, (setattr, self, "links", table))

    def swing_link(self, obstacle: int, swing: Swing) -> None:
        """Open or shut the door of a link that has been added."""
        at = int(np.searchsorted(self.links["obstacle"], obstacle))
        link, is_shut = self.links[at : at + 1], not swing.opens
        ends = _ends_of(link)
        if is_shut:
            self._note_shut(obstacle, swing.door, ends[0])
        self._commit(
            ends,
            swing,
            (setitem, link, "is_shut", is_shut),
            (setitem, link, "muffle", muffle_in_cells(swing.door, self.frame) if is_shut else 0.0),
            (setitem, link, "is_locked", is_shut and swing.door.key is not None),
        )
        if swing.opens:
            self._note_open(obstacle, swing.door)

    def _note_shut(self, obstacle: int, door: Door, rect: Rect) -> None:
        self.has_doors = True
        if door.key is not None:
            self._locks.setdefault(door.key, {})[obstacle] = rect

    def _note_open(self, obstacle: int, door: Door | None) -> None:
        if door and door.key in self._locks:
            self._locks[door.key].pop(obstacle, None)
            if not self._locks[door.key]:
                del self._locks[door.key]

    def _commit(self, dirty: list[Rect], swing: Swing | None, *writes: tuple[Any, ...]) -> None:
        """Make an edit's writes and its entries in the journal, as one."""
        entries = [Edit(rect, swing) for rect in dirty]
        atomically(
            *writes, (self._journal.extend, entries), (setattr, self, "version", self.version + len(dirty))
        )


def _ends_of(links: Links) -> list[Rect]:
    ends = [(int(link[f"{end}_x"]), int(link[f"{end}_y"])) for link in links for end in ("start", "end")]
    return [Rect(column, row, column + 1, row + 1) for column, row in ends]
