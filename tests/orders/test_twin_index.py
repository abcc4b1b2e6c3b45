"""The index of claims and gatherings, against looking at every one."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.paths.twins import seeds
from waymind.core.arrays import Ints
from waymind.core.jit import kernel
from waymind.world.places.index import (
    ClaimIndex,
    add_claim,
    fill_index,
    find_claims,
    hand_over,
    list_gathering,
    new_index,
)
from waymind.world.store.places import IN_RANGE
from waymind.world.store.tables import Tables, rows_of

SIDE = 60


@kernel
def compiled_fill(index: ClaimIndex, tables: Tables) -> None:
    fill_index(index, tables)


@kernel
def compiled_claim(index: ClaimIndex, slot: int, x: float, y: float, radius: float) -> None:
    hand_over(index, add_claim(index, x, y, radius, IN_RANGE), slot)


@kernel
def compiled_find(index: ClaimIndex, x: float, y: float, radius: float, share: float, found: Ints) -> int:
    return find_claims(index, x, y, radius, share, found)


@kernel
def compiled_gathering(index: ClaimIndex, tables: Tables, slot: int, members: Ints) -> int:
    return list_gathering(index, tables, rows_of(tables, slot), members)


def scattered(rng, spread):
    """A world of bodies of all sizes, with gaps among its slots."""
    world = wm.World(wm.Level(SIDE, SIDE))
    for _ in range(rng.integers(1, 4)):
        body = wm.Body(radius=rng.choice([0.05, 0.4, 3]), avoids=bool(rng.random() < 0.9))
        world.spawn_many(rng.uniform(0, spread, (rng.integers(1, 30), 2)), body)
    world.remove(world.agents[1::4])
    return world


def index_of(world):
    tables = world._sim.state.tables
    index = new_index(len(tables.bodies))
    compiled_fill(index, tables)
    return index


@settings(max_examples=15)
@given(seeds, st.sampled_from([1, 8, SIDE]), st.sampled_from([0.05, 0.4, 5, 200]), st.sampled_from([1, 1.3]))
def test_the_claims_found_are_those_that_a_disc_overlaps(seed, spread, radius, share):
    rng = np.random.default_rng(seed)
    world = scattered(rng, spread)
    index = index_of(world)
    discs = {agent._slot: (*agent.position, agent.radius) for agent in world.agents if agent.body.avoids}
    for agent in world.agents[rng.integers(len(world.agents), size=len(world.agents))]:
        discs[agent._slot] = *rng.uniform(-2, spread, 2), rng.choice([0.1, 0.4, 6])
        compiled_claim(index, agent._slot, *discs[agent._slot])
    for x, y in rng.uniform(-2, spread + 2, (8, 2)):
        near = {
            slot
            for slot, disc in discs.items()
            if np.hypot(disc[0] - x, disc[1] - y) < (radius + disc[2]) * share
        }
        for room in 2, 100:
            found = np.zeros(room, np.int32)
            count = compiled_find(index, x, y, float(radius), float(share), found)
            slots = set(index.claims["slot"][found[:count]].tolist())
            assert slots <= near
            assert count == len(slots) == min(len(near), room)


@settings(max_examples=15)
@given(seeds)
def test_a_gathering_is_all_the_solid_bodies_whose_last_leg_has_one_range(seed):
    rng = np.random.default_rng(seed)
    world = scattered(rng, SIDE)
    goals = [(9, 9), (9.01, 9), (41, 9), wm.Circle((9, 9), 2), wm.Circle((9, 9), 3), world.agents[0]]
    ranges = {}
    for agent in world.agents[1:]:
        goal, within = rng.integers(len(goals)), rng.choice([1, 2])
        agent.go_to(goals[goal], within)
        if rng.random() < 0.2:
            agent.go_to((1, 1), queue=True)
        elif agent.body.avoids:
            ranges[agent._slot] = goal, within
    index, members = index_of(world), np.zeros(100, np.int32)
    for slot, range_ in ranges.items():
        count = compiled_gathering(index, world._sim.state.tables, slot, members)
        assert sorted(members[:count]) == sorted(other for other in ranges if ranges[other] == range_)
