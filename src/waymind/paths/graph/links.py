"""A level's links as hops for one body: their ends fitted to it, and barred by doors that it cannot open."""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Longs, Points, are_equal, new_table
from waymind.level.doors import Keys
from waymind.level.grid import Grid, Links
from waymind.level.rects import Rect
from waymind.paths.graph.lattice import NO_NODE, HopRow, Hops, Lattice, LinkHops
from waymind.paths.graph.snap import fit_points, snap_points


class _TightEnds(NamedTuple):
    """The ends of links that are too near a wall for the widest body of a kind."""

    given: Points
    widest: Points  # where that body enters and leaves
    entry_rows: Longs
    exit_rows: Longs

    def move(self, hops: Hops, rows: Longs, places: Points) -> None:
        """`rows` says where the links are among `hops`."""
        for end, at in ("entry", rows[self.entry_rows]), ("exit", rows[self.exit_rows]):
            hops[f"{end}_x"][at], hops[f"{end}_y"][at] = places.T


class FittedLinks:
    """They are fitted to the widest body of a kind, whose nodes at the ends are those of all."""

    indexed: LinkHops
    _barred: bytes  # as they were last marked

    def __init__(self, grid: Grid, abilities: int) -> None:
        self._grid, self._abilities = grid, abilities
        self._links: Links | None = None  # the level's table, when they were fitted
        self._tight: _TightEnds | None = None
        self._narrowed: tuple[Hops, float] | None = None  # the table and the radius, when it was last done
        self._take(new_table(HopRow, 0))

    def are_stale(self, reshaped: list[Rect]) -> bool:
        """Whether the links have changed, or an end of one lies in a rectangle."""
        links = self._grid.links
        if not (len(links) or len(self.indexed.hops)):
            return False
        if links is not self._links:
            return True
        x, y = self._ends
        return any(((x >= r.left) & (x < r.right) & (y >= r.top) & (y < r.bottom)).any() for r in reshaped)

    def fit(self, lattice: Lattice) -> bool:
        """Returns whether the hops are now others."""
        links = self._links = self._grid.links
        self._ends = [np.concatenate([links[f"start_{axis}"], links[f"end_{axis}"]]) for axis in "xy"]
        hops, tight = _link_hops(links, lattice, self._abilities)
        if self._tight:
            self._tight.move(self.indexed.hops, np.arange(len(self.indexed.hops)), self._tight.widest)
        self._tight, self._narrowed = tight if len(tight.given) and lattice.width == 1 else None, None
        self.indexed.hops["is_barred"] = False
        are_new = not are_equal(hops, self.indexed.hops)
        self._take(hops if are_new else self.indexed.hops)
        return are_new

    def narrow(self, lattice: Lattice) -> None:
        """Move the ends, here and among all the hops, as near to where they were given as a body fits."""
        last, tight = self._narrowed, self._tight
        if tight and not (last and last[0] is lattice.hops and last[1] == lattice.radius):
            places, self._narrowed = tight.given.copy(), None
            fit_points(lattice, places)
            for hops in self.indexed.hops, lattice.hops:
                tight.move(hops, np.flatnonzero(hops["is_link"]), places)
            self._narrowed = lattice.hops, lattice.radius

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


def _link_hops(links: Links, lattice: Lattice, abilities: int) -> tuple[Hops, _TightEnds]:
    """Two rows for each link that the body may use and can get to both ends of."""
    links = links[abilities >> links["traversal"].astype(np.int64) & 1 == 1]
    ends = np.stack([links[name] for name in ("start_x", "start_y", "end_x", "end_y")], axis=1)
    given, nodes = ends.reshape(-1, 2).copy(), np.zeros((len(links), 2), np.int64)
    snap_points(lattice, ends.reshape(-1, 2), False, nodes.reshape(-1))
    hops = new_table(HopRow, (len(links), 2))
    hops["source"], hops["target"], hops["toll"] = nodes, nodes[:, ::-1], links["cost"][:, None]
    hops["entry_x"], hops["entry_y"] = ends[:, 0::2], ends[:, 1::2]
    hops["exit_x"], hops["exit_y"] = ends[:, 2::-2], ends[:, 3::-2]
    for name in "height", "obstacle", "traversal", "is_instant":
        hops[name] = links[name][:, None]
    hops["is_link"] = hops["outward"] = hops["inward"] = True
    hops["inward"][:, 0] = hops["outward"][:, 1] = ~links["one_way"]
    kept = np.flatnonzero((nodes != NO_NODE).all(axis=1).repeat(2))
    kept = kept[np.argsort(nodes.ravel()[kept], kind="stable")]
    rows, places = np.zeros(len(given), np.int64), ends.reshape(-1, 2)
    rows[kept] = np.arange(len(kept))
    tight = kept[(places != given).any(axis=1)[kept]]
    return hops.ravel().take(kept), _TightEnds(given[tight], places[tight], rows[tight], rows[tight ^ 1])
