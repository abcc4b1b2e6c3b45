"""Whole steps of a world."""

import math
from functools import partial

import numpy as np
import pyrvo
from scipy.spatial import cKDTree

import waymind as wm
from benchmarks.maps import free_points
from benchmarks.measuring import Row, duration, seconds_for, versus

DT = 1 / 30
COUNT = 10_000


def open_crowd(count, goals_for=lambda starts, random: random):
    """One agent to four cells, two seconds after an order to go to random goals, to others, or to none."""
    rng, across = np.random.default_rng(0), math.isqrt(count - 1) + 1
    starts = 2 * np.argwhere(np.ones((across, across)))[:count] + 1 + rng.uniform(-0.4, 0.4, (count, 2))
    starts, goals = rng.permutation(starts), rng.uniform(1, 2 * across - 1, (count, 2))
    world = wm.World(wm.Level(2 * across, 2 * across))
    group = world.spawn_many(starts, wm.Body(radius=0.5, max_speed=2))
    if (goals := goals_for(starts, goals)) is not None:
        group.go_to(goals)
    for _ in range(60):
        world.step(DT)
    return world, group, starts, goals


def median_steps(*steps, count=150):
    """The median time of each kind of step, taken in turn ten steps at a time."""
    times = [[[seconds_for(step) for _ in range(10)] for step in steps] for _ in range(count // 10)]
    return np.median(times, axis=(0, 2))


def crowd(_):
    world, group, starts, goals = open_crowd(COUNT)
    peer, positions = pyrvo.RVOSimulator(), starts.copy()
    peer.set_time_step(DT)
    peer.set_agent_defaults(5, 10, 2, 2, 0.5, 2)
    for start in starts.tolist():
        peer.add_agent(start)

    def ours():
        world.step(DT)
        return group.positions

    def theirs():
        offsets = goals - positions
        for index, wish in enumerate((offsets * (2 / np.hypot(*offsets.T).clip(2))[:, None]).tolist()):
            peer.set_agent_pref_velocity(index, wish)
        peer.do_step()
        positions[:] = [peer.get_agent_position(index).to_tuple() for index in range(COUNT)]

    for _ in range(60):
        theirs()
    our_time, their_time = median_steps(ours, theirs)
    yield versus("a step of 10,000 walkers", our_time, "pyrvo", their_time, 10)

    def headway(points):
        return np.mean(np.hypot(*(goals - starts).T) - np.hypot(*(goals - points).T)) / world.time

    assert min(headway(ours()), headway(positions)) > 0.2
    assert not cKDTree(ours()).query_pairs(0.97)
    speeds = headway(group.positions), headway(positions)
    yield Row(
        "their speed toward the goal", f"{speeds[0]:.2f}", f"pyrvo {speeds[1]:.2f}", speeds[0] / speeds[1]
    )


def rest(_):
    walking = open_crowd(COUNT)[0]
    idle, idlers, starts, _ = open_crowd(COUNT, lambda *_: None)
    arrived, arrivals, _, goals = open_crowd(COUNT, lambda starts, _: (starts - 0.4).clip(0.6))
    watched, watchers, *_ = open_crowd(COUNT, lambda *_: None)
    player = watched.spawn((0.3, 0.3), wm.Body(radius=0.05, max_speed=2))
    player.drive((1, 0))
    full, *times = median_steps(*(partial(world.step, DT) for world in (walking, idle, arrived, watched)))
    assert np.array_equal(idlers.positions, starts)
    assert np.array_equal(watchers.positions, starts)
    assert np.allclose(arrivals.positions, goals)
    assert (arrivals.statuses == wm.AgentStatus.ARRIVED).all()
    assert player.position.x > 1
    jobs = {
        "10,000 at rest, idle": 5,
        "10,000 at rest, arrived": 5,
        "10,000 at rest, and one who walks": None,
    }
    for (job, goal), seconds in zip(jobs.items(), times, strict=True):
        yield Row(
            job, duration(seconds), f"walking {duration(full)}", 100 * seconds / full, "%", at_most=goal
        )


def flock(_):
    radius, speed, acceleration, side = 3.0, 3.0, 12.0, 168
    rng = np.random.default_rng(0)
    starts, velocities = rng.uniform(0, side, (COUNT, 2)), rng.normal(size=(COUNT, 2))
    world = wm.World(wm.Level(side, side), edges="wrap")
    birds = world.spawn_many(starts, wm.Body(max_speed=speed, max_acceleration=acceleration, avoids=False))
    birds.steer(wm.steering.Separation(radius), wm.steering.Alignment(radius), wm.steering.Cohesion(radius))

    def ours():
        world.step(DT)
        return birds.positions

    def theirs():
        wish = _flock_wishes(starts, velocities, radius, speed)
        return (starts + (velocities + _capped(wish - velocities, acceleration * DT)) * DT) % side

    # Flocks clump, so both keep going back to the same scatter, with ten neighbours each.
    times = []
    for _ in range(20):
        birds.positions, birds.velocities = starts, velocities
        assert np.allclose(ours(), theirs())
        times.append(median_steps(ours, theirs, count=10))
    our_time, their_time = np.median(times, axis=0)
    yield versus("a step of 10,000 birds", our_time, "NumPy, cKDTree", their_time, 3)


def _flock_wishes(positions, velocities, radius, speed):
    one, other = cKDTree(positions, balanced_tree=False).query_pairs(radius, output_type="ndarray").T
    count = len(positions)

    def sums(to_one, to_other):
        columns = [
            np.bincount(one, a, count) + np.bincount(other, b, count)
            for a, b in zip(to_one, to_other, strict=True)
        ]
        return np.column_stack(columns)

    offsets = np.array([axis[other] - axis[one] for axis in positions.T])
    distances = np.sqrt(offsets[0] ** 2 + offsets[1] ** 2)
    pushes = offsets * (1 / distances - 1 / radius)
    sizes = (np.bincount(one, minlength=count) + np.bincount(other, minlength=count)).clip(1)
    heading = sums(velocities.T[:, other], velocities.T[:, one])
    alignment = heading / np.hypot(*heading.T).clip(1e-300)[:, None]
    cohesion = sums(offsets, -offsets) / (radius * sizes)[:, None]
    return _capped(speed * (_capped(sums(-pushes, pushes), 1) + alignment + cohesion), speed)


def _capped(vectors, limit):
    return vectors * (limit / np.hypot(*vectors.T).clip(limit))[:, None]


def frames(maps):
    many, few = _frame_times(maps, 1000), _frame_times(maps, 10)
    median, worst = np.percentile(many, [50, 99])
    yield Row("1,000 agents with senses: median step", result=median * 1e3, unit=" ms", at_most=4)
    yield Row("their 99th percentile", duration(worst), "the median", worst / median, at_most=3)
    yield Row("ten agents with senses: median step", result=np.median(few) * 1e6, unit=" µs", at_most=100)


def _frame_times(maps, count):
    """A minute at 60 Hz, from the first order on. The door is on the route that most agents take."""
    level, rng = maps.level("brc202d"), np.random.default_rng(0)
    places, finder = free_points(level, 20_000, rng), wm.Pathfinder(level)
    cells = np.concatenate([path.cells for path in finder.find_many(places[:200], places[200:400])])
    busiest, uses = np.unique(cells, axis=0, return_counts=True)
    door = level.add(wm.Box(busiest[uses.argmax()] + 0.5, (3, 3)))
    world = wm.World(level)
    agents = world.spawn_many(places[:count], senses=wm.Senses(fov=120, radius=16))
    agents.go_to(places[-count:])
    times, events = [], []
    for frame in range(3600):
        if frame % 60 == 0:
            level.set_enabled(door, not door.enabled)
        times.append(seconds_for(lambda: events.extend(world.step(1 / 60))))
        while events:
            if isinstance(event := events.pop(), wm.events.Arrived | wm.events.Unreachable):
                event.agent.go_to(rng.choice(places))
    assert np.mean(np.hypot(*agents.velocities.T) > 1) > 0.7
    return times
