"""A suspended search itself: its job, the nodes that it has visited, its open list and its portals."""

import numpy as np

from waymind.core.arrays import with_room
from waymind.level.grid import Grid
from waymind.paths.graph.lattice import ANY_DIRECTION
from waymind.paths.records import FOUND, PARTIAL
from waymind.paths.search.astar import ARRIVAL_BITS, STAMP_SHIFT
from waymind.paths.search.job import SEARCHING
from waymind.paths.search.open_list import NODE_MASK
from waymind.paths.search.request_loop import MOST_RESTARTS
from waymind.paths.search.worker import Worker
from waymind.saves.exact.tables import lay_over
from waymind.saves.records import Fields, Record
from waymind.saves.spans import (
    COUNT,
    FLAG,
    MAGNITUDE,
    MAGNITUDE_OR_INFINITY,
    Columns,
    Span,
    extent_of,
    index_into,
    require,
    table_of,
)

_STAMP = 1
_ALWAYS = {"expanded": COUNT, "restarts": Span(int, 0, MOST_RESTARTS)}


def worker_record(worker: Worker) -> Record:
    """One that is to start over has nothing but its counts."""
    job, (visits, heap, _, portals) = worker.scratch.jobs[0], worker.scratch.frontier
    if job["phase"] != SEARCHING:
        return Record({name: int(job[name]) for name in _ALWAYS}, job=None)
    nodes = np.flatnonzero(visits["mark"] >> STAMP_SHIFT == job["stamp"])
    seen, kept = visits.take(nodes), int(job["portal_count"])
    marks = (seen["mark"] & (1 << STAMP_SHIFT) - 1).astype(np.uint16)
    return Record(
        {name: int(job[name]) for name in _ALWAYS},
        job=worker.scratch.jobs,
        visits=table_of(
            {"node": nodes.astype(np.int32), "cost": seen["cost"], "parent": seen["parent"], "mark": marks}
        ),
        heap=heap[: job["heap_size"]],
        portals=portals.kept[:kept],
        areas=portals.areas[: len(portals.areas) * bool(kept)],
    )


def worker_in(fields: Fields, grid: Grid) -> Worker:
    worker = Worker(grid.states.size)
    jobs = worker.scratch.jobs
    lay_over(jobs, {name: fields.number(name, span) for name, span in _ALWAYS.items()})
    if fields["job"] is not None:
        job = fields.table("job", _job_spans(grid), 1)
        _aim(worker, job, grid)
        _read_portals(worker, fields, grid)
        _read_frontier(worker, fields, job, grid.states.size)
    return worker


def _job_spans(grid: Grid) -> dict[str, Span]:
    extent = extent_of(grid.frame)
    return (
        extent.on_level("start_")
        | extent.on_level("goal_")
        | dict.fromkeys(["start", "goal", "nearest"], index_into(grid.states.size))
        | dict.fromkeys(["checked", "edited", "is_inexact"], FLAG)
        | dict.fromkeys(["straight_cost", "diagonal_cost", "rounder"], MAGNITUDE)
        | {
            "status": Span(int, FOUND, PARTIAL),
            "nearest_distance": COUNT,
            "portal_floor": MAGNITUDE_OR_INFINITY,
        }
    )


def _aim(worker: Worker, job: Columns, grid: Grid) -> None:
    row, column = np.divmod(job["goal"], grid.frame.columns)
    area = grid.area_ids[row, column] if grid.area_count else 0
    derived = {"goal_row": row, "goal_column": column, "goal_area": area, "phase": SEARCHING, "stamp": _STAMP}
    lay_over(worker.scratch.jobs, job | derived)


def _read_portals(worker: Worker, fields: Fields, grid: Grid) -> None:
    frame, count = grid.frame, len(fields.of("portals", np.ndarray))
    link = index_into(count, or_none=True)
    spans = {"column": index_into(frame.columns), "row": index_into(frame.rows), "next": link}
    kept = fields.table("portals", spans | {"rest": MAGNITUDE_OR_INFINITY})
    require(kept["next"] < np.arange(count), "each portal must lead on to an earlier one")
    areas = fields.table("areas", {"first": link, "count": COUNT, "floor": MAGNITUDE_OR_INFINITY})
    require(not count or len(areas["first"]) > grid.area_count, "portals must be listed for every area")
    worker.make_room_for_portals(count, max(len(areas["first"]), grid.area_count + 2))
    portals, worker.scratch.jobs["portal_count"] = worker.scratch.frontier.portals, count
    lay_over(portals.kept, kept, slice(count))
    lay_over(portals.areas, areas, slice(len(areas["first"])))


def _read_frontier(worker: Worker, fields: Fields, job: Columns, cells: int) -> None:
    node = index_into(cells)
    spans = {"node": node, "cost": MAGNITUDE, "parent": node, "mark": index_into(1 << STAMP_SHIFT)}
    seen, frontier = fields.table("visits", spans), worker.scratch.frontier
    entries = fields.table("heap", {"key": MAGNITUDE_OR_INFINITY, "node": Span(int, 0, 2**63 - 1)})
    waiting = entries["node"] & NODE_MASK
    require(waiting < cells, "a search must name only nodes of the level")
    visits, nodes, start = frontier.visits, seen.pop("node"), job["start"]
    require(np.diff(nodes) > 0, "visits must be listed in order")
    require(seen["mark"] & ARRIVAL_BITS <= ANY_DIRECTION, "a visit must come from some direction")
    lay_over(visits, seen | {"mark": seen["mark"] | _STAMP << STAMP_SHIFT}, nodes)
    named = np.concatenate([seen["parent"], waiting, start, job["nearest"]])
    require(visits["mark"][named] > 0, "a search must name only nodes that it has visited")
    is_dearer = seen["cost"] > visits["cost"][seen["parent"]]
    require(np.where(nodes == start, seen["cost"] == 0, is_dearer), "every visit must lead back to the start")
    heap, worker.scratch.jobs["heap_size"] = (
        with_room(frontier.heap, len(entries["node"])),
        len(entries["node"]),
    )
    lay_over(heap, entries, slice(len(entries["node"])))
    worker.scratch = worker.scratch._replace(frontier=frontier._replace(heap=heap))
