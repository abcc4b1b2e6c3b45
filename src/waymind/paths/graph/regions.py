"""The connected components of a lattice, called regions, kept so that an edit costs little.

The lattice is cut into chunks, and each chunk into connected pieces. An edit relabels only its chunks.
Pieces are then united, across the seams between chunks and along hops, into regions.
"""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Int32, IntGrid, Ints, Layout, Longs, Record, Table, new_table
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.level.area_ids import area_id_at, is_in_area
from waymind.level.rects import Rect
from waymind.paths.graph.lattice import NO_NODE, OPEN, Hops, Lattice, cell_of

CHUNK = 64
_MOST_PIECES = CHUNK * CHUNK // 2


class ChunkRow(Record):
    stale: bool
    pieces: Int32
    east_seams: Int32
    south_seams: Int32


Chunks: TypeAlias = Table[ChunkRow]
Seams: TypeAlias = Annotated[
    NDArray[np.uint16], Layout(np.uint16, 3)
]  # [2 * chunk + is_south, seam, (own piece, other)]


class Regions(NamedTuple):
    first_pieces: Longs  # by chunk, and one more. Empty while the regions are out of date
    of_piece: Ints
    one_ways: IntGrid  # the regions that each one-way link leads from and to


UNKNOWN_REGIONS = Regions(np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros((0, 2), np.int32))


def chunk_slices(rect: Rect) -> tuple[slice, slice]:
    """The chunks that a rectangle touches."""
    left, top, right, bottom = rect
    return slice(top // CHUNK, -(-bottom // CHUNK)), slice(left // CHUNK, -(-right // CHUNK))


class Connectivity:
    """Keeps the regions of one lattice, and works only when they are asked for."""

    def __init__(self, columns: int, rows: int) -> None:
        self._chunks = new_table(ChunkRow, (-(-rows // CHUNK), -(-columns // CHUNK)))
        self._chunks["stale"] = True
        self._seams = np.zeros((2 * self._chunks.size, CHUNK // 2, 2), np.uint16)
        self.regions = UNKNOWN_REGIONS

    def forget(self, rect: Rect) -> None:
        self._chunks["stale"][chunk_slices(rect)] = True
        self.regions = UNKNOWN_REGIONS

    def forget_hops(self) -> None:
        self.regions = UNKNOWN_REGIONS

    def cut_pieces(self, lattice: Lattice, rows: int) -> None:
        """Label the chunks that start above a row, and so do some of the work ahead of need."""
        chunks = self._chunks.ravel()
        count = -(-rows // CHUNK) * self._chunks.shape[1]
        _cut_pieces(lattice, chunks, count, self._seams, np.empty(_MOST_PIECES, np.int32))

    def catch_up(self, lattice: Lattice, links: Hops) -> Regions:
        if self.regions is UNKNOWN_REGIONS:
            chunks = self._chunks.ravel()
            self.cut_pieces(lattice, lattice.rows)
            first_pieces = np.zeros(len(chunks) + 1, np.int64)
            chunks["pieces"].cumsum(out=first_pieces[1:])
            of_piece = np.arange(first_pieces[-1], dtype=np.int32)
            one_ways = np.zeros((np.count_nonzero(~(links["inward"] | links["is_barred"])), 2), np.int32)
            regions = Regions(first_pieces, of_piece, one_ways)
            _unite_pieces(lattice, chunks, self._seams, regions)
            self.regions = regions
        return self.regions


def region_labels(lattice: Lattice, regions: Regions) -> IntGrid:
    """The regions numbered from 1, with 0 at closed nodes."""
    nodes = lattice.nodes.reshape(lattice.rows, lattice.columns)
    numbers = (np.unique(regions.of_piece, return_inverse=True)[1] + 1).astype(np.int32)
    first_pieces = regions.first_pieces[:-1].astype(np.int32).reshape(-(-lattice.rows // CHUNK), -1)
    pieces = first_pieces[np.ix_(np.arange(lattice.rows) // CHUNK, np.arange(lattice.columns) // CHUNK)]
    is_open = nodes["flags"] & OPEN != 0
    labels = np.zeros(nodes.shape, np.int32)
    labels[is_open] = numbers[(pieces + nodes["piece"])[is_open]]
    return labels


@helper
def _unite(parents: Ints, a: int, b: int) -> None:
    """Join two sets under the lower root, so that every parent comes before its children."""
    while parents[a] != parents[b]:
        if parents[a] < parents[b]:
            a, b = b, a
        parents[a], a = parents[b], parents[a]


@inlined
def _label_chunk(lattice: Lattice, left: int, top: int, parents: Ints) -> int:
    """Number the pieces of a chunk. No move cuts a corner, so looking left and up is enough."""
    nodes, columns = lattice.nodes, lattice.columns
    right, bottom = min(left + CHUNK, columns), min(top + CHUNK, lattice.rows)
    runs = 0
    for row in range(top, bottom):
        in_run = False
        for node in range(row * columns + left, row * columns + right):
            is_open = nodes[node].flags & OPEN != 0
            if is_open and not in_run:
                parents[runs] = runs
                runs += 1
            in_run = is_open
            nodes[node].piece = runs - 1 if is_open else 0
            if is_open and row > top and nodes[node - columns].flags & OPEN:
                _unite(parents, runs - 1, nodes[node - columns].piece)
    pieces = 0
    for run in range(runs):
        is_root = parents[run] == run
        parents[run] = pieces if is_root else parents[parents[run]]
        pieces += is_root
    for row in range(top, bottom if runs else top):
        for node in range(row * columns + left, row * columns + right):
            nodes[node].piece = parents[nodes[node].piece]
    return pieces


@helper
def _list_seams(
    lattice: Lattice, node: int, along: int, across: int, length: int, seams: Seams, at: int
) -> int:
    """List the pairs of pieces that meet along one edge of a chunk."""
    count = 0
    for step in range(length):
        own, other = lattice.nodes[node + step * along], lattice.nodes[node + step * along + across]
        if own.flags & other.flags & OPEN and (
            count == 0 or seams[at, count - 1, 0] != own.piece or seams[at, count - 1, 1] != other.piece
        ):
            seams[at, count, 0], seams[at, count, 1] = own.piece, other.piece
            count += 1
    return count


@kernel
@trusting
def _cut_pieces(lattice: Lattice, chunks: Chunks, count: int, seams: Seams, parents: Ints) -> None:
    columns, rows = lattice.columns, lattice.rows
    across = (columns + CHUNK - 1) // CHUNK
    for index in range(count - 1, -1, -1):  # backward, so that the chunks east and south are ready
        chunk, left, top = chunks[index], index % across * CHUNK, index // across * CHUNK
        if chunk.stale:
            chunk.pieces = _label_chunk(lattice, left, top, parents)
        if left + CHUNK < columns and (chunk.stale or chunks[index + 1].stale):
            edge, length = top * columns + left + CHUNK - 1, min(CHUNK, rows - top)
            chunk.east_seams = _list_seams(lattice, edge, columns, 1, length, seams, 2 * index)
        if top + CHUNK < rows and (chunk.stale or chunks[index + across].stale):
            edge, length = (top + CHUNK - 1) * columns + left, min(CHUNK, columns - left)
            chunk.south_seams = _list_seams(lattice, edge, 1, columns, length, seams, 2 * index + 1)
    for index in range(count):
        chunks[index].stale = False


@inlined
def region_of(lattice: Lattice, regions: Regions, node: int) -> int:
    column, row = cell_of(node, lattice.columns)
    chunk = row // CHUNK * ((lattice.columns + CHUNK - 1) // CHUNK) + column // CHUNK
    return int(regions.of_piece[regions.first_pieces[chunk] + lattice.nodes[node].piece] + 0)


@kernel
@trusting
def _unite_pieces(lattice: Lattice, chunks: Chunks, seams: Seams, regions: Regions) -> None:
    first, parents, one_ways = regions
    across = (lattice.columns + CHUNK - 1) // CHUNK
    for edge in range(2 * len(chunks)):
        own = edge >> 1
        other, count = (
            (own + across, chunks[own].south_seams) if edge & 1 else (own + 1, chunks[own].east_seams)
        )
        for seam in range(count):
            _unite(parents, first[own] + seams[edge, seam, 0], first[other] + seams[edge, seam, 1])
    listed = 0
    for hop in lattice.hops:
        if hop.is_barred:
            continue
        source, target = region_of(lattice, regions, hop.source), region_of(lattice, regions, hop.target)
        if not hop.inward:
            one_ways[listed, 0], one_ways[listed, 1] = source, target
            listed += 1
        elif hop.outward:
            _unite(parents, source, target)
    for piece in range(len(parents)):
        parents[piece] = parents[parents[piece]]
    for link in range(listed):
        one_ways[link, 0], one_ways[link, 1] = parents[one_ways[link, 0]], parents[one_ways[link, 1]]


@inlined
def mark_reachable(regions: Regions, start: int, marks: Longs, mark: int) -> None:
    """Mark a region, and all those that one-way links lead on to."""
    marks[start] = mark
    spreading = True
    while spreading:
        spreading = False
        for link in range(len(regions.one_ways)):
            if marks[regions.one_ways[link, 0]] == mark and marks[regions.one_ways[link, 1]] != mark:
                marks[regions.one_ways[link, 1]] = mark
                spreading = True


@helper
def nearest_marked(
    lattice: Lattice, regions: Regions, marks: Longs, mark: int, x: float, y: float, start: int
) -> tuple[int, int]:
    """The marked node nearest to a point, ties going toward the start. Also, how many nodes were read.

    It is in the point's area, or else `NO_NODE`.
    """
    columns, rows, area = lattice.columns, lattice.rows, area_id_at(lattice.area_ids, x, y)
    x, y = min(max(0.0, x), columns) - lattice.offset, min(max(0.0, y), rows) - lattice.offset
    x, y = x + 1e-9 * (start % columns - x), y + 1e-9 * (start // columns - y)
    found, nearest, reach, read = NO_NODE, math.inf, 1, 0
    while nearest > reach * reach and reach < columns + rows:
        reach *= 2
        left, right = max(int(x) - reach, 0), min(int(x) + reach + 2, columns)
        top, bottom = max(int(y) - reach, 0), min(int(y) + reach + 2, rows)
        for band in range(top // CHUNK, (bottom + CHUNK - 1) // CHUNK):
            for strip in range(left // CHUNK, (right + CHUNK - 1) // CHUNK):
                chunk = band * ((columns + CHUNK - 1) // CHUNK) + strip
                first, any_marked = regions.first_pieces[chunk], False
                for piece in range(first, regions.first_pieces[chunk + 1]):
                    any_marked |= marks[regions.of_piece[piece]] == mark
                if not any_marked:
                    continue
                for row in range(max(band * CHUNK, top), min((band + 1) * CHUNK, bottom)):
                    for column in range(max(strip * CHUNK, left), min((strip + 1) * CHUNK, right)):
                        node = lattice.nodes[row * columns + column]
                        distance = (column - x) * (column - x) + (row - y) * (row - y)
                        is_nearer = distance < nearest and node.flags & OPEN != 0
                        if is_nearer and marks[regions.of_piece[first + node.piece]] == mark:
                            if is_in_area(lattice.area_ids, area, column, row):
                                found, nearest = row * columns + column, distance
                        read += 1
    return found, read
