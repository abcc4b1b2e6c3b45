"""The route that each agent is walking, as a run of waypoints, and its request for a new one."""

from typing import TypeAlias

from numpy.typing import ArrayLike

from waymind.core.arrays import Float32, Int32, Longs, Record, Table
from waymind.core.jit import helper
from waymind.core.planar import norm, with_length
from waymind.paths.records import NO_TRAVERSAL, PathPointRow

REVIEW_DUE = 0.0
_SWING_CELLS = 0.3  # how far a body may swing wide of a bend


class WaypointRow(Record):
    x: float
    y: float
    remaining: float  # cells from here to the end
    slack: float  # cells of braking that may be left until after this point
    in_x: Float32  # the unit vector of the leg that ends here
    in_y: Float32
    # The rest describes a crossing that starts here.
    traversal: Int32  # or `NO_TRAVERSAL`
    is_link: bool
    is_instant: bool
    obstacle: int
    height: float
    run_up: float  # cells by which this point lies before the entry


Waypoints: TypeAlias = Table[WaypointRow]


class RouteRow(Record):
    first: int  # the waypoints that are still ahead
    count: int
    wanted: bool  # whether it is queueing for the planner
    to_place: bool  # whether it was asked for to a place, and not to the goal
    is_tight: bool  # whether it leads between bodies, so that no corner may be cut
    explores: bool  # whether it is planned on what the agent has seen
    opens_doors: bool
    body_options_id: Int32  # the options of its body, with nothing added by an order
    to_x: float  # where it was asked for to
    to_y: float
    planned_x: float  # where the goal was when it was planned
    planned_y: float
    aim_x: float  # and when its end was last set
    aim_y: float
    berth_x: Float32  # from the next bend to where the body aims
    berth_y: Float32
    wanted_at: float
    next_check_at: float  # when to see whether the body has been pushed off it
    next_review_at: float  # and when to look at the traffic on it


def set_up_routes(
    routes: Table[RouteRow],
    slots: int | Longs,
    body_options_id: ArrayLike,
    explores: ArrayLike,
    opens_doors: ArrayLike,
) -> None:
    routes["opens_doors"][slots] = opens_doors
    routes["body_options_id"][slots], routes["explores"][slots] = body_options_id, explores


@helper
def request_route(route: RouteRow, x: float, y: float, to_place: bool, now: float) -> None:
    """Join the planner's queue. The old route is followed until the new one comes."""
    if not route.wanted:
        route.wanted, route.wanted_at = True, now
    route.to_x, route.to_y, route.to_place = x, y, to_place


@helper
def request_again(route: RouteRow, now: float) -> None:
    """Ask for another route to the same destination."""
    request_route(route, route.to_x, route.to_y, route.to_place, now)


@helper
def clear_route(route: RouteRow) -> None:
    """Only `lifecycle.drop_route` calls this, since the turn at a crossing must go with the route."""
    route.count = 0
    route.wanted = False
    route.next_review_at = REVIEW_DUE


@helper
def note_answer(route: RouteRow, goal_x: float, goal_y: float) -> None:
    """The planner has answered for a goal, whether or not with a route."""
    route.planned_x, route.planned_y = goal_x, goal_y
    route.aim_x, route.aim_y = goal_x, goal_y


@helper
def set_route(route: RouteRow, waypoints: Waypoints, first: int, count: int, is_tight: bool) -> None:
    """Walk a run of waypoints that has just been written."""
    route.first, route.count, route.is_tight = first, count, is_tight
    set_berth(route, 0.0, 0.0)
    route.next_review_at = REVIEW_DUE
    _measure(waypoints, first, count)


@helper
def adopt_destination(route: RouteRow, x: float, y: float) -> None:
    """Take the destination that a flow field has chosen."""
    route.to_x, route.to_y = x, y


@helper
def move_end(route: RouteRow, end: WaypointRow, x: float, y: float) -> None:
    end.x, end.y = x, y
    route.aim_x, route.aim_y = x, y


@helper
def advance_route(route: RouteRow) -> None:
    route.first += 1
    route.count -= 1
    set_berth(route, 0.0, 0.0)


@helper
def set_berth(route: RouteRow, x: float, y: float) -> None:
    route.berth_x, route.berth_y = x, y


@helper
def schedule_check(route: RouteRow, when: float) -> None:
    route.next_check_at = when


@helper
def schedule_review(route: RouteRow, when: float) -> None:
    route.next_review_at = when


@helper
def write_waypoint(point: WaypointRow, x: float, y: float) -> None:
    """One from which the next is walked to."""
    point.x, point.y = x, y
    point.traversal, point.is_link, point.is_instant = NO_TRAVERSAL, False, False


@helper
def write_crossing_point(point: WaypointRow, entry: PathPointRow, x: float, y: float, run_up: float) -> None:
    """One where a crossing starts, `run_up` cells before its entry."""
    point.x, point.y, point.run_up = x, y, run_up
    point.traversal, point.is_link, point.is_instant = entry.traversal, entry.is_link, entry.is_instant
    point.obstacle, point.height = entry.obstacle, entry.height


@helper
def _measure(waypoints: Waypoints, first: int, count: int) -> None:
    """Work back from a route's end to fill in what is left to walk, and how fast each bend can be taken."""
    waypoints[first + count - 1].remaining = waypoints[first + count - 1].slack = 0.0
    for index in range(first + count - 2, first - 1, -1):
        before, point, after = waypoints[max(index - 1, first)], waypoints[index], waypoints[index + 1]
        in_x, in_y = point.x - before.x, point.y - before.y
        out_x, out_y = after.x - point.x, after.y - point.y
        leg = norm(out_x, out_y)
        point.in_x, point.in_y = with_length(in_x, in_y, 1.0)
        cosine = (in_x * out_x + in_y * out_y) / max(norm(in_x, in_y) * leg, 1e-12)
        if point.is_instant or before.is_instant:  # such a link turns the body for it
            cosine, leg = 1.0, 0.0 if point.is_instant else leg
        # A turn at speed v changes the velocity by v * sqrt(2 - 2 cos), and the body swings wide meanwhile.
        point.slack = min(_SWING_CELLS / max(2.0 - 2.0 * cosine, 1e-9), after.slack + leg)
        point.remaining = after.remaining + (0.0 if point.is_link else leg)
