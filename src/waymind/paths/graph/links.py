"""A level's links as hops for one body: their ends fitted to it, and barred by doors that it cannot open."""

import numpy as np

from waymind.core.arrays import Flags, are_equal, new_table
from waymind.level.doors import Keys
from waymind.level.grid import Grid, Links
from waymind.level.rects import Rect
from waymind.paths.graph.hops import merged
from waymind.paths.graph.lattice import NO_NODE, HopRow, Hops, Lattice, LinkHops
from waymind.paths.graph.snap import snap_points


class FittedLinks:
    indexed: LinkHops
    _barred: bytes  # as they were last marked

    def __init__(self, grid: Grid, abilities: int) -> None:
        self._grid, self._abilities = grid, abilities
        self._links: Links | None = None  # the level's table, when they were fitted
        self._radius = 0.0
        self._take(new_table(HopRow, 0))

    def are_stale(self, radius: float, reshaped: list[Rect]) -> bool:
        """Whether the links or the radius have changed, or an end of a link lies in a rectangle."""
        links = self._grid.links
        if not (len(links) or len(self.indexed.hops)):
            return False
        if links is not self._links or radius != self._radius:
            return True
        x, y = self._ends
        return any(((x >= r.left) & (x < r.right) & (y >= r.top) & (y < r.bottom)).any() for r in reshaped)

    def fit(self, lattice: Lattice) -> bool:
        """Returns whether the hops are now others."""
        links = self._links = self._grid.links
        self._radius = lattice.radius
        self._ends = [np.concatenate([links[f"start_{axis}"], links[f"end_{axis}"]]) for axis in "xy"]
        hops = _link_hops(links, lattice, self._abilities)
        self.indexed.hops["is_barred"] = False
        are_new = not are_equal(hops, self.indexed.hops)
        self._take(hops if are_new else self.indexed.hops)
        return are_new

    def bar(self, all_hops: Hops, keys: Keys) -> bool:
        """Mark the links, here and among all the hops of the lattice. Returns whether any has changed."""
        if not (self._grid.has_doors and len(self._rows)):
            return False
        barred = _barred(self._grid, keys)[self._rows]
        self.indexed.hops["is_barred"] = all_hops["is_barred"][all_hops["is_link"]] = barred
        old, self._barred = self._barred, barred.tobytes()
        return old != self._barred

    def _take(self, hops: Hops) -> None:
        grid = self._grid
        areas = grid.area_ids.take(hops["source"]) if grid.area_count else np.zeros(len(hops), np.uint16)
        order = np.argsort(areas, kind="stable")
        self.indexed = LinkHops(hops, order, np.searchsorted(areas[order], np.arange(grid.area_count + 2)))
        self._rows = np.searchsorted(grid.links["obstacle"], hops["obstacle"])
        self._barred = b""


def _barred(grid: Grid, keys: Keys) -> Flags:
    barred: Flags = grid.links["is_shut" if keys is None else "is_locked"].copy()
    if keys and barred.any():
        for door in grid.doors_locked_with(keys):
            barred &= grid.links["obstacle"] != door
    return barred


def _link_hops(links: Links, lattice: Lattice, abilities: int) -> Hops:
    """Two rows for each link that the body may use and can get to both ends of."""
    links = links[abilities >> links["traversal"].astype(np.int64) & 1 == 1]
    ends = np.stack([links[name] for name in ("start_x", "start_y", "end_x", "end_y")], axis=1)
    nodes = np.zeros((len(links), 2), np.int64)
    snap_points(lattice, ends.reshape(-1, 2), False, nodes.reshape(-1))
    hops = new_table(HopRow, (len(links), 2))
    hops["source"], hops["target"], hops["toll"] = nodes, nodes[:, ::-1], links["cost"][:, None]
    hops["entry_x"], hops["entry_y"] = ends[:, 0::2], ends[:, 1::2]
    hops["exit_x"], hops["exit_y"] = ends[:, 2::-2], ends[:, 3::-2]
    for name in "height", "obstacle", "traversal", "is_instant":
        hops[name] = links[name][:, None]
    hops["is_link"] = hops["outward"] = hops["inward"] = True
    hops["inward"][:, 0] = hops["outward"][:, 1] = ~links["one_way"]
    return merged(hops[(nodes != NO_NODE).all(axis=1)].ravel())
