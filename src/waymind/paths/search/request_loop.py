"""The kernel that takes each request through its phases, from a pair of points to path points."""

import math
from typing import NamedTuple

from waymind.core.arrays import Longs
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.level.area_ids import area_id_at
from waymind.level.directions import DIAGONAL
from waymind.paths.graph.lattice import NO_NODE, OPEN, SOLID_BOARD, Lattice, LinkHops, position
from waymind.paths.graph.profile import POINT_RADIUS
from waymind.paths.graph.regions import Regions, mark_reachable, nearest_marked, region_of
from waymind.paths.graph.segments import is_clear, line_cost
from waymind.paths.graph.snap import snap_to_lattice
from waymind.paths.records import (
    FOUND,
    GOAL_BLOCKED,
    NO_HEADING,
    OUT_OF_BUDGET,
    PARTIAL,
    PATH_UNREACHABLE,
    START_BLOCKED,
    PathPoints,
    RequestRow,
    Requests,
    Results,
)
from waymind.paths.search.astar import (
    AT_LIMIT,
    EXHAUSTED,
    GOAL_REACHED,
    Frontier,
    advance,
    can_prune,
    open_search,
)
from waymind.paths.search.backtrace import (
    BROKEN,
    NO_HOP,
    Field,
    Trail,
    add,
    price,
    reverse,
    trace_field,
    trace_search,
    write_path_points,
)
from waymind.paths.search.heuristic import Bounds, Portals, least_by_portal, list_portals
from waymind.paths.search.job import (
    AIMING,
    CARRY_ON,
    CHECKING,
    DONE,
    NEEDS_REGIONS,
    NEEDS_TRAIL,
    NEW,
    PAUSED,
    SEARCHING,
    TRACING,
    UNLIMITED,
    JobRow,
    Jobs,
    Rules,
    rounded,
)
from waymind.paths.search.smoothing import PULLS, pull

# A goal this near is searched for a little before the regions are asked, as they may have to catch up.
_NEAR = 32
_FIRST_TRY = 64
MOST_RESTARTS = 40
_SAME_PLACE = 1e-11
_ROUNDER = 2.0**19


class SearchScratch(NamedTuple):
    """Where one thread works, and leaves its answers."""

    jobs: Jobs  # just one
    frontier: Frontier
    region_marks: Longs
    trail: Trail
    results: Results
    path_points: PathPoints


@inlined
def _conclude(job: JobRow, status: int) -> None:
    job.phase, job.status = DONE, status


@inlined
def _aim(lattice: Lattice, job: JobRow, goal: int) -> None:
    job.goal, job.goal_column, job.goal_row = goal, goal % lattice.columns, goal // lattice.columns
    job.goal_area = area_id_at(lattice.area_ids, job.goal_column, job.goal_row)


@inlined
def _settle_for(lattice: Lattice, job: JobRow, node: int, status: int) -> None:
    _aim(lattice, job, node)
    job.goal_x, job.goal_y = position(lattice, node)
    job.status = status


@inlined
def _start_over(job: JobRow) -> None:
    """After an edit has spoiled a search. The next gets twice the budget, so that edits cannot starve it."""
    job.phase, job.restarts = NEW, min(job.restarts + 1, MOST_RESTARTS)


@inlined
def _begin(lattice: Lattice, field: Field, rules: Rules, job: JobRow, request: RequestRow) -> None:
    """Put the ends of a request on the lattice."""
    job.spent += 10 + lattice.width
    job.phase, job.status = AIMING, FOUND
    job.checked = job.edited = job.is_straight = job.is_inexact = False
    job.start, job.start_x, job.start_y = snap_to_lattice(lattice, request.start_x, request.start_y, True)
    if job.start == NO_NODE:
        _conclude(job, START_BLOCKED)
    elif len(field.headings):
        job.phase = TRACING
        if field.headings[job.start] == NO_HEADING:
            _conclude(job, PATH_UNREACHABLE)
    else:
        goal, job.goal_x, job.goal_y = snap_to_lattice(lattice, request.goal_x, request.goal_y, False)
        _aim(lattice, job, goal)
        if goal == NO_NODE and not request.partial:
            _conclude(job, GOAL_BLOCKED)
        elif goal == NO_NODE:
            job.phase = CHECKING


@inlined
def _straight_is_best(lattice: Lattice, rules: Rules, portals: Portals, job: JobRow) -> bool:
    if not (rules.smooth or job.start == job.goal):
        return False
    x, y, to_x, to_y = job.start_x, job.start_y, job.goal_x, job.goal_y
    across, down = abs(to_x - x), abs(to_y - y)
    job.spent += int(min(across, down) if lattice.uniform else 2 * (across + down)) >> 3
    if not is_clear(lattice, SOLID_BOARD, lattice.radius, x, y, to_x, to_y):
        return False
    least = math.sqrt(across * across + down * down) * lattice.least_cost
    by_portal = least_by_portal(
        lattice, job, portals, job.start % lattice.columns, job.start // lattice.columns
    )
    return job.start == job.goal or line_cost(lattice, x, y, to_x, to_y) <= min(least, by_portal) * (
        1 + 1e-13
    )


@inlined
def _prepare(lattice: Lattice, links: LinkHops, frontier: Frontier, rules: Rules, job: JobRow) -> None:
    """Take the straight line if nothing can beat it, or else open a search."""
    job.rounder = _ROUNDER * lattice.least_cost if can_prune(lattice, rules) else 0.0
    job.straight_cost = rounded(job, rules.weight * lattice.least_cost * min(rules.diagonal_cost, 1.0))
    job.diagonal_cost = rounded(job, rules.weight * lattice.least_cost * min(rules.diagonal_cost, 2.0))
    job.portal_count, job.portal_floor = 0, math.inf
    if len(links.hops) and not rules.status_only:
        list_portals(lattice, links, job, frontier.portals)
    job.is_straight = _straight_is_best(lattice, rules, frontier.portals, job)
    if rules.status_only:  # a straight line may pass a gap that the lattice does not
        job.phase = DONE if job.is_straight else CHECKING
        return
    if job.is_straight:
        job.phase = TRACING
        return
    open_search(frontier, job)
    across, down = job.start % lattice.columns - job.goal_column, job.start // lattice.columns - job.goal_row
    job.phase = SEARCHING if job.checked or max(abs(across), abs(down)) <= _NEAR else CHECKING


@inlined
def _check(
    lattice: Lattice, regions: Regions, marks: Longs, rules: Rules, job: JobRow, request: RequestRow
) -> None:
    """Ask the regions whether the goal can be reached, and if not, what can."""
    job.checked, job.region_mark = True, job.region_mark + 1
    job.spent += 1 + (len(regions.one_ways) >> 3)
    mark_reachable(regions, region_of(lattice, regions, job.start), marks, job.region_mark)
    if job.goal != NO_NODE and marks[region_of(lattice, regions, job.goal)] == job.region_mark:
        job.phase = DONE if rules.status_only else SEARCHING
    elif request.partial:
        x, y = request.goal_x, request.goal_y
        nearest, nodes_read = nearest_marked(lattice, regions, marks, job.region_mark, x, y, job.start)
        job.phase, job.spent = AIMING, job.spent + (nodes_read >> 5)
        if nearest == NO_NODE:
            _conclude(job, PATH_UNREACHABLE)
        else:
            _settle_for(lattice, job, nearest, PARTIAL)
    else:
        _conclude(job, PATH_UNREACHABLE)


@inlined
def _search(
    lattice: Lattice, frontier: Frontier, bounds: Bounds, rules: Rules, job: JobRow, request: RequestRow
) -> int:
    limit = rules.most_expanded if job.checked else min(rules.most_expanded, _FIRST_TRY)
    outcome = advance(lattice, frontier, bounds, rules, job, limit)
    if outcome == GOAL_REACHED:
        job.phase = TRACING
        if len(bounds.nearness) and not job.is_inexact and frontier.visits[job.goal].cost > job.rounder:
            job.phase, job.is_inexact = AIMING, True
    elif outcome != EXHAUSTED and outcome != AT_LIMIT:
        return outcome
    elif outcome == EXHAUSTED and job.edited:
        _start_over(job)
    elif not job.checked:
        job.phase = CHECKING
    elif request.partial:
        _settle_for(lattice, job, job.nearest, PARTIAL if outcome == EXHAUSTED else OUT_OF_BUDGET)
        job.phase = TRACING
    else:
        _conclude(job, PATH_UNREACHABLE if outcome == EXHAUSTED else OUT_OF_BUDGET)
    return CARRY_ON


@inlined
def _trace(
    lattice: Lattice,
    frontier: Frontier,
    field: Field,
    rules: Rules,
    job: JobRow,
    request: RequestRow,
    trail: Trail,
) -> int:
    """Lay out the path from its goal back to its start. Returns the count of its points, or `BROKEN`."""
    count = job.steps_traced = 0
    if len(field.headings):
        count = add(trail, count, request.start_x, request.start_y, NO_HOP)
        count = trace_field(lattice, field, job, trail, add(trail, count, job.start_x, job.start_y, NO_HOP))
        reverse(trail, min(count, len(trail)))
        return count
    if rules.exact_goal and job.status == FOUND:
        count = add(trail, count, request.goal_x, request.goal_y, NO_HOP)
        if request.start_x == request.goal_x and request.start_y == request.goal_y:
            return count
    count = add(trail, count, job.goal_x, job.goal_y, NO_HOP)
    if not job.is_straight:
        count = trace_search(lattice, frontier.visits, job, trail, count)
    if count == BROKEN:
        return BROKEN
    count = add(trail, count, job.start_x, job.start_y, NO_HOP)
    return add(trail, count, request.start_x, request.start_y, NO_HOP)


@inlined
def _still_holds(lattice: Lattice, job: JobRow, trail: Trail, count: int) -> bool:
    """Whether an edit has neither blocked a path nor, if it is partial, perhaps opened a better one."""
    for index in range(1, count - 1):  # the last leg is the one from the start to where the body fits
        a, b = trail[index - 1], trail[index]
        is_hop = a.hop != NO_HOP and a.hop == b.hop
        if not is_hop and not is_clear(lattice, SOLID_BOARD, lattice.radius, a.x, a.y, b.x, b.y):
            return False
    return bool(job.status == FOUND)


@inlined
def _finish(lattice: Lattice, frontier: Frontier, rules: Rules, job: JobRow, trail: Trail, count: int) -> int:
    """Smooth and price a trail, and turn it to run from the start. Returns the new count."""
    reverse(trail, count)
    for turn in range(PULLS if rules.smooth and not job.is_straight else 0):
        if turn:
            reverse(trail, count)
        price(lattice, trail, count)
        count = pull(lattice, job, trail, count)
    job.cost = price(lattice, trail, count)
    if rules.diagonal_cost != DIAGONAL and not job.is_straight:  # then length is no measure of cost
        job.cost = frontier.visits[job.goal].cost
    job.phase, job.spent = DONE, job.spent + count + (job.steps_traced >> 2)
    return count


@kernel
@trusting
def serve(
    lattice: Lattice,
    links: LinkHops,
    regions: Regions,
    bounds: Bounds,
    field: Field,
    rules: Rules,
    scratch: SearchScratch,
    requests: Requests,
    resume: bool,
    budget: int,
) -> tuple[int, int, int, int]:
    """Answer requests until all are done, the budget is spent, or the caller has to provide something.

    Returns why it stopped, the requests answered, the path points written and the work done.
    """
    gil = release_gil_if(len(requests) > 1 and budget >= UNLIMITED)
    frontier, trail, job = scratch.frontier, scratch.trail, scratch.jobs[0]
    if not resume:
        job.phase = job.answered = job.written = job.spent = job.expanded = job.restarts = 0
    outcome = CARRY_ON
    while outcome == CARRY_ON and job.answered < len(requests):
        request, result = requests[job.answered], scratch.results[job.answered]
        job.budget = min(budget, UNLIMITED >> job.restarts) << job.restarts
        count = 0
        if job.phase == NEW and job.spent >= job.budget:
            outcome = PAUSED
        elif job.phase == NEW:
            _begin(lattice, field, rules, job, request)
        elif job.edited and not lattice.nodes[job.start].flags & lattice.nodes[job.goal].flags & OPEN:
            _start_over(job)
        elif job.phase == AIMING:
            _prepare(lattice, links, frontier, rules, job)
        elif job.phase == CHECKING and len(regions.first_pieces) == 0:
            outcome = NEEDS_REGIONS
        elif job.phase == CHECKING:
            _check(lattice, regions, scratch.region_marks, rules, job, request)
        elif job.phase == SEARCHING:
            outcome = _search(lattice, frontier, bounds, rules, job, request)
        else:
            count = _trace(lattice, frontier, field, rules, job, request, trail)
            if count > min(len(trail), len(scratch.path_points) - job.written):
                outcome, job.room_needed = NEEDS_TRAIL, count
            elif count == BROKEN or (job.edited and not _still_holds(lattice, job, trail, count)):
                _start_over(job)
            else:
                count = _finish(lattice, frontier, rules, job, trail, count)
        if job.phase == DONE:
            gap = 4 * POINT_RADIUS if lattice.radius <= POINT_RADIUS else _SAME_PLACE
            result.count = write_path_points(
                lattice.hops, trail, count, gap, scratch.path_points, job.written
            )
            result.status, result.first, result.expanded = job.status, job.written, job.expanded
            result.cost = job.cost if count else math.inf
            job.answered, job.written = job.answered + 1, job.written + result.count
            job.phase = job.expanded = job.restarts = 0
    retake_gil(gil)
    return outcome, job.answered, job.written, job.spent
