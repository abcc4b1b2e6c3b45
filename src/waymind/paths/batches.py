"""Many paths, shared out among threads."""

from typing import Any, NamedTuple

from waymind.core.arrays import FloatGrid, as_table, dtype_of
from waymind.core.threads import run_in_parts
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.lattice import Lattice
from waymind.paths.path import Path
from waymind.paths.planner import Planner
from waymind.paths.records import PathPointRow, RequestRow, Requests
from waymind.paths.search.heuristic import Bounds
from waymind.paths.search.job import UNLIMITED, Rules

_PATHS_A_THREAD = 8  # at least


class Batch(NamedTuple):
    cache: LatticeCache
    lattice: Lattice
    rules: Rules
    bounds: Bounds
    requests: Requests
    ends: FloatGrid  # as the user gave them


def find_in_parts(planner: Planner, batch: Batch, threads: int) -> list[Path]:
    cache, lattice, rules, bounds, requests, ends = batch
    threads = max(min(threads, len(requests) // _PATHS_A_THREAD), 1)
    frame, workers = planner.grid.frame, [planner.worker(part) for part in range(threads)]
    paths: list[Any] = [None] * len(requests)

    def find_part(part: int, *_: int) -> None:
        # Every so many, and not a range: lists are often sorted by distance.
        worker, share = workers[part], as_table(RequestRow, requests[part::threads])
        answered, written, _spent = worker.run(cache, lattice, rules, share, UNLIMITED, bounds=bounds)
        packed, size = worker.scratch.path_points[:written].tobytes(), dtype_of(PathPointRow).itemsize
        results = zip(worker.scratch.results[:answered].tolist(), ends[part::threads].tolist(), strict=True)
        paths[part::threads] = [
            Path(frame, status, cost, expanded, packed[first * size : (first + count) * size], own_ends)
            for (status, first, count, cost, expanded), own_ends in results
        ]

    if threads > 1:
        cache.regions()  # now, as threads must only read
    run_in_parts(find_part, threads, threads, 1)
    return paths
