"""What lamps add to a step."""

import copy

import numpy as np

import waymind as wm
from benchmarks.maps import free_points
from benchmarks.measuring import Row, duration, seconds_for


def lamps(maps):
    """Two copies of one world step in turn, one by day and one by night, with ten of the lamps carried."""
    level, rng = maps.level("den520d"), np.random.default_rng(0)
    places, day = free_points(level, 2100, rng), wm.World(level)
    day.spawn_many(places[:1000], senses=wm.Senses(fov=120, radius=16)).go_to(places[1000:2000])
    night = copy.deepcopy(day)
    night.level.ambient_light = 0.1
    lit = [night.level.add(wm.Lamp(place, 12)) for place in places[2000:]]
    carriers = list(night.agents[:10])

    def by_night():
        for lamp, carrier in zip(lit, carriers, strict=False):
            night.level.move(lamp, carrier.position, carrier.facing)
        night.step(1 / 60)

    times = [(seconds_for(lambda: day.step(1 / 60)), seconds_for(by_night)) for _ in range(1200)]
    assert np.array_equal(day.agents.positions, night.agents.positions)
    assert 0 < sum(len(agent.seen) for agent in night.agents) < sum(len(agent.seen) for agent in day.agents)
    plain, dark = np.median(times, axis=0)
    job = "100 lamps, ten of them carried, among 1,000 agents with senses"
    yield Row(job, duration(dark), f"by day {duration(plain)}", 1e3 * (dark - plain), " ms more", at_most=0.5)
