"""Ordinary variety among bodies, orders and links, which must not make planning slow or large."""

import gc
import math
import time
import tracemalloc

import numpy as np

import waymind as wm
from benchmarks.measuring import Row, duration

DT = 1 / 60
FRAME_MS = 8  # half a frame at 60 Hz


def planning_cliffs(_):
    _load_kernels()
    for job in (
        _radii_on_a_field,
        _orders,
        _many_kinds,
        _own_costs,
        _first_route,
        _edited_field,
        _crowd_amid_edits,
        _links,
        _giant,
    ):
        yield from job()


def _load_kernels():
    """By the same jobs on a level that is just large enough for them to be spread."""
    world, _ = _walker_down_a_field(400)
    world.level.paint("mud", (9, 9), cost=2)
    world.level.add(wm.Box((200, 200), (9, 9)))
    world.level.add(wm.Link((5.1, 5.1), (30, 30)))
    world.spawn((20, 20), wm.Body(0.3, costs={"mud": 3}), knows_level=False).go_to((22, 22))
    _steps(world, 120, lambda: world.level.set_cells((200, 9), not world.level.cell_states[9, 200]))


def _seconds(work):
    """Of this thread, since one slow step is the result and must not be another process's doing."""
    start = time.thread_time()
    work()
    return time.thread_time() - start


def _steps(world, most, before=None, until=None):
    """How long each takes, until a condition holds."""
    times = []
    gc.collect()
    while len(times) < most and not (times and until and until()):
        if before:
            before()
        times.append(_seconds(lambda: world.step(DT)))
    assert until is None or until()
    return times


def _worst(job, times):
    return Row(
        f"{job}: worst step",
        f"{len(times)} steps",
        f"median {duration(np.median(times))}",
        1e3 * max(times),
        " ms",
        at_most=FRAME_MS,
    )


def _routes_end_on(agents, goals):
    return lambda: all(
        len(a.route) and math.dist(a.route[-1], goal) < 1 for a, goal in zip(agents, goals, strict=True)
    )


def _scattered(side):
    return wm.Level.from_array(np.random.default_rng(0).random((side, side)) < 0.05)


def _radii_on_a_field():
    def held(radii):
        world = wm.World(wm.Level(512, 512), threads=1)
        for index, radius in enumerate(radii):
            world.spawn((5 + 2 * (index % 20), 5 + 2 * (index // 20)), wm.Body(radius))
        field = wm.Pathfinder(world.level).flow_field([(500, 500)])
        tracemalloc.start()
        try:
            world.agents.go_to(field)
            _steps(world, 200, until=_routes_end_on(world.agents, [(500, 500)] * len(radii)))
            return tracemalloc.get_traced_memory()[0] / 1e6
        finally:
            tracemalloc.stop()

    one, many = held([0.4] * 200), held(np.linspace(0.3, 0.45, 200).tolist())
    yield Row(
        "memory of 200 radii on one flow field",
        f"{many:.1f} MB",
        f"one radius {one:.1f} MB",
        many / one,
        at_most=1.5,
    )


def _orders():
    def cost(count, has_own_costs):
        level, rng = wm.Level(128, 128), np.random.default_rng(0)
        crowd = wm.World(level, threads=1).spawn_many(rng.uniform(1, 127, (count, 2)))
        field, grid = wm.Pathfinder(level).flow_field([(9, 9)]), rng.random((128, 128))

        def give():
            for index, agent in enumerate(crowd):
                agent.go_to((9, 9), extra_cost=grid + index) if has_own_costs else agent.go_to(field)

        seconds = _seconds(give)
        assert all(agent.goals == [(9, 9) if has_own_costs else field] for agent in crowd)
        return seconds / count

    for what, has_own_costs, few, many in ("a field", False, 1000, 16_000), ("own costs", True, 50, 400):
        small, large = (min(cost(count, has_own_costs) for _ in range(3)) for count in (few, many))
        job = f"an order with {what}, among {many:,} given one by one"
        yield Row(job, duration(large), f"among {few:,}: {duration(small)}", large / small, at_most=2.5)


def _many_kinds():
    """Each is kept off another terrain, so that no two share a lattice. A pathfinder would keep eight."""
    level = wm.Level(2048, 2048)
    for kind in range(12):
        level.paint(f"water {kind}", (kind, 1), cost=3)
    world = wm.World(level, threads=1)
    agents = [world.spawn((20 + 9 * i, 20), wm.Body(costs={f"water {i}": math.inf})) for i in range(12)]
    for way in 3, -3:
        times = []
        for agent in agents:
            agent.go_to(goal := agent.position + wm.Vec2(0, way))
            times += _steps(world, 200 if way > 0 else 1, until=_routes_end_on([agent], [goal]))
    yield _worst("12 kinds of body on 2048 x 2048, ordered in turn", times)


def _own_costs():
    level, rng = wm.Level(1024, 1024), np.random.default_rng(0)
    for center in rng.uniform(0, 1024, (30, 2)):
        level.paint("mud", wm.Box(center, (30, 30)), cost=3)
    world, starts = wm.World(level, threads=1), rng.uniform(50, 970, (300, 2))
    goals = starts + np.array([30, 15])
    for index, start in enumerate(starts):
        world.spawn(start, wm.Body(costs={"mud": 2 + index / 100})).go_to(goals[index])
    times = _steps(world, 300, until=_routes_end_on(world.agents, goals))
    yield _worst("300 with their own costs on 1024 x 1024", times)


def _first_route():
    world = wm.World(level := _scattered(1024), threads=1)
    agent, goal = world.spawn(level.nearest_free((9, 9))), level.nearest_free((90, 90))
    world.step(DT)
    agent.go_to(goal)
    yield _worst("the first route on 1024 x 1024", _steps(world, 200, until=_routes_end_on([agent], [goal])))


def _walker_down_a_field(side):
    world = wm.World(level := _scattered(side), threads=1)
    agent, goal = world.spawn(level.nearest_free((9, 9))), level.nearest_free((side - 9, side - 9))
    agent.go_to(wm.Pathfinder(level).flow_field([goal]))
    _steps(world, 300, until=_routes_end_on([agent], [goal]))
    return world, agent


def _edited_field():
    world, agent = _walker_down_a_field(1024)
    level, rng = world.level, np.random.default_rng(0)
    level.add(wm.Box((500, 512), (1000, 2)))
    times = _steps(world, 200, until=lambda: agent.route[:, 0][agent.route[:, 1] < 515].max() >= 1000)
    yield _worst("a wall across a flow field on 1024 x 1024", times)
    crate, start = level.add(wm.Box((900, 90), (2, 2))), agent.position
    times = _steps(world, 300, lambda: level.move(crate, rng.uniform(-9, 9, 2) + np.array([900, 90])))
    assert agent.position.distance_to(start) > 12
    yield _worst("a crate moved on it in every frame", times)


def _crowd_amid_edits():
    world = wm.World(level := _scattered(1024), threads=1)
    places = np.random.default_rng(0).uniform(9, 1000, (1000, 2))
    crowd, goal = (
        world.spawn_many([level.nearest_free(place) for place in places]),
        level.nearest_free((500, 500)),
    )
    crowd.go_to(wm.Pathfinder(level).flow_field([goal]))
    crate, starts = level.add(wm.Box((508, 500), (3, 3))), crowd.positions

    def circle():
        level.move(crate, goal + 8 * wm.Vec2(math.cos(3 * world.time), math.sin(3 * world.time)))

    times = _steps(world, 600, circle)
    assert (np.hypot(*(crowd.positions - starts).T) > 3).mean() > 0.99
    job, median = (
        "1,000 on a field, with a crate circling its goal: 99th percentile step",
        duration(np.median(times)),
    )
    yield Row(job, "", f"median {median}", 1e3 * np.percentile(times, 99), " ms", at_most=2 * FRAME_MS)


def _linked(count):
    level, rng = _scattered(256), np.random.default_rng(1)
    for start in rng.uniform(20, 236, (count, 2)):
        level.add(wm.Link(start, start + rng.uniform(-9, 9, 2), cost=20))
    return wm.World(level, threads=1), level, rng


def _links():
    world, level, rng = _linked(2000)
    for radius in np.linspace(0.2, 0.45, 200).tolist():
        world.spawn(level.nearest_free(rng.uniform(50, 200, 2)), wm.Body(radius))
    for way in 20, -20:  # the first order builds the lattice, which is not spread on a level so small
        goals = [level.nearest_free(agent.position + wm.Vec2(way, 5)) for agent in world.agents]
        world.agents.go_to(goals)
        times = _steps(world, 100, until=_routes_end_on(world.agents, goals))
    yield _worst("200 radii among 2,000 links", times)

    world, level, _ = _linked(5000)
    seconds = _seconds(lambda: world.spawn(level.nearest_free((9, 9)), knows_level=False))
    level.add(wm.Link(level.nearest_free((9, 12)), goal := level.nearest_free((250, 250)), cost=1))
    world.step(DT)
    world.agents.go_to(goal)
    _steps(world, 9, until=lambda: 0 < len(world.agents[0].route) < 6)
    yield Row("spawning an explorer among 5,000 links", result=1e3 * seconds, unit=" ms", at_most=16)


def _giant():
    world = wm.World(level := _scattered(512), threads=1)
    agent = world.spawn(start := level.nearest_free((256, 256)), wm.Body(40))
    agent.go_to(level.nearest_free((99, 99)))
    times = _steps(world, 200, until=lambda: agent.status is wm.AgentStatus.UNREACHABLE)
    assert agent.position == start
    yield _worst("a body of radius 40 that fits nowhere", times)._replace(at_most=33)
