"""The arrays behind a level, and the journal by which derived data catches up with its edits."""

from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Annotated, TypeAlias

import numpy as np

from waymind.core.arrays import BoolGrid, ByteGrid, IntGrid, Layout, Table, record
from waymind.level.frame import Frame
from waymind.level.raster import Patch, Rect
from waymind.level.stacks import Stack, Stacks

JOURNAL_LENGTH = 4096

LINK = record(
    start_x=np.float64,
    start_y=np.float64,
    end_x=np.float64,
    end_y=np.float64,
    cost=np.float64,
    height=np.float64,
    one_way=np.bool_,
    traversal=np.int32,
    obstacle=np.int64,
)
Links: TypeAlias = Annotated[Table, Layout(LINK)]


class Grid:
    """What kernels read, all in cell units. Tables may be replaced by an edit, so keep none across one."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.stacks = Stacks()
        self.stack_ids: IntGrid = np.zeros(frame.shape, np.int32)
        self.states: ByteGrid = np.zeros(frame.shape, np.uint8)
        self.opacity: ByteGrid = np.zeros(frame.shape, np.uint8)
        self.links: Links = np.zeros(0, LINK)  # the enabled ones, by id; a new array after each change
        self.version = 0
        self._journal: deque[Rect] = deque(maxlen=JOURNAL_LENGTH)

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
            self.stack_ids[window][mask] = new
            self.states[window][mask] = self.stacks.table["state"][new]
            self.opacity[window][mask] = self.stacks.table["opacity"][new]
            self._note(patch.rect)

    def add_link(self, link: Links) -> None:
        self.links = np.insert(self.links, np.searchsorted(self.links["obstacle"], link["obstacle"]), link)
        self._note_ends(link)

    def remove_link(self, obstacle: int) -> None:
        removed = self.links["obstacle"] == obstacle
        self._note_ends(self.links[removed])
        self.links = self.links[~removed]

    def _note_ends(self, link: Links) -> None:
        for end in "start", "end":
            column, row = int(link[f"{end}_x"][0]), int(link[f"{end}_y"][0])
            self._note(Rect(column, row, column + 1, row + 1))

    def _note(self, rect: Rect) -> None:
        self._journal.append(rect)
        self.version += 1
