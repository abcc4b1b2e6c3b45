"""Formations and chases: how long they take in the world's seconds, and what they cost in ours."""

import itertools
from functools import partial

import numpy as np
from scipy.ndimage import distance_transform_edt

import waymind as wm
from benchmarks.maps import GAME_MAPS, free_points
from benchmarks.measuring import Row, duration, race, seconds_for

ARMY = [
    wm.Body(radius=0.3, max_speed=4),
    wm.Body(),
    wm.Body(),
    wm.Body(radius=0.6, max_speed=2.2, mass=4, turn_rate=180, strafes=False),
]


def formations(maps):
    for name in GAME_MAPS:
        level = maps.level(name)
        marches = zip(_far_apart(level, 8), itertools.cycle(["box", "wedge", "line", "keep"]), strict=False)
        ratios = [
            _march(level, *ends, shape, ARMY if number >= 4 else [wm.Body()])
            for number, (ends, shape) in enumerate(marches)
        ]
        job = f"40 in formation cross {name}, worst of 8"
        yield Row(job, f"median {np.median(ratios):.2f}x", "the lone walk", max(ratios), at_most=1.5)
    for shapes in ["box", "wedge", "keep"], ["line", "column"]:
        seconds = _ordering(maps.level("den520d"), shapes)
        yield Row(
            f"ordering 200 into formation: {', '.join(shapes)}", result=1e3 * seconds, unit=" ms", at_most=5
        )


def _far_apart(level, clearance):
    """Eight pairs of points on open ground that are over 150 cells apart, and have a way between them."""
    is_open = distance_transform_edt(np.pad(level.cell_states == 0, 1))[1:-1, 1:-1] > clearance
    points, rng, finder = np.argwhere(is_open)[:, ::-1] + 0.5, np.random.default_rng(0), wm.Pathfinder(level)
    pairs = (rng.choice(points, 2) for _ in itertools.count())
    fit = (
        pair
        for pair in pairs
        if np.hypot(*(pair[0] - pair[1])) > 150 and finder.reachable(*pair, body=ARMY[3])
    )
    return list(itertools.islice(fit, 8))


def _block(center, columns, rows, spacing):
    offsets = np.mgrid[:columns, :rows].reshape(2, -1).T * spacing
    return center + offsets - offsets.mean(axis=0)


def _march(level, start, goal, shape, bodies):
    alone = wm.World(level).spawn_many([start], bodies[-1])
    alone.go_to(goal)
    world = wm.World(level)
    group = world.group(map(world.spawn, _block(start, 8, 5, 1.3), itertools.cycle(bodies)))
    group.go_to(goal, formation=shape)
    return _seconds_until_there(group) / _seconds_until_there(alone)


def _seconds_until_there(group):
    goals = np.array([agent.goal for agent in group])
    while np.hypot(*(group.positions - goals).T).max() > 0.1:
        group.world.step(0.2)
        assert group.world.time < 2000
    return group.world.time


def _ordering(level, shapes):
    """The slowest of eight goals. Each order is a new one, as the last had another goal."""
    pairs, world = _far_apart(level, 11), wm.World(level)
    group = world.spawn_many(_block(pairs[0][0], 14, 15, 1)[:200])
    orders = [
        partial(group.go_to, goal, formation=shape)
        for (_, goal), shape in zip(pairs, itertools.cycle(shapes))
    ]
    seconds = max(race(*orders))
    assert len({agent.goal for agent in group}) == 200
    return seconds


def chase(maps):
    """They start all over the map. The target walks for ten seconds, and then stands."""
    level, rng = maps.level("den520d"), np.random.default_rng(0)
    (start, goal), starts = _far_apart(level, 8)[0], free_points(level, 1000, rng)
    world, others = wm.World(level), wm.World(level)
    target, pack = world.spawn(start, wm.Body(max_speed=2)), world.spawn_many(starts)
    target.go_to(goal)
    pack.go_to(target)
    others.spawn_many(starts).go_to(free_points(level, 1000, rng))
    times = [[seconds_for(partial(each.step, 1 / 60)) for each in (world, others)] for _ in range(600)]
    ours, plain = np.median(times, axis=0)
    beside = f"1,000 walkers {duration(plain)}"
    yield Row("1,000 chase one target: median step", "", beside, 1e3 * ours, " ms", at_most=1)
    target.stop()
    times = [seconds_for(partial(world.step, 1 / 60)) for _ in range(150 * 60)]
    assert np.mean(pack.statuses == wm.AgentStatus.ARRIVED) > 0.99
    medians = 1e3 * np.median(np.reshape(times, (-1, 600)), axis=1)
    yield Row("as they crowd round it, in the worst ten seconds", result=medians.max(), unit=" ms", at_most=1)
    yield Row("at rest round it", result=medians[-1], unit=" ms", at_most=1)
