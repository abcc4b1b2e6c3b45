"""Finds the k nearest neighbours of each of some bodies, from centre to centre and within its area."""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import FloatGrid, Floats, Ints, LongGrid, Longs
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import norm
from waymind.core.threads import run_in_parts
from waymind.level.area_ids import NO_AREA, AreaIds, area_id_at, is_in_area
from waymind.motion.bodies import NO_TEAM, NOBODY, Bodies, BodyRow
from waymind.world.perception.system import Perception
from waymind.world.perception.vision import TargetGrid
from waymind.world.queries.rings import least_distance, rings_round, run_of, runs_in
from waymind.world.store.state import State

_GRAIN = 400  # bodies that are worth a thread


class _Scene(NamedTuple):
    bodies: Bodies
    teams: Ints
    grid: TargetGrid
    area_ids: AreaIds
    team: int  # whose members count. With `NO_TEAM`, all do
    census: Ints  # how many count in each area; and at `NO_AREA`, how many in all


def nearest(
    state: State, perception: Perception, slots: Longs, count: int, team: int
) -> tuple[FloatGrid, LongGrid]:
    """Distances and ids, nearest first and then by id."""
    census, grid = np.zeros(state.grid.area_count + 1, np.int32), perception.binned_bodies(state)
    scene = _Scene(state.tables.bodies, state.teams.numbers, grid, state.grid.area_ids, team, census)
    distances, ids = np.full((len(slots), count), math.inf), np.full((len(slots), count), NOBODY, np.int64)
    _take_census(scene)
    run_in_parts(
        lambda _, start, stop: _find(scene, slots[start:stop], distances[start:stop], ids[start:stop]),
        len(slots),
        state.threads,
        _GRAIN,
    )
    return distances, ids


@kernel
@trusting
def _take_census(scene: _Scene) -> None:
    """So that one with too few neighbours in its area does not search the whole level for more."""
    for slot in range(len(scene.bodies)):
        body = scene.bodies[slot]
        if body.alive and _counts(scene, scene.teams[slot]):
            area = area_id_at(scene.area_ids, body.x, body.y)
            scene.census[NO_AREA] += 1
            scene.census[area] += area != NO_AREA


@inlined
def _counts(scene: _Scene, team: int) -> bool:
    return scene.team == NO_TEAM or team == scene.team


@kernel
@trusting
def _find(scene: _Scene, slots: Longs, distances: FloatGrid, ids: LongGrid) -> None:
    gil = release_gil_if(len(slots) >= _GRAIN)
    for index in range(len(slots)):
        _find_for(scene, slots[index], distances[index], ids[index])
    retake_gil(gil)


@inlined
def _find_for(scene: _Scene, slot: int, distances: Floats, ids: Longs) -> None:
    body: BodyRow = scene.bodies[slot]
    grid, area = scene.grid, area_id_at(scene.area_ids, body.x, body.y)
    wanted = min(len(ids), scene.census[area] - _counts(scene, scene.teams[slot]))
    rings = rings_round(grid, body.x, body.y)
    for ring in range(rings.total):
        if wanted == 0 or least_distance(grid, rings, ring) > distances[wanted - 1]:
            break
        for run in range(runs_in(ring)):
            first, stop = run_of(grid, rings, ring, run)
            for target in grid.targets[first:stop]:
                distance = norm(target.x - body.x, target.y - body.y)
                if distance <= distances[wanted - 1] and target.slot != slot and _counts(scene, target.team):
                    if is_in_area(scene.area_ids, area, target.x, target.y):
                        _insert(distances[:wanted], ids, distance, scene.bodies[target.slot].id)


@inlined
def _insert(distances: Floats, ids: Longs, distance: float, agent_id: int) -> None:
    """Into a sorted list, whose last falls off the end."""
    place = len(distances)
    while place > 0 and (distance, agent_id) < (distances[place - 1], ids[place - 1]):
        place -= 1
        if place + 1 < len(distances):
            distances[place + 1], ids[place + 1] = distances[place], ids[place]
    if place < len(distances):
        distances[place], ids[place] = distance, agent_id
