"""Hide and seek as a learner steps it, and the array calls beside the loops that they replace."""

import math

import numpy as np

import waymind as wm
from benchmarks.maps import free_points
from benchmarks.measuring import Row, duration, race, versus
from waymind.envs import hide_and_seek_v0

EPISODE = 401  # steps, with the one that resets


def arenas(maps):
    """Whole episodes of random actions, so climbs and resets are counted in."""
    for count, threads, goal in (256, None, 300_000), (256, 1, None), (1, None, 40_000):
        env = hide_and_seek_v0.vector_env(count, threads=threads)
        actions = np.random.default_rng(0).integers(8, size=(EPISODE, env.num_envs))
        check_episode(env, actions)
        (seconds,) = race(
            lambda env=env, actions=actions: [env.step(row)[1] for row in actions],
            rounds=3 if count > 1 else 15,
        )
        job = f"hide and seek in {count} arenas" if count > 1 else "hide and seek in one arena"
        step = f"{duration(seconds / EPISODE)} a step"
        yield Row(
            job + ", on one thread" * (threads == 1), step, "", actions.size / seconds, " agent-steps/s", goal
        )

    env = hide_and_seek_v0.parallel_env()
    choices = [dict(zip(env.possible_agents, row, strict=True)) for row in actions[:-1].tolist()]
    (seconds,) = race(lambda: [env.reset(), *map(env.step, choices)], rounds=15)
    step = f"{duration(seconds / EPISODE)} a step"
    yield Row("the same through PettingZoo", step, "", actions.size / seconds, " agent-steps/s", 40_000)


def check_episode(env, actions):
    """The first arena plays as it does alone, and the last one's rewards follow from what its seekers see."""
    alone, climbers = hide_and_seek_v0.vector_env(1), 0
    env.reset(seed=0)
    alone.reset(seed=0)
    for row in actions:
        observations, rewards, *_ = env.step(row)
        assert observations in env.observation_space
        assert np.array_equal(observations[:8], alone.step(row[:8])[0])
        seen, climbers = observations[-4:, 70::3] == 1, climbers + observations[:, 66].sum()
        is_winning = np.concatenate([~seen.any(axis=0), seen.any(axis=1)])
        assert not rewards.any() or np.array_equal(rewards[-8:], np.where(is_winning, 1, -1))
    assert climbers or env.num_envs == 8


def arrays(maps):
    level, rng = maps.level("den520d"), np.random.default_rng(0)
    world = wm.World(level)
    crowd = world.spawn_many(free_points(level, 1000, rng), facing=rng.uniform(0, 360, 1000))
    starts, ends = crowd.positions, crowd.positions[::-1]

    def one_by_one():
        hits = [wm.raycast(level, a, b) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        return [hit.distance if hit else math.inf for hit in hits]

    assert np.allclose(wm.raycast_many(level, starts, ends), one_by_one())
    ours, loop = race(lambda: wm.raycast_many(level, starts, ends), one_by_one)
    yield versus("1,000 rays", ours, "one by one", loop)

    def by_agents_within():
        return [world.agents_within(point, math.inf).positions[1:5] - point for point in starts]

    assert np.allclose(crowd.nearest(4)[0], np.linalg.norm(by_agents_within(), axis=2))
    ours, loop = race(lambda: crowd.nearest(4), by_agents_within)
    yield versus("the four nearest to each of 1,000", ours, "one by one", loop)

    # On this map, what stops movement stops sight.
    assert np.allclose(crowd.scan().distances, crowd.scan(by="sight").distances)
    ours, by_sight = race(crowd.scan, lambda: crowd.scan(by="sight"))
    yield Row(
        "1,000 scans of 32 rays",
        duration(ours),
        f"by sight {duration(by_sight)}",
        1e9 * ours / 32_000,
        " ns a ray",
    )
