"""Runs the routing kernel for one thread, and gives it room as it asks."""

import numpy as np

from waymind.core.arrays import joined, new_table, with_room
from waymind.core.heap import EntryRow
from waymind.core.stateful import Saved, Stateful
from waymind.paths.graph.cache import LatticeCache
from waymind.paths.graph.lattice import Lattice, LinkHops
from waymind.paths.records import PathPointRow, PathPoints, Requests, ResultRow, Results
from waymind.paths.search.astar import Frontier, VisitRow
from waymind.paths.search.backtrace import Field, MarkRow
from waymind.paths.search.heuristic import NO_BOUNDS, Bounds, new_portals, with_room_for
from waymind.paths.search.job import CHECKING, NEEDS_HEAP, NEEDS_REGIONS, PAUSED, SEARCHING, JobRow, Rules
from waymind.paths.search.jump_points import MOST_JUMPS, SuccessorRow
from waymind.paths.search.request_loop import SearchScratch, serve

NO_FIELD = Field(np.zeros(0, np.uint8), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 2)))


class Worker(Stateful):
    """The scratch for searches on a level of some size, by any body. `scratch` holds the last answers."""

    scratch: Saved[SearchScratch]  # a planner copies a worker only for the search that is suspended in it

    def __init__(self, cells: int) -> None:
        frontier = Frontier(
            new_table(VisitRow, cells),
            new_table(EntryRow, 2 * MOST_JUMPS),
            new_table(SuccessorRow, MOST_JUMPS),
            new_portals(),
        )
        trail, results, path_points = (
            new_table(MarkRow, 256),
            new_table(ResultRow, 1),
            new_table(PathPointRow, 256),
        )
        self.scratch = SearchScratch(
            new_table(JobRow, 1), frontier, np.zeros(0, np.int64), trail, results, path_points
        )

    @property
    def is_suspended(self) -> bool:
        """Whether the last run stopped in the middle of a request."""
        job = self.scratch.jobs[0]
        return bool(job["phase"] == SEARCHING or job["restarts"])

    def prepare_to_resume(self, edited: bool) -> None:
        """Make the suspended request the first of the next run."""
        job = self.scratch.jobs[0]
        job["answered"] = job["written"] = job["spent"] = 0
        if edited and job["phase"] == SEARCHING:
            job["edited"] = True
            if job["checked"]:
                job["phase"] = CHECKING

    def run(
        self,
        cache: LatticeCache,
        lattice: Lattice,
        rules: Rules,
        requests: Requests,
        budget: int,
        field: Field = NO_FIELD,
        resume: bool = False,
        bounds: Bounds = NO_BOUNDS,
    ) -> tuple[int, int, int]:
        """Returns the requests answered, the path points written and the work done."""
        regions = cache.known_regions
        while True:
            scratch, links = self.scratch, cache.links
            if (
                len(scratch.results) < len(requests)
                or len(scratch.region_marks) < len(regions.of_piece)
                or len(scratch.frontier.portals.kept) < len(links.hops)
            ):
                scratch = self._enlarge(len(requests), len(regions.of_piece), links)
            outcome, answered, written, spent = serve(
                lattice, links, regions, bounds, field, rules, scratch, requests, resume, budget
            )
            if outcome <= PAUSED:
                return answered, written, spent
            resume = True
            if outcome == NEEDS_REGIONS:
                regions = cache.regions()
            elif outcome == NEEDS_HEAP:
                heap = with_room(scratch.frontier.heap, 2 * len(scratch.frontier.heap))
                self.scratch = scratch._replace(frontier=scratch.frontier._replace(heap=heap))
            else:
                self.scratch = scratch._replace(
                    trail=with_room(scratch.trail, int(scratch.jobs["room_needed"][0])),
                    path_points=with_room(scratch.path_points, written + int(scratch.jobs["room_needed"][0])),
                )

    def answers(self, answered: int, written: int) -> tuple[Results, PathPoints]:
        """Copies of what the last run left."""
        return joined(self.scratch.results[:answered]), joined(self.scratch.path_points[:written])

    def make_room_for_portals(self, links: int, areas: int) -> None:
        frontier = self.scratch.frontier
        portals = with_room_for(frontier.portals, links, areas)
        successors = with_room(frontier.successors, MOST_JUMPS + len(portals.kept))
        self.scratch = self.scratch._replace(
            frontier=frontier._replace(successors=successors, portals=portals)
        )

    def _enlarge(self, requests: int, pieces: int, links: LinkHops) -> SearchScratch:
        self.make_room_for_portals(len(links.hops), len(links.firsts))
        scratch = self.scratch
        self.scratch = scratch._replace(
            results=with_room(scratch.results, requests), region_marks=with_room(scratch.region_marks, pieces)
        )
        return self.scratch
