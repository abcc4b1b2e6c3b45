"""How soon crowds sort themselves out, in the world's own seconds."""

import numpy as np

import waymind as wm
from benchmarks import pibt, tight_maps
from benchmarks.maps import Maps
from benchmarks.measuring import Row

BODY = wm.Body(radius=0.35, max_speed=3)
MOST_SECONDS = {("room-64-64-8", 500): 160, ("den312d", 500): 180}
TIGHT_MAPS = {
    "300 in a warehouse": (300, lambda seed: tight_maps.warehouse()),
    "400 in a large warehouse": (400, lambda seed: tight_maps.warehouse(10, 20, 25)),
    "100 in a maze two wide": (100, lambda seed: tight_maps.maze(10, 2, seed)),
    "200 in a maze four wide": (200, lambda seed: tight_maps.maze(6, 4, seed)),
    "150 in rooms of 3 x 3": (150, lambda seed: tight_maps.rooms(8, 4, seed)),
    "300 in rooms of 15 x 15": (300, lambda seed: tight_maps.rooms(4, 16, seed)),
}


def jams(maps):
    yield from _circle()
    scenes = Maps(maps.folder / "mapf")
    for name in "room-64-64-8", "den312d":
        walls = scenes.level(name).cell_states != 0
        rows = np.loadtxt(scenes.folder / f"{name}-random-1.scen", int, skiprows=1, usecols=(4, 5, 6, 7))
        for count in 500, 1000:
            trips = walls, rows[:count, :2], rows[:count, 2:]
            theirs, most = pibt_seconds(*trips), MOST_SECONDS.get((name, count), 600)
            beside = f"PIBT {theirs:.0f} s" if theirs < np.inf else "PIBT does not finish"
            yield Row(f"{count} on {name}", "", beside, seconds_until_home(*trips), " s", at_most=most)
    for job, (count, make) in TIGHT_MAPS.items():
        runs = [(make(seed), *tight_maps.trips(make(seed), count, seed)) for seed in range(5)]
        ours, theirs = np.array([(seconds_until_home(*trips), pibt_seconds(*trips)) for trips in runs]).T
        job = f"{job}: median of 5, worst {(ours / theirs).max():.2f}x"
        times = f"{np.median(ours):.0f} s", f"PIBT {np.median(theirs):.0f} s"
        yield Row(job, *times, np.median(ours / theirs), at_most=1.6)


def seconds_until_home(walls, starts, goals, dt=1 / 60):
    world = wm.World(wm.Level.from_array(walls))
    for _ in _steps_until_home(world.spawn_many(starts + 0.5, BODY), goals + 0.5, 0.25, dt):
        pass
    return world.time


def pibt_seconds(walls, starts, goals):
    return pibt.steps_until_home(walls, starts, goals) / BODY.max_speed


def _circle():
    angles = np.linspace(0, 2 * np.pi, 250, endpoint=False)
    starts = 210 + 200 * np.column_stack([np.cos(angles), np.sin(angles)])
    world = wm.World(wm.Level(420, 420))
    group = world.spawn_many(starts, wm.Body(radius=1.5, max_speed=2))
    nearest = min(
        _least_distance(positions) for positions in _steps_until_home(group, 420 - starts, 1.5, 0.25)
    )
    yield Row("250 swap across a circle", result=world.time, unit=" s", at_most=320)
    yield Row(
        "their deepest overlap", result=100 * max(3 - nearest, 0) / 1.5, unit="% of a radius", at_most=1
    )


def _least_distance(positions):
    return np.linalg.norm(positions[:, None] - positions, axis=2)[np.triu_indices(len(positions), 1)].min()


def _steps_until_home(group, goals, tolerance, dt):
    group.go_to(goals)
    while group.world.time < 1000 and np.hypot(*(group.positions - goals).T).max() > tolerance:
        group.world.step(dt)
        yield group.positions
