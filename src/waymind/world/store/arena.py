"""Storage for runs of rows of any length, such as routes."""

import numpy as np
from numpy.typing import DTypeLike

from waymind.core.arrays import Table


class Arena:
    """Runs are appended and never freed one by one: when room runs out, the live ones are packed."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.rows: Table = np.zeros(0, dtype)
        self.used = 0

    def reserve(self, count: int, owners: Table) -> None:
        """Make room after `used`. The owners' `first` and `count` name the live runs, maybe shared."""
        if self.used + count <= len(self.rows):
            return
        live = np.flatnonzero(owners["count"])
        firsts, index, inverse = np.unique(owners["first"][live], return_index=True, return_inverse=True)
        counts = owners["count"][live][index]
        packed = counts.cumsum() - counts
        self.used = int(counts.sum())
        rows = np.zeros((3 * self.used + 2 * count, *self.rows.shape[1:]), self.rows.dtype)
        rows[: self.used] = self.rows.take(np.repeat(firsts - packed, counts) + np.arange(self.used), axis=0)
        self.rows = rows
        owners["first"][live] = packed[inverse]

    def append(self, rows: Table) -> int:
        """Store rows in room that has been reserved, and return where they start."""
        first, self.used = self.used, self.used + len(rows)
        self.rows[first : self.used] = rows
        return first
