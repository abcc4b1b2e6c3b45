"""How time and memory grow."""

import gc
import itertools
import sys
import tracemalloc

import numpy as np

import waymind as wm
from benchmarks.crowds import DT, median_steps, open_crowd
from benchmarks.measuring import Row, duration, race

REPEATS = 200


def growth(_):
    few, many = open_crowd(10_000)[0], open_crowd(100_000)[0]
    small, large = median_steps(lambda: few.step(DT), lambda: many.step(DT), count=60)
    yield Row(
        "a step of 100,000 walkers", duration(large), f"10,000: {duration(small)}", large / small, at_most=13
    )
    yield Row("that step in all", result=large * 1e3, unit=" ms", at_most=55)
    for (name, small), large in zip(_local_jobs(256).items(), _local_jobs(4096).values(), strict=True):
        small, large = np.array(race(small, large)) / REPEATS
        yield Row(
            f"{name} on 4096 x 4096",
            duration(large),
            f"256 x 256: {duration(small)}",
            large / small,
            at_most=2,
        )


def _local_jobs(side):
    """The same surroundings in the middle of any level."""
    pattern = np.random.default_rng(0).random((128, 128)) < 0.05
    level = wm.Level.from_array(np.tile(pattern, (side // 128,) * 2))
    finder, middle = wm.Pathfinder(level), wm.Vec2(side / 2, side / 2)
    start, goal = level.nearest_free(middle), level.nearest_free(middle + wm.Vec2(12, 7))
    crate = level.add(wm.Box(middle, (2, 1)))
    places = itertools.cycle([middle + wm.Vec2(5, 3), middle + wm.Vec2(7, 4)])

    def move_and_find():
        level.move(crate, next(places))
        assert finder.find(start, goal)

    move_and_find()
    jobs = {
        "a short path": lambda: finder.find(start, goal),
        "a view of radius 32": lambda: wm.field_of_view(level, start, radius=32).window,
        "moving a crate, then a short path": move_and_find,
    }
    return {name: lambda job=job: [job() for _ in range(REPEATS)] for name, job in jobs.items()}


def memory(maps):
    tracemalloc.start()
    try:
        yield Row(
            "memory of a level and its pathfinder", result=_per_cell(maps), unit=" B a cell", at_most=64
        )
        yield Row("memory of an agent with senses", result=_per_agent(), unit=" B", at_most=2048)
        early, late = _over_time()
        yield Row(
            "memory after 100,000 more steps of churn",
            f"{late >> 10} KB",
            f"after 20,000: {early >> 10} KB",
            late / early,
            at_most=1.02,
        )
    finally:
        tracemalloc.stop()


def _in_use():
    gc.collect()
    sys._clear_type_cache()  # the interpreter's, which is bounded but takes a long time to fill
    return tracemalloc.get_traced_memory()[0]


def _per_cell(maps):
    before = _in_use()
    level = maps.level("Boston_0_512")
    finder = wm.Pathfinder(level)
    for start, goal, _ in 5 * maps.queries("Boston_0_512"):  # enough for it to make landmarks
        assert finder.find(level.center_of_cell(start), level.center_of_cell(goal))
    return (_in_use() - before) / (level.columns * level.rows)


def _per_agent(count=10_000):
    world, points = wm.World(wm.Level(200, 200)), np.random.default_rng(0).uniform(1, 199, (count, 2))
    before = _in_use()
    world.spawn_many(points, senses=wm.Senses(), team="all").steer(wm.steering.Wander())
    world.step(DT)
    return (_in_use() - before) / count


def _over_time():
    """Thirty agents who see each other. Every tenth step, the oldest is replaced."""
    rng, before = np.random.default_rng(0), _in_use()
    world, sizes = wm.World(wm.Level.from_array(rng.random((64, 64)) < 0.1)), []
    for step in range(120_001):
        if step % 10 == 0:
            world.spawn(rng.uniform(0, 64, 2), senses=wm.Senses()).go_to(rng.uniform(0, 64, 2), partial=True)
            world.remove(world.agents[:-30])
        world.step(DT)
        if step in (20_000, 120_000):
            sizes.append(_in_use() - before)
    return sizes
