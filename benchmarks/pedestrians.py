"""Pedestrians beside measured ones: their speed at each density, and their flow through doors."""

import numpy as np

import waymind as wm
from benchmarks.measuring import Row

CELL, DT = 0.1, 0.05


def pedestrians(_maps):
    for density in 1, 2, 3, 4:
        found, speed = speed_in_corridor(density)
        ours, theirs = f"{speed:.2f} m/s", f"Weidmann {weidmann(found):.2f} m/s"
        error = abs(speed - weidmann(found))
        yield Row(f"pedestrians, {found:.1f} a square metre", ours, theirs, error, " m/s", at_most=0.2)
    for width in 0.8, 1.2, 2.4:
        flow = flow_through_door(width)
        yield Row(f"pedestrians, a door of {width} m", result=flow, unit=" a metre a second", at_least=1.1)


def weidmann(density):
    """The walking speed at so many people a square metre (Weidmann, 1993)."""
    return 1.34 * (1 - np.exp(-1.913 * (1 / density - 1 / 5.4)))


def speed_in_corridor(density, length=50):
    """The density and the mean speed in ten metres of a corridor 3 m wide, from the fifth second on."""
    crowd = _crowd(np.zeros((30, (length + 20) * 10), bool), (length, 3), density)
    crowd.world.step(5)
    speeds = []
    for _ in range(100):
        crowd.world.step(DT)
        speeds.append(crowd.velocities[np.abs(crowd.positions[:, 0] - length / 2) < 5, 0])
    return np.mean([len(each) for each in speeds]) / 30, np.concatenate(speeds).mean()


def flow_through_door(width):
    """People a metre a second, of the middle eight in ten, through a door 2 m deep."""
    walls = np.zeros((80, 160), bool)
    walls[np.abs(np.arange(80) - 39.5) * CELL > width / 2, 90:110] = True
    crowd, times = _crowd(walls, (7, 8), 2.5), []
    world = crowd.world
    while crowd and world.time < 300:
        world.step(DT)
        through = crowd[crowd.positions[:, 0] > 13]
        times += [world.time] * len(through)
        world.remove(through)
    middle = times[len(times) // 10 : -len(times) // 10]
    return 0.0 if crowd else (len(middle) - 1) / (middle[-1] - middle[0]) / width


def _crowd(walls, size, density):
    """People in rows at the left end, with free speeds of 1.34 ± 0.26 m/s, bound for the right end."""
    level, rng, body = (
        wm.Level.from_array(walls, cell_size=CELL),
        np.random.default_rng(1),
        wm.Body.pedestrian(),
    )
    rows = round(size[1] * density**0.5)
    counts = np.array([round(size[0] * size[1] * density / rows), rows])
    points = (np.argwhere(np.ones(counts)) + 0.5) * size / counts
    crowd = wm.World(level, planning_budget=10**9).spawn_many(
        points + rng.uniform(-0.02, 0.02, points.shape), body
    )
    crowd.max_speeds = rng.normal(1.34, 0.26, len(crowd)).clip(0.7, 2)
    exits = [((walls.shape[1] - 5) * CELL, (row + 0.5) * CELL) for row in range(len(walls))]
    crowd.go_to(wm.Pathfinder(level).flow_field(exits, body))
    return crowd
