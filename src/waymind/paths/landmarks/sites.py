"""Where landmarks stand, and the unit that distances from them are counted in. Both come from a sample."""

from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Longs
from waymind.core.jit.simd.rows import LANE_MAX, ROW_LANES
from waymind.level.directions import DIAGONAL
from waymind.paths.graph.lattice import OPEN, Lattice
from waymind.paths.graph.regions import CHUNK, Regions

_SAMPLES = 1024
_MOST_REGIONS = 4
_PLASTIC = 1.324717957244746  # its powers spread points evenly, and in step with no pattern of walls


class Survey(NamedTuple):
    sites: Longs  # a row for each of the largest regions, which share the lanes as they share no edge
    probes: Longs  # nodes all over those regions


def survey(lattice: Lattice, regions: Regions) -> Survey:
    shares = np.arange(_SAMPLES)[:, None] * [1 / _PLASTIC, 1 / _PLASTIC**2] % 1
    column, row = (shares * (lattice.columns, lattice.rows)).astype(np.int64).T
    nodes = row * lattice.columns + column
    is_open = lattice.nodes["flags"][nodes] & OPEN != 0
    nodes, column, row = nodes[is_open], column[is_open], row[is_open]
    chunks = row // CHUNK * -(-lattice.columns // CHUNK) + column // CHUNK
    labels = regions.of_piece[regions.first_pieces[chunks] + lattice.nodes["piece"][nodes]]
    names, sizes = np.unique(labels, return_counts=True)
    largest = names[np.argsort(-sizes, kind="stable")[:_MOST_REGIONS]]
    places = column + 1j * row
    sites = [nodes[labels == name][_round_the_rim(places[labels == name])] for name in largest]
    return Survey(np.array(sites, np.int64).reshape(-1, ROW_LANES), nodes[np.isin(labels, largest)])


def _round_the_rim(places: np.ndarray) -> list[int]:
    """Far from the middle and from each other: a landmark helps the paths that lead toward it or away."""
    outward = abs(places - places.mean())
    picked, apart = [], np.full(len(places), outward.max())
    for _ in range(ROW_LANES):
        picked.append(int((apart * outward).argmax()))
        np.minimum(apart, abs(places - places[picked[-1]]), out=apart)
    return picked


def best_scale(lattice: Lattice, probes: Longs, longest_walk: float) -> float:
    """The units in a cost of 1 that lose least to rounding, such that a walk of so many cells fits."""
    costs = np.sort(lattice.stack_costs[lattice.stack_ids[probes]]) if len(probes) else np.ones(1)
    costs = costs[:: len(costs) // 32 + 1]
    usual = costs[len(costs) // 2]
    most = max(LANE_MAX // longest_walk, 2)
    steps = np.arange(most // 2, most + 1)[:, None] * np.concatenate([costs, costs * DIAGONAL]) / usual
    kept = (np.floor(steps * (1 + 1e-12)) / steps).mean(axis=1)
    return float((most // 2 + kept.argmax()) / usual)
