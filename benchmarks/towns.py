"""Many areas, many keys, and movement ranges."""

import gc
import tracemalloc
from functools import partial

import numpy as np

import waymind as wm
from benchmarks.measuring import Row, duration, race, seconds_for

HOUSES = 200


def areas(_maps):
    level, rng = _warren(), np.random.default_rng(1)
    finder, times = wm.Pathfinder(level), []
    points = np.argwhere(level.cell_states == 0)[:, ::-1] + 0.5
    while len(times) < 100:
        start, goal = rng.choice(points, 2)
        path = finder.find(start, goal, smooth=False)
        if len(path.crossings) == 4:
            assert abs(path.cost - finder.reach(start, path.cost + 1).path_to(goal).cost) < 1e-6
            times += race(partial(finder.find, start, goal), rounds=3)
    job = "a route across five of 200 areas with 600 links, worst of 100"
    yield Row(job, f"median {duration(np.median(times))}", result=1e3 * max(times), unit=" ms", at_most=1)


def _warren():
    """Areas of 32 x 32 with a tenth of their cells walls, each linked to three others at random."""
    rng = np.random.default_rng(0)
    level = wm.Level.join({f"{n}": wm.Level.from_array(rng.random((32, 32)) < 0.1) for n in range(200)})
    rooms = list(level.areas.values())
    for number in range(600):
        pair = rooms[number % 200], rooms[(number + rng.integers(1, 200)) % 200]
        ends = (level.nearest_free(room.to_level(rng.integers(0, 32, 2) + 0.5)) for room in pair)
        level.add(wm.Link(*ends, instant=True))
    return level


def keys(_maps):
    for name, door in ("no", None), ("locked", lambda n: wm.Door(n, close_after=1)):
        times = _commute(*_street(door))
        median, worst = np.percentile(times, [50, 99])
        job = f"{HOUSES} go to and from homes with {name} doors: 99th percentile step"
        yield Row(job, duration(worst), f"median {duration(median)}", worst / median, at_most=door and 3)
    own, one = (_memory_with(door) for door in (wm.Door, lambda n: wm.Door("one for all")))
    yield Row(
        "their memory", f"{own >> 10} KB", f"with one key for all {one >> 10} KB", own / one, at_most=1.5
    )


def _street(door):
    """Houses of 5 x 5 on a grid of streets, a world of their owners, and each one's bed and place of work."""
    level, corners = (
        wm.Level(184, 94),
        np.array([(4 + 9 * (n % 20), 4 + 9 * (n // 20)) for n in range(HOUSES)]),
    )
    world, jobs = wm.World(level), np.random.default_rng(0).permutation(corners) - 1.5
    for number, (x, y) in enumerate(corners.tolist()):
        level.set_cells(wm.Box((x + 2.5, y + 2.5), (5, 5)), True, True)
        level.set_cells(wm.Box((x + 2.5, y + 2.5), (3, 3)))
        level.set_cells((x + 2, y + 4))
        lock = door and door(number)
        if lock:
            level.add(wm.Box((x + 2.5, y + 4.5), (1, 1), traversal=lock))
        world.spawn(jobs[number], wm.Body(keys=[lock.key] if lock else []))
    return world, corners + 2.5, jobs


def _commute(world, beds, jobs, steps=7200):
    """The time of each step of two minutes, in which all who arrive at one place set out for the other."""
    world.agents.go_to(beds)
    times, trips, events = [], np.zeros(HOUSES, int), []
    for _ in range(steps):
        times.append(seconds_for(lambda: events.extend(world.step(1 / 60))))
        for agent in (event.agent for event in events if isinstance(event, wm.events.Arrived)):
            trips[agent.id] += 1
            agent.go_to((jobs if trips[agent.id] % 2 else beds)[agent.id])
        events.clear()
    assert steps < 7200 or trips.min() > 0
    return times


def _memory_with(door):
    tracemalloc.start()
    try:
        scene = _street(door)
        _commute(*scene, steps=300)
        gc.collect()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def reach(_maps):
    finders = [wm.Pathfinder(wm.Level(side, side)) for side in (64, 4096)]
    small, large = race(*(partial(finder.reach, (32.5, 32.5), 8) for finder in finders), rounds=50)
    yield Row(
        "a reach of 8 on 4096 x 4096",
        duration(large),
        f"on 64 x 64 {duration(small)}",
        large / small,
        at_most=1.5,
    )
