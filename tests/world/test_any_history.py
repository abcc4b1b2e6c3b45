"""Whatever a game does, the world stays sound, and a copy or another number of threads changes no bit."""

import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import waymind as wm
from tests.world.scenes import Status, depth_in_walls, of_kind, play
from waymind import steering
from waymind.events import PhaseChanged
from waymind.world.store.lives import NO_TURN, NOT_YIELDING, REST, STEER, TAKING

SIDE = 16
coordinates = st.one_of(
    st.floats(0, SIDE, exclude_max=True), st.integers(0, 2 * SIDE - 1).map(lambda n: n / 2)
)
points = st.tuples(coordinates, coordinates)
picks = st.integers(0, 1000)
bodies = st.builds(
    wm.Body,
    radius=st.sampled_from([None, 0, 0.2, 0.5, 0.9]),
    max_speed=st.sampled_from([None, 0, 12, 1e6]),
    max_acceleration=st.sampled_from([None, 1, math.inf]),
    mass=st.sampled_from([1, 5, math.inf]),
    avoids=st.booleans(),
)
traversals = st.sampled_from([None, "jump", "climb", "crouch"])
sizes = st.tuples(st.floats(0, 8), st.floats(0, 2))
boxes = st.builds(
    wm.Box, points, sizes, st.sampled_from([0, 90, 30]), traversal=traversals, height=st.just(1)
)


def snapshot(world):
    group = world.agents
    return (
        group.positions.tobytes(),
        group.velocities.tobytes(),
        group.facings.tobytes(),
        list(group.statuses),
    )


class AnyGame(RuleBasedStateMachine):
    @initialize(
        seed=picks, edges=st.sampled_from(["stop", "bounce", "wrap"]), crowd=st.lists(points, min_size=4)
    )
    def start(self, seed, edges, crowd):
        self.level = wm.Level.from_array(np.random.default_rng(seed).random((SIDE, SIDE)) < 0.1)
        self.level.add(wm.Box((8.5, 8), (1, SIDE), traversal="jump", height=1))
        self.world, self.wraps, self.open = wm.World(self.level, seed, edges), edges == "wrap", set()
        self.world.spawn_many(crowd).go_to(np.array(crowd)[::-1, ::-1])

    def pick(self, number):
        agents = self.world.agents
        return agents[number % len(agents)]

    @rule(point=points, body=bodies, knows_level=st.booleans())
    def spawn(self, point, body, knows_level):
        self.world.spawn(point, body, knows_level=knows_level)

    @precondition(lambda self: len(self.world.agents) > 1)
    @rule(who=picks)
    def remove(self, who):
        self.world.remove(self.pick(who))

    @rule(who=picks, whom=picks, point=points, order=st.integers(0, 11))
    def order(self, who, whom, point, order):
        agent, other = self.pick(who), self.pick(whom)
        blend = steering.Pursue(other), steering.Wander(), steering.Separation(), steering.AvoidWalls()
        [
            lambda: agent.go_to(point),
            lambda: self.world.agents.go_to(point, partial=True),
            lambda: agent.go_to(other, within=1),
            lambda: agent.go_to(wm.Pathfinder(self.level).flow_field(point)),
            lambda: agent.steer(*blend),
            lambda: agent.steer(steering.OffsetPursuit(other, (1, 1)), steering.FollowPath([point], "loop")),
            lambda: agent.drive(np.subtract(point, 8) * 1e5),
            lambda: agent.teleport(point),
            lambda: setattr(agent, "velocity", np.subtract(point, 8) * 5),
            agent.stop,
            agent.cross,
            agent.end_phase,
        ][order]()

    @rule(shape=boxes)
    def add(self, shape):
        self.level.add(shape)

    @rule(start=points, end=points, traversal=traversals)
    def link(self, start, end, traversal):
        if start != end:
            self.level.add(wm.Link(start, end, cost=1, traversal=traversal))

    @rule(which=picks)
    def toggle(self, which):
        obstacle = self.level.obstacles()[which % len(self.level.obstacles())]
        self.level.set_enabled(obstacle, not obstacle.enabled)

    @rule(shape=boxes, cost=st.sampled_from([0.5, 3, math.inf]))
    def paint(self, shape, cost):
        self.level.paint("bog", shape, cost, speed=0.5)

    @rule(dt=st.sampled_from([1e-7, 1 / 240, 1 / 60, 0.051, 0.37, 0.37, 1.3, 1.3]), pickled=st.booleans())
    def step(self, dt, pickled):
        twin = pickle.loads(pickle.dumps(self.world)) if pickled else copy.deepcopy(self.world)
        events = self.world.step(dt)
        assert repr(twin.step(dt)) == repr(events)
        assert snapshot(twin) == snapshot(self.world)
        for event in of_kind(events, PhaseChanged):
            (self.open.remove if event.phase is None else self.open.add)(event.agent)
        assert self.open == {agent for agent in self.world.agents if agent.phase}
        self.check_walls()

    def check_walls(self):
        group, states = self.world.agents, self.level.cell_states
        if self.wraps:
            states = np.tile(states, (3, 3))
        level = wm.Level.from_array(states, origin=(-SIDE * self.wraps,) * 2)
        depths = depth_in_walls(level, group.positions, group.radii)
        assert depths[group.statuses != Status.CROSSING].max(initial=0) < 1e-6
        for agent in group[group.statuses == Status.CROSSING]:
            if agent.crossing.obstacle and not isinstance(agent.crossing.obstacle.shape, wm.Link):
                assert depth_in_walls(level, agent.position, agent.radius, states == 1) < 0.01

    @invariant()
    def is_finite_and_on_the_level(self):
        group = self.world.agents
        assert np.isfinite([*group.velocities.ravel(), *group.facings]).all()
        assert ((group.positions >= 0) & (group.positions < SIDE)).all()

    @invariant()
    def is_in_a_state_that_the_lifecycle_allows(self):
        tables = self.world._sim.state.tables
        for life, route, body in zip(tables.lives, tables.routes, tables.bodies, strict=True):
            assert (life["order"] == REST) == (life["status"] == Status.IDLE.value)
            assert life["order"] != STEER or (life["yielding"], route["count"]) == (NOT_YIELDING, 0)
            assert life["turn"] == NO_TURN or route["count"] >= 2
            assert life["turn"] != TAKING or body["crossing"]


TestAnyGame = AnyGame.TestCase
TestAnyGame.settings = settings(max_examples=60, stateful_step_count=40)


def busy_world(threads, count, side=200):
    rng = np.random.default_rng(5)
    level = wm.Level.from_array(rng.random((side, side)) < 0.03)
    level.add(wm.Box((100.5, side / 2), (1, side), traversal="jump", height=1))
    world = wm.World(level, seed=3, threads=threads, planning_budget=10**6)
    free = rng.permutation(np.argwhere(level.cell_states == 0))[:count, ::-1] + 0.5
    crowd = world.spawn_many(free)
    crowd.go_to((free + rng.uniform(-9, 9, free.shape)).clip(1, side - 1), partial=True)
    crowd[::3].steer(steering.Wander(), steering.Separation(), steering.Alignment())
    return world


def test_the_trace_is_the_same_with_one_thread_and_two():
    one, two = busy_world(1, 25_000, 330), busy_world(2, 25_000, 330)  # enough for every pass to be split
    for _ in range(30):
        assert [(type(e), e.agent.id) for e in one.step(0.05)] == [
            (type(e), e.agent.id) for e in two.step(0.05)
        ]
        assert snapshot(one) == snapshot(two)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_made_in_mid_crossing_goes_on_alike(duplicate):
    world = busy_world(1, 1500)
    play(world, 5, lambda: any(agent.phase == "airborne" for agent in world.agents), dt=0.05)
    assert Status.CROSSING in world.agents.statuses
    twin = duplicate(world)
    assert repr(play(twin, 3)) == repr(play(world, 3))
    assert snapshot(twin) == snapshot(world)
