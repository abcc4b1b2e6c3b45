"""Casts a fan of rays from each of some bodies, against the walls and against the others: a lidar."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Bytes, FloatGrid, Floats, Longs
from waymind.core.jit import helper, inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.threads import run_in_parts
from waymind.level.area_ids import AreaIds, area_id_at, is_in_area
from waymind.level.stacks import FREE
from waymind.motion.bodies import Bodies, BodyRow, eye_height
from waymind.sight.lines import Line, rounding_of
from waymind.sight.occluders import Occluders, occluders_of
from waymind.sight.ray_batch import distance_to_stop
from waymind.world.fans import NOTHING, WALL, Fan, Readings, ray_angles
from waymind.world.perception.sensors import Sensors
from waymind.world.perception.system import Perception
from waymind.world.perception.vision import TargetGrid
from waymind.world.queries.rings import least_distance, rings_round, run_of, runs_in
from waymind.world.queries.wall_rays import distance_to_wall
from waymind.world.store.state import State

_GRAIN = 4000  # rays that are worth a thread
_SLACK = 1e-6  # radians, for rounding


class _Scene(NamedTuple):
    bodies: Bodies
    sensors: Sensors
    grid: TargetGrid
    states: Bytes  # laid out flat
    area_ids: AreaIds
    occluders: Occluders
    rounding: float


class _Rays(NamedTuple):
    """One body's: their directions, and what each has met so far."""

    facing_x: float
    facing_y: float
    dx: Floats
    dy: Floats
    distances: Floats
    ids: Longs


def scan(state: State, perception: Perception, slots: Longs, fan: Fan) -> Readings:
    level, shape = state.grid, (len(slots), fan.rays)
    scene = _Scene(
        state.tables.bodies,
        perception.sensors,
        perception.binned_bodies(state),
        level.states.ravel(),
        level.area_ids,
        occluders_of(level),
        rounding_of(state.frame),
    )
    out = Readings(np.empty(shape), np.empty(shape, np.int64), np.empty((len(slots), 3)))
    directions = _directions(fan.rays, fan.fov)
    run_in_parts(
        lambda _, start, stop: _scan(
            scene, slots, fan, directions, np.empty((2, fan.rays)), start, stop, out
        ),
        len(slots),
        state.threads,
        max(_GRAIN // fan.rays, 1),
    )
    return out


@lru_cache(maxsize=8)
def _directions(rays: int, fov: float) -> FloatGrid:
    """A row of x and a row of y, for a body that faces +x."""
    angles = np.radians(ray_angles(rays, fov))
    return np.array([np.cos(angles), np.sin(angles)])


@kernel
@trusting
def _scan(
    scene: _Scene,
    slots: Longs,
    fan: Fan,
    directions: FloatGrid,
    turned: FloatGrid,
    start: int,
    stop: int,
    out: Readings,
) -> None:
    gil = release_gil_if(stop - start >= _GRAIN // fan.rays)
    for index in range(start, stop):
        body: BodyRow = scene.bodies[slots[index]]
        cos, sin = math.cos(math.radians(body.facing)), math.sin(math.radians(body.facing))
        rays = _Rays(cos, sin, turned[0], turned[1], out.distances[index], out.ids[index])
        for ray in range(fan.rays):
            rays.dx[ray] = directions[0, ray] * cos - directions[1, ray] * sin
            rays.dy[ray] = directions[0, ray] * sin + directions[1, ray] * cos
        _meet_walls(scene, body, fan, rays)
        _meet_bodies(scene, body, fan, rays)
        out.poses[index, 0], out.poses[index, 1], out.poses[index, 2] = body.x, body.y, body.facing
    retake_gil(gil)


@inlined
def _meet_walls(scene: _Scene, body: BodyRow, fan: Fan, rays: _Rays) -> None:
    (rows, columns), x, y = scene.occluders.opacity.shape, body.x, body.y
    reach, is_in_wall = (
        min(fan.radius, float(rows + columns)),
        scene.states[int(y) * columns + int(x)] != FREE,
    )
    for ray in range(fan.rays):
        if fan.by_sight:
            distance = _sight_along(scene, body, rays, ray, reach, eye_height(body))
        elif is_in_wall:
            distance = 0.0
        else:
            distance = distance_to_wall(scene.states, columns, rows, x, y, rays.dx[ray], rays.dy[ray], reach)
        rays.distances[ray], rays.ids[ray] = min(distance, reach), WALL if distance < reach else NOTHING


@helper
def _sight_along(scene: _Scene, body: BodyRow, rays: _Rays, ray: int, length: float, height: float) -> float:
    """How far a body sees toward a point on a ray, at some height. It is infinite if it sees the point."""
    to_x, to_y = body.x + rays.dx[ray] * length, body.y + rays.dy[ray] * length
    line = Line(body.x, body.y, eye_height(body), to_x, to_y, height)
    return distance_to_stop(scene.occluders, line, scene.rounding)


@inlined
def _meet_bodies(scene: _Scene, body: BodyRow, fan: Fan, rays: _Rays) -> None:
    grid, area = scene.grid, area_id_at(scene.area_ids, body.x, body.y)
    rings = rings_round(grid, body.x, body.y)
    for ring in range(rings.total):
        reach = _longest(rays.distances) + grid.bounds[0].widest
        if least_distance(grid, rings, ring) > reach:
            break
        for run in range(runs_in(ring)):
            first, stop = run_of(grid, rings, ring, run)
            for target in grid.targets[first:stop]:
                is_near = (target.x - body.x) ** 2 + (target.y - body.y) ** 2 <= reach * reach
                if is_near and is_in_area(scene.area_ids, area, target.x, target.y):
                    other = scene.bodies[target.slot]
                    is_invisible = fan.by_sight and scene.sensors[target.slot].visibility == 0.0
                    if other.id != body.id and not is_invisible:
                        _meet_body(scene, body, other, fan, rays)


@inlined
def _longest(distances: Floats) -> float:
    longest = 0.0
    for index in range(len(distances)):
        longest = max(longest, distances[index])
    return longest


@inlined
def _meet_body(scene: _Scene, body: BodyRow, other: BodyRow, fan: Fan, rays: _Rays) -> None:
    """Stop the rays that come to its disc first. Of two bodies that are as near, the lower id is met."""
    x, y = other.x - body.x, other.y - body.y
    first, stop = _rays_toward(fan, rays, x, y, other.radius)
    for ray in range(first, stop):
        distance, least = (
            _distance_to_disc(x, y, other.radius, rays.dx[ray], rays.dy[ray]),
            rays.distances[ray],
        )
        if distance < least or (distance == least and other.id < rays.ids[ray]):
            if (
                not fan.by_sight
                or _sight_along(scene, body, rays, ray, distance, eye_height(other)) == math.inf
            ):
                rays.distances[ray], rays.ids[ray] = distance, other.id


@inlined
def _rays_toward(fan: Fan, rays: _Rays, x: float, y: float, radius: float) -> tuple[int, int]:
    """A range that holds all the rays that meet a disc at some offset."""
    squared_tangent = x * x + y * y - radius * radius
    if squared_tangent <= 0.0:
        return 0, fan.rays
    spread = radius / math.sqrt(squared_tangent) + _SLACK  # a tangent is no less than its angle
    bearing = math.atan2(y * rays.facing_x - x * rays.facing_y, x * rays.facing_x + y * rays.facing_y)
    if abs(bearing) + spread > math.pi:  # it lies across the seam behind
        return 0, fan.rays
    rays_a_radian, middle = fan.rays / max(math.radians(fan.fov), _SLACK), 0.5 * fan.rays + 0.5
    first, stop = middle + (bearing - spread) * rays_a_radian, middle + (bearing + spread) * rays_a_radian
    return int(min(max(first, 0.0), fan.rays)), int(min(max(stop, 0.0), fan.rays))


@inlined
def _distance_to_disc(x: float, y: float, radius: float, dx: float, dy: float) -> float:
    """Along a unit vector, to a disc at some offset. It is zero from inside, and infinite for a miss."""
    along, aside = x * dx + y * dy, x * dy - y * dx
    if abs(aside) > radius:
        return math.inf
    half_chord = math.sqrt(radius * radius - aside * aside)
    return max(along - half_chord, 0.0) if along + half_chord > 0.0 else math.inf
