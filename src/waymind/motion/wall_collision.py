"""Keeps bodies out of walls: slides them along, and puts out any that a wall has appeared on."""

import math

from waymind.core.arrays import ByteGrid
from waymind.core.jit import helper, inlined, kernel
from waymind.core.planar import Pair, norm
from waymind.level.area_ids import AreaIds, area_id_at, is_in_area
from waymind.level.clearance import TOUCH, disc_fits, line_is_clear
from waymind.level.walls import Walls, is_wall, nearest_wall
from waymind.motion.bodies import Bodies, BodyRow

_MOST_STRIDES = 20_000  # enough to cross the largest level in one step
_PUSHES = 4
_FARTHEST_MOVE_CELLS = 128  # cells


@helper
def slide(walls: Walls, x: float, y: float, dx: float, dy: float, radius: float) -> tuple[float, float, bool]:
    """Move a disc as far as the walls let it. Returns where it ends, and whether it met one.

    A stride is as long as the room round the disc, or half its radius, so it cannot pass through.
    """
    met = False
    for _ in range(_MOST_STRIDES):
        length = norm(dx, dy)
        reach = radius + min(length, 1.0)
        distance, _x, _y = nearest_wall(walls, x, y, reach)
        if distance == reach and length <= 1.0:
            return x + dx, y + dy, met
        if length < TOUCH:
            break
        share = min(max(distance - radius, 0.5 * radius) / length, 1.0)
        aim_x, aim_y = x + dx * share, y + dy * share
        new_x, new_y, fits = pushed_out(walls, aim_x, aim_y, radius)
        if not fits:
            return x, y, True
        x, y, dx, dy = new_x, new_y, dx * (1.0 - share), dy * (1.0 - share)
        push = norm(x - aim_x, y - aim_y)
        if push > 0.0:
            met = True
            into = min(dx * (x - aim_x) + dy * (y - aim_y), 0.0) / (push * push)
            dx, dy = dx - into * (x - aim_x), dy - into * (y - aim_y)
    return x, y, met


@helper
def pushed_out(walls: Walls, x: float, y: float, radius: float) -> tuple[float, float, bool]:
    """Push a disc off the walls that it overlaps, deepest first. The flag says whether it then fits."""
    for _ in range(_PUSHES):
        distance, away_x, away_y = nearest_wall(walls, x, y, radius)
        if distance >= radius - 0.5 * TOUCH:
            return x, y, True
        if distance == 0.0:
            break
        x += away_x * (radius / distance - 1.0)
        y += away_y * (radius / distance - 1.0)
    return x, y, False


@kernel
def put_out_of_walls(bodies: Bodies, walls: Walls, old_states: ByteGrid, area_ids: AreaIds) -> None:
    """Move each misplaced body to the nearest place in its area where it fits. One that fits nowhere stays.

    One that has been built over stays on its side of the walls in `old_states`, if there is room there.
    """
    rows, columns = walls.states.shape
    for slot in range(len(bodies)):
        body = bodies[slot]
        body.clearance *= not body.misplaced
        if body.alive and body.misplaced and not (body.kinematic or body.crossing):
            body.is_unchanged = False
            x, y, fits = pushed_out(walls, body.x, body.y, body.radius)
            if fits and 0.0 <= x < columns and 0.0 <= y < rows:
                body.x, body.y = x, y
            else:
                is_built_over = disc_fits(old_states, body.x, body.y, 0.99 * body.radius)
                if not (is_built_over and _move_to_free_ground(body, walls, old_states, area_ids, True)):
                    _move_to_free_ground(body, walls, old_states, area_ids, False)
        body.misplaced = False


@helper
def _move_to_free_ground(
    body: BodyRow, walls: Walls, old_states: ByteGrid, area_ids: AreaIds, keeps_its_side: bool
) -> bool:
    """Try the centres, edges and corners of cells, ring by ring. Returns whether one would do."""
    rows, columns = walls.states.shape
    from_x, from_y, least, area = body.x, body.y, math.inf, area_id_at(area_ids, body.x, body.y)
    middle_x, middle_y = math.floor(2.0 * from_x + 0.5), math.floor(2.0 * from_y + 0.5)
    # The points of wall that last ruled out a place on either side, which rule out most of the next too.
    left = right = (-math.inf, 0.0)
    for ring in range(2 * min(max(rows, columns), _FARTHEST_MOVE_CELLS) + 1):
        if 0.5 * (ring - 1) > least:
            break
        for down in range(-ring, ring + 1):
            for across in range(-ring, ring + 1, 1 if abs(down) == ring else 2 * ring):
                x, y = 0.5 * (middle_x + across), 0.5 * (middle_y + down)
                if not (0.0 <= x < columns and 0.0 <= y < rows) or is_wall(walls, int(x), int(y)):
                    continue
                if _covers(body, x, y, left) or _covers(body, x, y, right):
                    continue
                distance = norm(x - from_x, y - from_y) if is_in_area(area_ids, area, x, y) else math.inf
                if distance >= least:
                    continue
                room, away_x, away_y = nearest_wall(walls, x, y, body.radius)
                if room < body.radius:
                    wall = x - away_x, y - away_y
                    left, right = (wall, right) if across < 0 else (left, wall)
                elif not keeps_its_side or line_is_clear(old_states, from_x, from_y, x, y):
                    body.x, body.y, least = x, y, distance
    return least < math.inf


@inlined
def _covers(body: BodyRow, x: float, y: float, point: Pair) -> bool:
    """Whether the body at a place would overlap a point, by more than rounding."""
    return (x - point[0]) ** 2 + (y - point[1]) ** 2 < 0.999999 * body.radius**2
