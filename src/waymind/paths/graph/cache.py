"""Keeps one lattice in step with its level, at a cost that depends on the edits alone."""

import math

import numpy as np

from waymind.core.arrays import Bytes, Flags, FloatGrid, new_table
from waymind.level.doors import Keys, can_open
from waymind.level.grid import Grid
from waymind.level.rects import Patch, Rect, cells_touched
from waymind.level.stacks import FREE, NO_OBSTACLE, TRAVERSABLE
from waymind.paths.delays import NO_DELAYS
from waymind.paths.graph.build import IMPASSABLE, join_nodes, mark_cells, open_nodes
from waymind.paths.graph.hops import (
    CrossingCosts,
    longest_crossing,
    merged,
    with_crossings_renewed,
)
from waymind.paths.graph.lattice import (
    BARRIER,
    BOARDS,
    SOLID,
    WALL,
    HopRow,
    Hops,
    Lattice,
    LinkHops,
    NodeRow,
    line_start,
)
from waymind.paths.graph.links import FittedLinks
from waymind.paths.graph.profile import Profile, width_of
from waymind.paths.graph.regions import CHUNK, Connectivity, Regions, chunk_slices

_NOTHING_CLOSED = Patch(Rect(0, 0, 0, 0), np.zeros((0, 0), np.bool_))
_FLAGS_BY_STATE = np.full(3, IMPASSABLE, np.uint8)
_FLAGS_BY_STATE[[FREE, TRAVERSABLE]] = 0, SOLID | WALL
_NEAR = 32  # cells: edits this close are caught up with together


class LatticeCache:
    """A lattice and what is derived from it. All of it follows from the level as it is, not as it was.

    A door is ground to a body that can open it, and wall to any other. Bodies with different keys share a
    lattice, in which the doors that they differ on are changed as if by an edit.
    """

    def __init__(self, grid: Grid, profile: Profile) -> None:
        self._grid = grid
        self._profile = profile
        self._version: int | None = None  # `None` until it is built, and in the midst of catching up

    def _clear(self) -> None:
        grid, profile = self._grid, self._profile
        rows, columns = grid.frame.shape
        width = width_of(profile.radius)
        self._closed: Patch | None = None
        self._crossings = new_table(HopRow, 0)
        self._longest_crossing = 0
        self._cost_ranges: FloatGrid | None = None  # the least and the most in each chunk
        self._connectivity = Connectivity(columns, rows)
        self._keys = profile.keys
        self._links = FittedLinks(grid, profile.abilities)
        self.links: LinkHops = self._links.indexed
        self._lattice = self._fitted = Lattice(
            nodes=new_table(NodeRow, rows * columns),
            boards=np.zeros(line_start(columns, rows, BOARDS, False, 0), np.int64),
            hops=self._crossings,
            stack_ids=grid.stack_ids.reshape(-1),
            stack_costs=np.zeros(0),
            extra_costs=np.zeros(0),
            delays=NO_DELAYS,
            area_ids=grid.area_ids,
            columns=columns,
            rows=rows,
            width=width,
            offset=width % 2 / 2,
            radius=profile.radius,
            least_cost=1.0,
            uniform=True,
        )

    def lattice(self, profile: Profile, extra_cost: FloatGrid | None, closed: Patch | None) -> Lattice:
        """The lattice as it is now, for a body that shares it. It holds until the next call."""
        radius, keys = profile.radius, profile.keys
        if self._version != self._grid.version or closed is not self._closed or keys != self._keys:
            self._catch_up(radius, keys, closed)
        if self._fitted.radius != radius:
            self._version = None
            self._attach_links(radius, self._crossings, [])
            self._fitted = self._lattice._replace(radius=radius)
            self._version = self._grid.version
        if extra_cost is None:
            return self._fitted
        extra_costs = np.require(extra_cost, np.float64, ("C", "W")).reshape(len(self._fitted.nodes))
        return self._fitted._replace(extra_costs=extra_costs, uniform=False)

    @property
    def known_regions(self) -> Regions:
        return self._connectivity.regions

    def regions(self) -> Regions:
        return self._connectivity.catch_up(self._lattice, self.links.hops)

    def _catch_up(self, radius: float, keys: Keys, closed: Patch | None) -> None:
        is_new = self._version is None
        if is_new:
            self._clear()
        edits = self._edits(keys, closed)
        self._version, self._keys = None, keys  # it is built anew if an interrupt leaves it half done
        stack_flags = self._read_stacks(edits)
        lattice, overlay = self._lattice, closed or _NOTHING_CLOSED
        reshaped = [rect for rect in edits if mark_cells(lattice, rect, stack_flags, *overlay) or is_new]
        for rect in self._around(reshaped, lattice.width // 2):
            open_nodes(lattice, rect)
            self._connectivity.forget(rect)
        crossing_costs = self._crossing_costs(stack_flags)
        # As far as an edit can move the node at the end of a link, or change a crossing.
        affected = self._around(edits, 4 * lattice.width + self._longest_crossing)
        crossings = self._crossings
        if crossing_costs:
            for rect in affected:
                crossings = with_crossings_renewed(crossings, lattice, crossing_costs, rect)
        old_links = self.links.hops
        self._attach_links(radius, crossings, affected if reshaped else [])
        if self.links.hops is not old_links:
            # To block one end of a link is to take a hop from the other too, however far off that is.
            for node in np.setxor1d(old_links["source"], self.links.hops["source"]).tolist():
                row, column = divmod(node, lattice.columns)
                affected.append(Rect(column, row, column + 1, row + 1))
        for rect in affected:
            join_nodes(self._lattice, rect)
        self._fitted = self._lattice._replace(radius=radius)
        self._closed, self._version = closed, self._grid.version

    def _edits(self, keys: Keys, closed: Patch | None) -> list[Rect]:
        if self._version is None:
            return [Rect(0, 0, self._lattice.columns, self._lattice.rows)]
        rects = self._grid.changes_since(self._version, self._keys)
        if keys is not None and self._keys is not None:
            rects += self._grid.doors_locked_with(keys ^ self._keys).values()
        if closed is not self._closed:
            rects += [patch.rect for patch in (self._closed, closed) if patch]
        near: dict[tuple[int, ...], Rect] = {}
        for rect in rects:
            key = tuple(side // _NEAR for side in rect)
            other = near.get(key, rect)
            near[key] = Rect(*map(min, rect[:2], other[:2]), *map(max, rect[2:], other[2:]))
        return self._around(list(near.values()), 0)

    def _around(self, rects: list[Rect], margin: int) -> list[Rect]:
        """Rectangles grown by a margin, or the whole level if that is less work."""
        if not rects:
            return rects
        frame, inside = self._grid.frame, margin - 1  # a rectangle's right and bottom are not in it
        wider = [
            cells_touched(frame, left - margin, top - margin, right + inside, bottom + inside)
            for left, top, right, bottom in rects
        ]
        if len(wider) > 1 and sum(math.prod(rect.shape) for rect in wider) > frame.columns * frame.rows:
            return [Rect(0, 0, frame.columns, frame.rows)]
        return wider

    def _read_stacks(self, edits: list[Rect]) -> Bytes:
        """Take over what each stack costs the body, and return the flags of a cell that holds it."""
        stacks, profile = self._grid.stacks, self._profile
        table = stacks.table[: len(stacks.contents)]
        own = dict(profile.costs)
        by_terrain = [1.0 if profile.ignores_terrain else own.get(t.name, t.cost) for t in stacks.terrains]
        costs = np.array(by_terrain)[table["terrain"]]
        flags: Bytes = _FLAGS_BY_STATE[table["open_state"]]
        flags[table["needs"] & ~profile.abilities != 0] = IMPASSABLE
        if self._grid.has_doors:
            flags[_barred_stacks(self._grid, self._keys)] = IMPASSABLE
        least = most = 1.0
        if set(by_terrain) != {1.0}:
            flags[costs == math.inf] |= SOLID | BARRIER
            least, most = self._cost_range(np.where(flags & BARRIER, math.nan, costs), edits)
            costs[costs == math.inf] = least  # paid only by a body that starts there
        self._lattice = self._lattice._replace(stack_costs=costs, least_cost=least, uniform=least == most)
        return flags

    def _cost_range(self, stack_costs: FloatGrid, edits: list[Rect]) -> tuple[float, float]:
        """The least and the greatest cost on the level. NaN stands for a stack that no path enters."""
        rows, columns = self._grid.frame.shape
        if self._cost_ranges is None:
            self._cost_ranges = np.empty((2, -(-rows // CHUNK), -(-columns // CHUNK)))
            edits = [Rect(0, 0, columns, rows)]
        for bands, strips in map(chunk_slices, edits):
            for band in range(bands.start, bands.stop):
                window = np.s_[band * CHUNK : (band + 1) * CHUNK, strips.start * CHUNK : strips.stop * CHUNK]
                costs = stack_costs.take(self._grid.stack_ids[window])
                starts = np.arange(0, costs.shape[1], CHUNK)
                for ranges, pick in zip(self._cost_ranges, (np.fmin, np.fmax), strict=True):
                    ranges[band, strips] = pick.reduceat(pick.reduce(costs), starts)
        least = float(np.fmin.reduce(self._cost_ranges[0], axis=None))
        most = float(np.fmax.reduce(self._cost_ranges[1], axis=None))
        return (1.0, 1.0) if math.isnan(least) else (least, most)

    def _crossing_costs(self, stack_flags: Bytes) -> CrossingCosts | None:
        """`None` for as long as the level has never had anything that the body can cross."""
        stacks, tile = self._grid.stacks, self._grid.frame.cells_per_tile
        if not (self._longest_crossing or SOLID | WALL in stack_flags.tobytes()):
            return None
        in_use = stacks.table["traversal"][: len(stack_flags)][stack_flags == SOLID | WALL]
        widest = self._lattice.columns + self._lattice.rows
        spans = np.array(
            [min(traversal.max_span * tile, widest) for traversal in stacks.traversals.known], float
        )
        tolls = np.array([traversal.cost * tile for traversal in stacks.traversals.known])
        longest = longest_crossing(spans[in_use].max(initial=0), self._lattice.width)
        self._longest_crossing = max(self._longest_crossing, longest)
        return CrossingCosts(stacks.table, spans, tolls, self._longest_crossing)

    def _attach_links(self, radius: float, crossings: Hops, reshaped: list[Rect]) -> None:
        """Fit the links to the body, and make one table of them and the crossings."""
        lattice, links = self._lattice, self._links
        # Bodies that share a wider lattice must also share the nodes at the ends.
        radius = radius if lattice.width == 1 else lattice.radius
        are_new = links.are_stale(radius, reshaped) and links.fit(lattice._replace(radius=radius))
        self.links, are_new = links.indexed, are_new or crossings is not self._crossings
        if are_new:
            hops = merged(crossings, self.links.hops) if len(self.links.hops) else crossings
            self._crossings, self._lattice = crossings, lattice._replace(hops=hops)
        if links.bar(self._lattice.hops, self._keys) or are_new:
            self._connectivity.forget_hops()


def _barred_stacks(grid: Grid, keys: Keys) -> Flags:
    """Which hold a door that a body cannot open."""
    stacks = grid.stacks
    table = stacks.table[: len(stacks.contents)]
    if keys is None:
        return np.asarray(table["door"] != NO_OBSTACLE)
    barred = table["is_locked"].copy()
    for door in grid.doors_locked_with(keys):
        for stack_id in stacks.holding(door):
            barred[stack_id] = not all(can_open(each, keys) for each in stacks.doors(stack_id).values())
    return barred
