"""How soon crowds sort themselves out, in the world's own seconds."""

import numpy as np
from scipy.spatial.distance import pdist

import waymind as wm
from benchmarks.maps import Maps
from benchmarks.measuring import Row


def jams(maps):
    yield from _circle()
    scenes = Maps(maps.folder / "mapf")
    for name in "den312d", "room-64-64-8":
        rows = (
            np.loadtxt(scenes.folder / f"{name}-random-1.scen", skiprows=1, usecols=(4, 5, 6, 7))[:100] + 0.5
        )
        world = wm.World(scenes.level(name))
        group = world.spawn_many(rows[:, :2], wm.Body(radius=0.35, max_speed=3))
        for _ in _steps_until_home(group, rows[:, 2:], 0.25, 1 / 60):
            pass
        yield Row(f"100 reach their goals on {name}", result=world.time, unit=" s", at_most=180)


def _circle():
    angles = np.linspace(0, 2 * np.pi, 250, endpoint=False)
    starts = 210 + 200 * np.column_stack([np.cos(angles), np.sin(angles)])
    world = wm.World(wm.Level(420, 420))
    group = world.spawn_many(starts, wm.Body(radius=1.5, max_speed=2))
    nearest = min(pdist(positions).min() for positions in _steps_until_home(group, 420 - starts, 1.5, 0.25))
    yield Row("250 swap across a circle", result=world.time, unit=" s", at_most=600)
    yield Row(
        "their deepest overlap", result=100 * max(3 - nearest, 0) / 1.5, unit="% of a radius", at_most=5
    )


def _steps_until_home(group, goals, tolerance, dt):
    group.go_to(goals)
    while group.world.time < 1000 and np.hypot(*(group.positions - goals).T).max() > tolerance:
        group.world.step(dt)
        yield group.positions
