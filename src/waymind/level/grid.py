"""The arrays behind a level, and the journal by which derived data catches up with its edits."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from operator import setitem
from typing import Any, TypeAlias

import numpy as np

from waymind.core.arrays import BoolGrid, ByteGrid, Int32, IntGrid, Record, Table, new_table
from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful
from waymind.level.frame import Frame
from waymind.level.rects import Patch, Rect
from waymind.level.stacks import Stack, Stacks

JOURNAL_LENGTH = 4096


class LinkRow(Record):
    start_x: float
    start_y: float
    end_x: float
    end_y: float
    cost: float
    height: float
    one_way: bool
    traversal: Int32
    obstacle: int


Links: TypeAlias = Table[LinkRow]


class Grid(Stateful):
    """What kernels read, all in cell units. Tables may be replaced by an edit, so keep none across one."""

    frame: Saved[Frame]
    stacks: Saved[Stacks]
    stack_ids: Saved[IntGrid]
    states: Saved[ByteGrid]
    opacity: Saved[ByteGrid]
    links: Saved[Links]  # the enabled ones, by id; a new array after each change
    version: Saved[int]
    moves: Saved[int]  # of obstacles to other cells, which is no edit while one is switched off
    _journal: Saved[deque[Rect]]

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.stacks = Stacks()
        self.stack_ids = np.zeros(frame.shape, np.int32)
        self.states = np.zeros(frame.shape, np.uint8)
        self.opacity = np.zeros(frame.shape, np.uint8)
        self.links = new_table(LinkRow, 0)
        self.version = self.moves = 0
        self._journal = deque(maxlen=JOURNAL_LENGTH)

    def changes_since(self, version: int) -> list[Rect]:
        """Rectangles that hold every cell edited since a version, and both ends of every edited link."""
        missed = self.version - version
        if missed > len(self._journal):
            return [Rect(0, 0, self.frame.columns, self.frame.rows)]
        return list(dict.fromkeys(islice(reversed(self._journal), missed)))

    def fill(self, walls: BoolGrid) -> None:
        """Lay the plain walls of a new level."""
        self.stack_ids[:] = self.states[:] = self.opacity[:] = walls

    def edit(self, patch: Patch, change: Callable[[Stack], Stack]) -> None:
        """Apply a change to the stack in each cell of a patch."""
        window, mask = patch.rect.slices, patch.mask
        old = self.stack_ids[window][mask]
        if not len(old):
            return
        replacement = np.zeros(len(self.stacks.contents), np.int32)
        replacement[old] = 1
        for stack_id in np.flatnonzero(replacement).tolist():
            replacement[stack_id] = self.stacks.intern(change(self.stacks.contents[stack_id]))
        new = replacement[old]
        if (new != old).any():
            self._commit(
                [patch.rect],
                (setitem, self.stack_ids[window], mask, new),
                (setitem, self.states[window], mask, self.stacks.table["state"][new]),
                (setitem, self.opacity[window], mask, self.stacks.table["opacity"][new]),
            )

    def add_link(self, link: Links) -> None:
        """Add a table of one link, unless that is there already."""
        if link["obstacle"][0] in self.links["obstacle"]:
            return
        links = np.insert(self.links, np.searchsorted(self.links["obstacle"], link["obstacle"]), link)
        self._commit(_ends_of(link), (setattr, self, "links", links))

    def remove_link(self, obstacle: int) -> None:
        removed = self.links["obstacle"] == obstacle
        self._commit(_ends_of(self.links[removed]), (setattr, self, "links", self.links[~removed]))

    def _commit(self, dirty: list[Rect], *writes: tuple[Any, ...]) -> None:
        """Make an edit's writes and its entries in the journal, as one."""
        atomically(
            *writes, (self._journal.extend, dirty), (setattr, self, "version", self.version + len(dirty))
        )


def _ends_of(links: Links) -> list[Rect]:
    ends = [(int(link[f"{end}_x"]), int(link[f"{end}_y"])) for link in links for end in ("start", "end")]
    return [Rect(column, row, column + 1, row + 1) for column, row in ends]
