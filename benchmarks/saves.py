"""What it takes to save and to load."""

import io

import numpy as np

import waymind as wm
from benchmarks.maps import free_points
from benchmarks.measuring import Row, duration, race


def busy_world(count, guards):
    """Two teams on 512 x 512. Each agent has had an order of its own, or a guard to give it one."""
    rng = np.random.default_rng(0)
    level = wm.Level.from_array(np.kron(rng.random((64, 64)) < 0.15, np.ones((8, 8))))
    places, world = free_points(level, 2 * count, rng), wm.World(level)
    for index, (start, goal) in enumerate(zip(places[:count], places[count:], strict=True)):
        agent = world.spawn(start, senses=wm.Senses(), team=index % 2)
        agent.go_to(goal, partial=True)
        agent.brain = wm.brains.Guard([start, goal]) if guards else None
    world.fog_of_war(0)
    for _ in range(300):
        world.step(1 / 60)
    return world


def measured(world):
    """The seconds to save and to load, and the megabytes."""
    world.save(file := io.BytesIO())
    saving, loading = race(lambda: world.save(io.BytesIO()), lambda: wm.load_world(file))
    twin = wm.load_world(file)
    assert repr(twin.step(0.5)) == repr(world.step(0.5))
    assert np.array_equal(twin.agents.positions, world.agents.positions)
    return saving, loading, len(file.getvalue()) / 1e6


def saves(maps):
    few, guards, many = (
        measured(busy_world(*each)) for each in [(1000, False), (1000, True), (10_000, False)]
    )
    for who, (saving, loading, size) in ("sensing agents", few), ("guards", guards):
        yield Row(f"Saving 1,000 {who}", duration(saving), result=1e3 * saving, unit=" ms", at_most=100)
        yield Row("Loading them", duration(loading), result=1e3 * loading, unit=" ms", at_most=100)
        yield Row("Their file", result=size, unit=" MB", at_most=1)
    yield Row("Saving 10,000 against 1,000", duration(many[0]), result=many[0] / few[0], at_most=12)
    yield Row("Loading them", duration(many[1]), result=many[1] / few[1], at_most=12)
    yield Row("Their file", f"{many[2]:.2g} MB", result=many[2] / few[2], at_most=12)
