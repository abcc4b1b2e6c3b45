"""The kernels of a search against slow, obvious twins."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from waymind.world.perception.seen_cells import seen_cells
from waymind.world.searches.errands import Reached, best_place, nearest_lookout
from waymind.world.searches.ground import no_ground, with_walks
from waymind.world.searches.looking import scenery_of

SIDE = 14
CENTERS = np.mgrid[:SIDE, :SIDE][::-1].reshape(2, -1).T + 0.5
seeds = st.integers(0, 10_000)
senses = st.builds(
    wm.Senses,
    st.sampled_from([0, 45, 120, 360]),
    st.sampled_from([0, 3, 8]),
    near_radius=st.sampled_from([0, 0.9, 2]),
    dark_radius=st.just(0),
) | st.builds(wm.Senses, radius=st.sampled_from([None, math.inf]))


def scene(seed, senses):
    rng = np.random.default_rng(seed)
    cells = rng.choice([".", "#", "c"], (SIDE, SIDE), p=[0.86, 0.07, 0.07])
    level = wm.Level.from_text("\n".join(map("".join, cells)), legend={"c": {"height": 1.2}})
    level.ambient_light = rng.choice([0, 0.3, 1])
    for center in rng.uniform(0, SIDE, (2, 2)):
        level.add(wm.Lamp(center, 6))
    point = level.nearest_free(rng.uniform(0, SIDE, 2))
    return rng, wm.World(level).spawn(point, senses=senses, facing=rng.uniform(0, 360))


def in_sight_all_round(agent, point):
    """By cell, from the public rules of sight and light."""
    level, senses, radius = agent.world.level, agent.senses, agent.sight_radius
    light, far = wm.light_at(level, CENTERS, 0.8), min(radius, math.hypot(SIDE, SIDE))
    dark = far / 4 if senses.dark_radius is None else senses.dark_radius
    reach = np.maximum(np.where(light < 1, dark + (far - dark) * light, radius), near_radius(agent))
    return wm.line_of_sight(level, point, CENTERS, target_height=0.8) & (
        np.hypot(*(CENTERS - point).T) <= reach + 1e-9
    )


def near_radius(agent):
    return min(0.9 if agent.senses.near_radius is None else agent.senses.near_radius, agent.sight_radius)


@settings(max_examples=60)
@given(seeds, senses)
def test_each_step_clears_just_the_cells_where_one_who_crouches_would_be_in_view(seed, senses):
    _, agent = scene(seed, senses)
    world, sim = agent.world, agent.world._sim
    left = (wm.Pathfinder(world.level).reach(agent.position, 99).costs < 99) & (world.level.cell_states == 0)
    search = agent.search(agent.position, radius=99, target_speed=math.inf)
    for _ in range(12):
        world.step(0.05)
        offsets = CENTERS - agent.position
        distances, ahead = np.hypot(*offsets.T), offsets @ wm.Vec2.from_angle(agent.facing)
        in_cone = ahead >= distances * math.cos(math.radians(senses.fov / 2)) - 1e-12
        seen = in_sight_all_round(agent, agent.position) & (
            in_cone | (distances <= near_radius(agent) + 1e-9)
        )
        left &= ~seen.reshape(SIDE, SIDE)
        assert ((search.likelihood > 0) == left).all()
        ((rect, in_fog),) = seen_cells(sim.state, sim._perception.sensors, np.array([0]), 0.8)
        in_fog[tuple(np.subtract(world.level.cell_at(agent.position), rect[:2])[::-1])] = (
            False  # a view always has it
        )
        assert not (left[rect.slices] & in_fog).any()
        if search.ended:
            break


def random_ground(rng, level, share):
    rows, columns = np.nonzero(rng.random((SIDE, SIDE)) < share)
    walks = np.full((SIDE, SIDE), math.inf)
    walks[rows, columns] = rng.uniform(0, 20, len(rows))
    ground = with_walks(no_ground(7, 7), columns, rows, walks[rows, columns], 0.0)
    nodes = rng.choice(np.flatnonzero(level.cell_states == 0), 25, replace=False)
    return (
        ground,
        np.where(level.cell_states == 0, walks, math.inf),
        Reached(nodes, rng.uniform(0, 12, 25), 0.5),
    )


@settings(max_examples=40)
@given(seeds, st.sampled_from([0, 0.1, 0.7]))
def test_the_best_place_is_worth_most(seed, share):
    rng, agent = scene(seed, wm.Senses())
    ground, walks, reached = random_ground(rng, agent.world.level, share)
    taken, weights = rng.uniform(0, SIDE, (3, 2)), np.pad(np.where(walks <= 10, 1, 0.1) / (1 + walks / 8), 2)

    def worth(index):
        row, column = divmod(reached.nodes[index], SIDE)
        crowding = np.minimum(
            0.02 + ((taken - CENTERS[reached.nodes[index]]) ** 2).sum(axis=1) / 64, 1
        ).prod()
        return (
            weights[row : row + 5, column : column + 5].sum() ** 0.5 * crowding / (reached.costs[index] + 4)
        )

    best = max(np.flatnonzero(walks.flat[reached.nodes] < math.inf), key=worth, default=-1)
    assert best_place(ground, scenery_of(agent.world._sim.state.grid), reached, 10.0, taken) == best


@settings(max_examples=40)
@given(seeds, senses)
def test_the_nearest_lookout_is_the_cheapest_node_with_a_view(seed, senses):
    rng, agent = scene(seed, senses)
    sim, (ground, walks, reached) = agent.world._sim, random_ground(rng, agent.world.level, 0.02)
    views = [in_sight_all_round(agent, CENTERS[node]) & (walks.ravel() < math.inf) for node in reached.nodes]
    costs = [cost for cost, view in zip(reached.costs, views, strict=True) if view.any()]
    index, cell = nearest_lookout(
        ground, scenery_of(sim.state.grid), reached, sim._perception.sensors, 0, 1.6
    )
    if costs:
        assert reached.costs[index] == pytest.approx(min(costs))
        assert views[index][cell]
    else:
        assert index == -1
