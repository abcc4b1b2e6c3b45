"""Random crowds on random levels, with and without areas."""

import numpy as np

import waymind as wm
from tests.sight.scenes import random_scene

TEAMS = [None, "red", "blue"]


def random_crowd(seed, most=25):
    """A world, and some of its agents in any order. Bodies overlap, stand in walls, and share points."""
    rng = np.random.default_rng(seed)
    frame = {"cell_size": float(rng.choice([1, 1, 16, 0.3])), "origin": rng.choice([0, -7.3], 2)}
    parts = [random_scene(seed + index, 14, **frame).level for index in range(rng.choice([1, 1, 3]))]
    level = parts[0] if len(parts) == 1 else wm.Level.join({str(i): part for i, part in enumerate(parts)})
    world, places = wm.World(level), list(level.areas.values()) or [level]
    for _ in range(rng.integers(1, most)):
        place = places[rng.integers(len(places))]
        point = np.add(place.origin, rng.uniform(0.001, 0.999, 2) * place.size)
        if len(world.agents) and rng.random() < 0.1:
            point = world.agents[-1].position
        body = wm.Body(rng.choice([0.1, 0.4, 0.4, 1.5]) * level.cell_size, avoids=bool(rng.random() < 0.8))
        senses = wm.Senses(rng.choice([120, 360]), notice_time=rng.choice([0, 0.2]))
        agent = world.spawn(point, body, senses, TEAMS[rng.integers(3)], rng.uniform(-400, 400))
        agent.crouching, agent.visibility = bool(rng.random() < 0.3), float(rng.random() > 0.1)
        if len(world.agents) > 1 and rng.random() < 0.2:  # so that slots and ids part ways
            world.remove(world.agents[0])
    agents = world.agents
    return world, agents[rng.integers(len(agents), size=rng.integers(1, 8))], rng


def large_crowd(threads):
    """Enough for every query to be split among threads."""
    level = wm.Level.from_array(np.random.default_rng(1).random((90, 90)) < 0.1)
    world = wm.World(level, threads=threads)
    return world.spawn_many(level.random_points(1500), facing=np.arange(1500) * 7.0)
