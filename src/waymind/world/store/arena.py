"""Storage for runs of rows of any length, such as routes. Packing rewrites its owners' `first`."""

from operator import setitem
from typing import Annotated, Any, Generic

import numpy as np

from waymind.core.arrays import Layout, Longs, Row, Table, dtype_of, new_table
from waymind.core.atomic import atomically
from waymind.core.stateful import check_layout


class Arena(Generic[Row]):
    """Runs are appended and never freed one by one: when room runs out, the live ones are packed.

    `used` is an array of one number, so that the kernel that appends a run also counts it.
    """

    def __init__(self, row: type[Row]) -> None:
        self.rows = new_table(row, 0)
        self.used: Longs = np.zeros(1, np.int64)
        self._row = row

    def __getstate__(self) -> tuple[type[Row], Table[Row], int]:
        return self._row, self.rows[: self.used[0]], len(self.rows)

    def __setstate__(self, saved: tuple[type[Row], Table[Row], int]) -> None:
        self._row, rows, capacity = saved
        check_layout(rows, Annotated[Any, Layout(dtype_of(self._row))], f"an arena of {self._row.__name__}")
        self.rows, self.used = new_table(self._row, capacity), np.zeros(1, np.int64)
        self.append(rows)

    def fill(self, rows: Table[Row]) -> None:
        """Take over a table as all that a new arena holds."""
        self.rows, self.used[0] = rows, len(rows)

    def reserve(self, count: int, owners: Table[Any]) -> None:
        """Make room after `used`. The owners' `first` and `count` name the live runs, maybe shared."""
        if self.used[0] + count <= len(self.rows):
            return
        live = np.flatnonzero(owners["count"])
        firsts, index, inverse = np.unique(owners["first"][live], return_index=True, return_inverse=True)
        counts = owners["count"][live][index]
        packed, used = counts.cumsum() - counts, int(counts.sum())
        rows = new_table(self._row, 3 * used + 2 * count)
        rows[:used] = self.rows.take(np.repeat(firsts - packed, counts) + np.arange(used))
        atomically(
            (setattr, self, "rows", rows),
            (setitem, self.used, 0, used),
            (setitem, owners["first"], live, packed[inverse]),
        )

    def append(self, rows: Table[Row]) -> int:
        """Store rows in room that has been reserved, and return where they start."""
        first = int(self.used[0])
        self.rows[first : first + len(rows)] = rows
        self.used[0] += len(rows)
        return first
