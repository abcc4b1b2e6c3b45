"""Keeps one lattice in step with its level, at a cost that depends on the edits alone."""

import math
from typing import cast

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
    Lattice,
    LinkHops,
    NodeRow,
    line_start,
)
from waymind.paths.graph.links import FittedLinks
from waymind.paths.graph.profile import Profile, width_of
from waymind.paths.graph.regions import Connectivity, Regions
from waymind.paths.graph.terrain import TerrainCensus, stack_costs

_NOTHING_CLOSED = Patch(Rect(0, 0, 0, 0), np.zeros((0, 0), np.bool_))
_FLAGS_BY_STATE = np.full(3, IMPASSABLE, np.uint8)
_FLAGS_BY_STATE[[FREE, TRAVERSABLE]] = 0, SOLID | WALL
_NEAR = 32  # cells: edits this close are caught up with together
# The work of each pass over a new lattice, for a cell, in the planner's units.
_MARKING, _OPENING, _JOINING, _LABELLING = 0.1, 0.05, 0.25, 0.1
_ROW_PASSES = 3  # all but the last, which waits until the regions are asked for


def build_work(grid: Grid, kind: Profile) -> int:
    """What it takes to build a lattice and its regions."""
    return math.ceil(grid.states.size * sum(_pass_costs(kind)))


def _pass_costs(kind: Profile) -> tuple[float, ...]:
    return _MARKING, _OPENING * width_of(kind.radius), _JOINING, _LABELLING


class LatticeCache:
    """A lattice and what is derived from it. All of it follows from the level as it is, not as it was.

    A door is ground to a body that can open it, and wall to any other. Bodies with different keys share a
    lattice, in which the doors that they differ on are changed as if by an edit. Bodies with different costs
    share one too: it is built on stand-ins for them, and handed out with each body's own.
    """

    def __init__(self, grid: Grid, kind: Profile, census: TerrainCensus) -> None:
        self._grid, self._profile, self._census = grid, kind, census
        self._version: int | None = None  # `None` until it is built, and in the midst of catching up
        self._begun_at: int | None = None  # the version, while it is built in part
        self._fitted: tuple[Profile, Lattice] | None = None

    def _clear(self) -> None:
        grid, profile = self._grid, self._profile
        rows, columns = grid.frame.shape
        width = width_of(profile.radius)
        self._closed: Patch | None = None
        self._crossings = new_table(HopRow, 0)
        self._longest_crossing = 0
        self._rows_built = 0  # by all the passes together
        self._connectivity = Connectivity(columns, rows)
        self._keys = profile.keys
        self._links = FittedLinks(grid, profile.abilities)
        self.links: LinkHops = self._links.indexed
        self._lattice = Lattice(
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
        if self._version != self._grid.version or closed is not self._closed or profile.keys != self._keys:
            self._catch_up(profile.keys, closed)
        if self._fitted is None or self._fitted[0] != profile:
            self._fit(profile)
        lattice = cast(tuple[Profile, Lattice], self._fitted)[1]
        if extra_cost is None:
            return lattice
        extra_costs = np.require(extra_cost, np.float64, ("C", "W")).reshape(len(lattice.nodes))
        return lattice._replace(extra_costs=extra_costs, uniform=False)

    def build(self, work: int) -> None:
        """Be as far on as so much of `build_work` goes. It is finished at once whenever it is asked for."""
        rows, left = self._grid.frame.rows, work / self._grid.states.size
        passes = 0.0
        for cost in _pass_costs(self._profile):
            passes, left = passes + min(max(left / cost, 0.0), 1.0), left - cost
        if self._version is None:
            self._build_rows(min(round(passes * rows), _ROW_PASSES * rows))
        if passes > _ROW_PASSES:
            self._connectivity.cut_pieces(self._lattice, round((passes - _ROW_PASSES) * rows))

    @property
    def known_regions(self) -> Regions:
        return self._connectivity.regions

    def regions(self) -> Regions:
        return self._connectivity.catch_up(self._lattice, self.links.hops)

    def _fit(self, profile: Profile) -> None:
        self._fitted, lattice = None, self._lattice._replace(radius=profile.radius)
        if profile.costs:
            lattice = self._census.priced(lattice, profile)
        self._links.narrow(lattice)
        self._fitted = profile, lattice

    def _build_rows(self, count: int) -> None:
        """Each pass reads the level as it then is. Edits since the first are caught up with afterward."""
        begun_at, self._begun_at, self._fitted = self._begun_at, None, None
        if begun_at is None:
            begun_at = self._grid.version
            self._clear()
        stack_flags, (rows, columns) = self._read_stacks(), self._grid.frame.shape
        while self._rows_built < count:
            number, top = divmod(self._rows_built, rows)
            band = Rect(0, top, columns, min(count - number * rows, rows))
            if number == 0:
                mark_cells(self._lattice, band, stack_flags, *_NOTHING_CLOSED)
            elif number == 1:
                open_nodes(self._lattice, band)
            else:
                self._renew_hops(self._crossing_costs(stack_flags), [band], [])
                join_nodes(self._lattice, band)
            self._rows_built += band.shape[0]
        if self._rows_built < _ROW_PASSES * rows:
            self._begun_at = begun_at
        else:
            self._version = begun_at

    def _catch_up(self, keys: Keys, closed: Patch | None) -> None:
        if self._version is None:
            self._build_rows(_ROW_PASSES * self._grid.frame.rows)
        edits = self._edits(keys, closed)
        # It is built anew if an interrupt leaves it half done.
        self._version, self._fitted, self._keys = None, None, keys
        stack_flags = self._read_stacks()
        lattice, overlay = self._lattice, closed or _NOTHING_CLOSED
        reshaped = [rect for rect in edits if mark_cells(lattice, rect, stack_flags, *overlay)]
        for rect in self._around(reshaped, lattice.width // 2):
            open_nodes(lattice, rect)
            self._connectivity.forget(rect)
        crossing_costs = self._crossing_costs(stack_flags)
        # As far as an edit can move the node at the end of a link, or change a crossing.
        affected, old_links = self._around(edits, 4 * lattice.width + self._longest_crossing), self.links.hops
        self._renew_hops(crossing_costs, affected, affected if reshaped else [])
        if self.links.hops is not old_links:
            # To block one end of a link is to take a hop from the other too, however far off that is.
            for node in np.setxor1d(old_links["source"], self.links.hops["source"]).tolist():
                row, column = divmod(node, lattice.columns)
                affected.append(Rect(column, row, column + 1, row + 1))
        for rect in affected:
            join_nodes(self._lattice, rect)
        self._closed, self._version = closed, self._grid.version

    def _edits(self, keys: Keys, closed: Patch | None) -> list[Rect]:
        rects = self._grid.changes_since(cast(int, self._version), self._keys)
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

    def _read_stacks(self) -> Bytes:
        """Take over what each stack costs this kind of body, and return the flags of a cell that holds it."""
        stacks, kind = self._grid.stacks, self._profile
        table = stacks.table[: len(stacks.contents)]
        flags: Bytes = _FLAGS_BY_STATE[table["open_state"]]
        flags[table["needs"] & ~kind.abilities != 0] = IMPASSABLE
        if self._grid.has_doors:
            flags[_barred_stacks(self._grid, self._keys)] = IMPASSABLE
        if len(stacks.terrains) > 1 or kind.costs:
            flags[stack_costs(self._grid, kind) == math.inf] |= SOLID | BARRIER
        self._lattice = self._census.priced(self._lattice, kind)
        return flags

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

    def _renew_hops(self, costs: CrossingCosts | None, rects: list[Rect], reshaped: list[Rect]) -> None:
        """Find the crossings in some rectangles anew, fit the links, and make one table of them all."""
        lattice, links, crossings = self._lattice, self._links, self._crossings
        if costs:
            for rect in rects:
                crossings = with_crossings_renewed(crossings, lattice, costs, rect)
        are_new = links.are_stale(reshaped) and links.fit(lattice)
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
