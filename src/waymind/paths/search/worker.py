"""Runs the routing kernel for one thread, and gives it room as it asks."""

import numpy as np

from waymind.core.arrays import Table, with_room
from waymind.paths.graph.cache import Chart
from waymind.paths.graph.lattice import Lattice
from waymind.paths.records import RESULT, WAYPOINT, Requests, Results, Waypoints, joined
from waymind.paths.search.astar import VISIT, Frontier
from waymind.paths.search.backtrace import MARK, Field
from waymind.paths.search.heap import ENTRY
from waymind.paths.search.heuristic import MOST_PORTALS, PORTAL
from waymind.paths.search.job import CHECKING, JOB, NEEDS_HEAP, NEEDS_REGIONS, PAUSED, SEARCHING, Rules
from waymind.paths.search.jump_points import MOST_JUMPS, SUCCESSOR
from waymind.paths.search.request_loop import Desk, serve

NO_FIELD = Field(np.zeros(0, np.uint8), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros((0, 2)))


class Router:
    """The scratch for searches on a level of some size, by any body. `desk` holds the last answers."""

    def __init__(self, cells: int) -> None:
        frontier = Frontier(
            np.zeros(cells, VISIT),
            np.zeros(2 * MOST_JUMPS, ENTRY),
            np.zeros(MOST_JUMPS, SUCCESSOR),
            np.zeros(MOST_PORTALS, PORTAL),
        )
        trail, results, waypoints = np.zeros(256, MARK), np.zeros(1, RESULT), np.zeros(256, WAYPOINT)
        self.desk = Desk(np.zeros(1, JOB), frontier, np.zeros(0, np.int64), trail, results, waypoints)

    @property
    def is_suspended(self) -> bool:
        """Whether the last run stopped in the middle of a request."""
        job = self.desk.jobs[0]
        return bool(job["phase"] == SEARCHING or job["restarts"])

    def prepare_to_resume(self, edited: bool) -> None:
        """Make the suspended request the first of the next run."""
        job = self.desk.jobs[0]
        job["answered"] = job["written"] = job["spent"] = 0
        if edited and job["phase"] == SEARCHING:
            job["edited"] = True
            if job["checked"]:
                job["phase"] = CHECKING

    def run(
        self,
        chart: Chart,
        lattice: Lattice,
        rules: Rules,
        requests: Requests,
        budget: int,
        field: Field = NO_FIELD,
        resume: bool = False,
    ) -> tuple[int, int, int]:
        """Returns the requests answered, the waypoints written and the work done."""
        regions = chart.known_regions
        while True:
            desk, links = self.desk, chart.links
            if (
                len(desk.results) < len(requests)
                or len(desk.region_marks) < len(regions.of_piece)
                or len(desk.frontier.successors) < MOST_JUMPS + len(links)
            ):
                desk = self._enlarge(len(requests), len(regions.of_piece), len(links))
            outcome, answered, written, spent = serve(
                lattice, links, regions, field, rules, desk, requests, resume, budget
            )
            if outcome <= PAUSED:
                return answered, written, spent
            resume = True
            if outcome == NEEDS_REGIONS:
                regions = chart.regions()
            elif outcome == NEEDS_HEAP:
                self.desk = desk._replace(frontier=desk.frontier._replace(heap=_doubled(desk.frontier.heap)))
            else:
                self.desk = desk._replace(
                    trail=with_room(desk.trail, int(desk.jobs["room_needed"][0])),
                    waypoints=with_room(desk.waypoints, written + int(desk.jobs["room_needed"][0])),
                )

    def answers(self, answered: int, written: int) -> tuple[Results, Waypoints]:
        """Copies of what the last run left."""
        return joined(self.desk.results[:answered]), joined(self.desk.waypoints[:written])

    def _enlarge(self, requests: int, pieces: int, links: int) -> Desk:
        desk = self.desk
        self.desk = desk._replace(
            results=with_room(desk.results, requests),
            region_marks=with_room(desk.region_marks, pieces),
            frontier=desk.frontier._replace(
                successors=with_room(desk.frontier.successors, MOST_JUMPS + links)
            ),
        )
        return self.desk


def _doubled(table: Table) -> Table:
    return with_room(table, 2 * len(table))
