"""Whatever a game does, the world stays sound, and no copy, save or number of threads changes a bit."""

import copy
import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import waymind as wm
from tests.saves.tools import reloaded
from tests.world.scenes import Status, depth_in_walls, of_kind, play
from waymind import steering
from waymind.events import Arrived, PhaseChanged, Reached
from waymind.world.store.lives import NO_PASSAGE, NO_TURN, NOT_YIELDING, REST, STEER, TAKING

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
    strafes=st.booleans(),
    yields_to=st.sampled_from(["anyone", "team"]),
    time_gap=st.sampled_from([0, 0, 0.6, 1e9]),
    wall_margin=st.sampled_from([0, 0, 0.4, 1e9]),
)
traversals = st.sampled_from([None, "jump", "climb", "crouch"])
sizes = st.tuples(st.floats(0, 8), st.floats(0, 2))
boxes = st.builds(
    wm.Box, points, sizes, st.sampled_from([0, 90, 30]), traversal=traversals, height=st.just(1)
)
shapes = st.one_of(
    boxes,
    st.builds(wm.Circle, points, st.sampled_from([0, 0.3, 2, 30])),
    st.builds(wm.Polygon, st.lists(points, min_size=3, max_size=5), closed=st.booleans()),
)
steps = st.sampled_from([1e-7, 1 / 240, 1 / 60, 0.051, 0.37, 0.37, 1.3, 1.3])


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

    @precondition(lambda self: self.level.obstacles())
    @rule(which=picks)
    def toggle(self, which):
        obstacle = self.level.obstacles()[which % len(self.level.obstacles())]
        self.level.set_enabled(obstacle, not obstacle.enabled)

    @rule(shape=boxes, cost=st.sampled_from([0.5, 3, math.inf]))
    def paint(self, shape, cost):
        self.level.paint("bog", shape, cost, speed=0.5)

    @rule(dt=steps, pickled=st.booleans())
    def step(self, dt, pickled):
        twin = pickle.loads(pickle.dumps(self.world)) if pickled else copy.deepcopy(self.world)
        twins = twin, reloaded(self.world)
        events = self.advance(dt)
        for twin in twins:
            assert repr(twin.step(dt)) == repr(events)
            assert snapshot(twin) == snapshot(self.world)

    def advance(self, dt):
        events = self.world.step(dt)
        for event in of_kind(events, PhaseChanged):
            (self.open.remove if event.phase is None else self.open.add)(event.agent)
        assert self.open == {agent for agent in self.world.agents if agent.phase}
        self.check_walls()
        return events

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
        searching = {agent_id for search in self.world.agents.searches for agent_id in search.ids}
        for life, route, body in zip(tables.lives, tables.routes, tables.bodies, strict=True):
            if body["alive"] and body["id"] in searching:
                assert life["status"] in (Status.MOVING.value, Status.WAITING.value)
            else:
                assert (life["order"] == REST) == (life["status"] == Status.IDLE.value)
            assert life["order"] != STEER or (life["yielding"], route["count"]) == (NOT_YIELDING, 0)
            assert life["turn"] == NO_TURN or route["count"] >= 2
            assert life["turn"] != TAKING or body["crossing"]
            assert life["passage"] == NO_PASSAGE or route["count"] >= 1

    @invariant()
    def has_delays_that_are_the_sum_of_the_bookings(self):
        sim, copied = self.world._sim, copy.deepcopy(self.world._sim._rerouting)
        assert not copied._bookings["count"][~sim.state.tables.bodies["alive"]].any()
        assert np.array_equal(
            sim._rerouting._ledger_of(sim.state).delays, copied._ledger_of(sim.state).delays
        )


TestAnyGame = AnyGame.TestCase
TestAnyGame.settings = settings(max_examples=60, stateful_step_count=40)

squads = st.lists(picks, min_size=1, max_size=6)
goals = st.one_of(
    st.tuples(st.sampled_from(["point", "field"]), points),
    st.tuples(st.sampled_from(["agent", "obstacle"]), picks),
    st.tuples(st.just("shape"), shapes),
)
options = st.fixed_dictionaries(
    {
        "within": st.sampled_from([0, 0, 0.3, 3]),
        "partial": st.sampled_from([False, False, True]),
        "settle": st.booleans(),
        "in_sight": st.sampled_from([False, False, True]),
        "keep_pace": st.booleans(),
        "queue": st.booleans(),
    }
)
arrangements = st.fixed_dictionaries(
    {
        "formation": st.sampled_from(["keep", "line", "column", "wedge", "box", "offsets"]),
        "facing": st.sampled_from([None, None, 0, 200]),
        "spacing": st.sampled_from([None, None, 0.1, 9]),
    }
)


def gaps_to(goal, positions):
    """How far each of some points is from an agent, a point, a box or a circle. Zero inside."""
    goal = goal.position if isinstance(goal, wm.Agent) else goal
    if isinstance(goal, wm.Box):
        turn = np.exp(-1j * math.radians(goal.angle))
        offsets = (positions - goal.center) @ [1, 1j] * turn
        return np.hypot(*(np.abs([offsets.real, offsets.imag]).T - np.divide(goal.size, 2)).clip(0).T)
    center, radius = (goal.center, goal.radius) if isinstance(goal, wm.Circle) else (goal, 0)
    return (np.hypot(*(positions - center).T) - radius).clip(0)


def plans(agents):
    return [(agent.status, agent.goal, agent.goals, agent.route.tolist()) for agent in agents]


class AnyCampaign(AnyGame):
    """The same with ranges, queues, formations and changes of body. Time passes after each of its rules."""

    def __init__(self):
        super().__init__()
        self.holders = set()
        self.strict = {}  # by agent: the goal and `within` of a plain order with `settle=False`

    def squad(self, numbers):
        return self.world.group(dict.fromkeys(map(self.pick, numbers)))

    def forget(self, agents):
        for agent in agents:
            self.holders.discard(agent)
            self.strict.pop(agent, None)

    def goal_of(self, kind, value):
        if kind == "obstacle":
            obstacles = self.level.obstacles() or [self.level.add(wm.Box((3.5, 3.5), (1, 1)))]
            return obstacles[value % len(obstacles)]
        if kind == "field":
            return wm.Pathfinder(self.level).flow_field(value)
        return self.pick(value) if kind == "agent" else value

    @rule(who=picks, whom=picks, point=points, order=st.integers(0, 11))
    def order(self, who, whom, point, order):
        super().order(who, whom, point, order)
        self.forget(self.world.agents if order == 1 else [self.pick(who)])

    @rule(who=squads, goal=goals, options=options, dt=steps)
    def go(self, who, goal, options, dt):
        self.command(self.squad(who), self.goal_of(*goal), options, dt)

    @rule(who=squads, goal=goals, options=options, arrangement=arrangements, seed=picks, dt=steps)
    def march(self, who, goal, options, arrangement, seed, dt):
        squad = self.squad(who)
        if arrangement["formation"] == "offsets":
            offsets = np.random.default_rng(seed).integers(-3, 4, (len(squad), 2))
            arrangement = arrangement | {"formation": offsets}
        goal = self.goal_of(*goal)
        if goal in squad:
            with pytest.raises(wm.InputError, match="outside the group"):
                squad.go_to(goal, **arrangement)
        else:
            self.command(squad, goal, options | arrangement, dt)

    @rule(who=squads, legs=st.lists(st.tuples(goals, options), min_size=2, max_size=4), dt=steps)
    def tour(self, who, legs, dt):
        for goal, options in legs:
            self.command(self.squad(who), self.goal_of(*goal), options | {"queue": True}, 0)
        self.advance(dt)

    def command(self, squad, goal, options, dt):
        """Give an order, and again at once and after a while, which must change nothing."""
        before = [agent.goals if options["queue"] else [] for agent in squad]
        squad.go_to(goal, **options)
        for agent, old in zip(squad, before, strict=True):
            expected = old if old[-1:] == [goal] else [*old, goal]
            is_done = not old and agent.status in (Status.ARRIVED, Status.CROSSING)
            assert agent.goals == expected or (is_done and agent.goals == [])
        self.forget(squad)
        if "formation" not in options and not any(
            map(options.get, ["settle", "partial", "queue", "in_sight"])
        ):
            self.strict |= dict.fromkeys(squad, (goal, options["within"]))
        self.repeat(squad, goal, options)
        if dt:
            self.advance(dt)
            self.repeat(squad, goal, options)

    def repeat(self, squad, goal, options):
        before = plans(squad)
        squad.go_to(goal, **options)
        assert plans(squad) == before

    @rule(who=squads, dt=steps)
    def hold(self, who, dt):
        squad = self.squad(who)
        squad.hold()
        self.forget(squad)
        self.holders |= set(squad)
        self.advance(dt)

    @rule(who=picks, body=bodies, team=st.sampled_from([None, "red"]), only_speed=st.booleans(), dt=steps)
    def change_body(self, who, body, team, only_speed, dt):
        agent = self.pick(who)
        body = replace(agent.body, max_speed=body.max_speed) if only_speed else body
        before, start, crossing = (agent.id, agent.goals), agent.position, agent.crossing
        agent.body, agent.team = body, team
        assert (agent.body, agent.id, agent.goals) == (body, *before)
        has_outgrown_its_lane = crossing is not None and agent.crossing is None
        assert agent.position == (crossing.entry if has_outgrown_its_lane else start)
        assert agent.radius == pytest.approx(0.4 if body.radius is None else body.radius, abs=0.02)
        self.advance(dt)

    @precondition(lambda self: self.level.obstacles())
    @rule(which=picks, point=st.none() | points, dt=steps)
    def move_or_remove(self, which, point, dt):
        obstacle = self.goal_of("obstacle", which)
        if point is None or isinstance(obstacle.shape, wm.Link):
            self.level.remove(obstacle)
        else:
            self.level.move(obstacle, point)
        self.advance(dt)

    @rule(frames=st.sampled_from([3, 20, 60]))
    def play_frames(self, frames):
        for _ in range(frames):
            self.advance(0.05)

    def advance(self, dt):
        group = self.world.agents
        queues, starts = {agent: agent.goals for agent in group}, group.positions
        is_undisturbed = (depth_in_walls(self.level, starts, group.radii) == 0) & (
            group.statuses != Status.CROSSING
        )
        is_still = is_undisturbed & ~group.velocities.any(axis=1)
        events = super().advance(dt)
        for index, (agent, queue) in enumerate(queues.items()):
            self.check_queue(agent, queue, [event for event in events if event.agent is agent])
            if agent in self.holders and is_still[index]:
                assert (agent.status, *agent.position) == (Status.IDLE, *starts[index])
        if dt <= 0.05:
            # One that is put out of a wall may come down on another, and shove that into a third.
            if is_undisturbed.all() and not (self.wraps or self.open or of_kind(events, PhaseChanged)):
                self.check_tanks(starts)
            for event in of_kind(events, Arrived):
                self.check_arrival(event.agent)
        return events

    def check_queue(self, agent, queue, events):
        """Each goal is passed once and in its turn, and the last is not passed but arrived at."""
        passed = [event.goal for event in of_kind(events, Reached)]
        assert passed == queue[:-1][: len(passed)]
        if queue and agent.goals:
            assert agent.goals == queue[len(passed) :]
        elif queue:
            assert passed == queue[:-1]
            assert agent.status in (Status.ARRIVED, Status.CROSSING) or Arrived(agent) in events
        elif not agent.goals and agent.goal is not None:
            assert agent.status in (Status.ARRIVED, Status.CROSSING)

    def check_tanks(self, starts):
        """One that nothing has thrown out of a wall or a body has moved only the way that it faces."""
        group = self.world.agents
        gaps = np.linalg.norm(starts - starts[:, None], axis=2) - group.radii - group.radii[:, None]
        np.fill_diagonal(gaps, np.inf)
        # One that lies deep in another moves as if alone, and so may come to lie in a third.
        buried = group[gaps.min(axis=1) < -0.04 * group.radii]
        shoves = (
            np.linalg.norm(buried.positions - starts[:, None], axis=2) < buried.radii + group.radii[:, None]
        )
        is_clear = (gaps.min(axis=1) > 0) & ~shoves.any(axis=1)
        for agent, start in zip(group[is_clear], starts[is_clear], strict=True):
            if not agent.body.strafes:
                ahead, aside = (agent.position - start).rotated(-agent.facing)
                assert ahead > -1e-6
                assert aside == pytest.approx(0, abs=1e-6)

    def check_arrival(self, agent):
        """With `settle=False` it is in range, if a cell that it can get to plainly is."""
        goal, reach = self.strict.get(agent, (None, 0))
        if isinstance(goal, wm.Obstacle):
            goal, reach, slack = goal.shape, max(reach, 1.25 * agent.radius), 1.5  # its cells stand for it
        elif isinstance(goal, wm.Agent):
            slack = 1.125 * (agent.radius + goal.radius) + 0.05 * (goal.max_speed + goal.velocity.length)
        else:
            slack = 0
        if not isinstance(goal, tuple | wm.Agent | wm.Box | wm.Circle):
            return
        slack += 0.25 * agent.radius + 0.05 * agent.velocity.length + 0.01
        if gaps_to(goal, np.array([agent.position]))[0] > reach + slack:
            cells = np.argwhere(self.level.cell_states == 0)[:, ::-1] + 0.5
            cells = cells[gaps_to(goal, cells) <= reach]
            finder = wm.Pathfinder(self.level)
            for cell in cells[depth_in_walls(self.level, cells, agent.radius) == 0]:
                assert not finder.reachable(agent.position, cell, body=agent.body)

    @invariant()
    def has_no_goal_that_is_gone(self):
        for agent in self.world.agents:
            for goal in agent.goals:
                assert not isinstance(goal, wm.Obstacle) or goal in self.level.obstacles()
                assert not isinstance(goal, wm.Agent) or not goal.removed
            assert np.isfinite([*(agent.goal or ()), *agent.route.ravel()]).all()


TestAnyCampaign = AnyCampaign.TestCase
TestAnyCampaign.settings = settings(max_examples=12, stateful_step_count=20)


def campaign_at_a_fence(goal):
    """A game whose first agent is in the air over the fence, next to a wall, on its way to a goal beyond."""
    game = AnyCampaign()
    game.start(0, "stop", [(x + 0.5, 15.5) for x in range(4)])
    game.level.set_cells(wm.Box((8, 8), (SIDE, SIDE)))
    game.level.set_cells((8, 3), True)
    game.level.add(wm.Box((13.5, 4.5), (1, 1)))
    game.pick(0).teleport((5.5, 4.5))
    game.command(game.squad([0]), game.goal_of(*goal), {"queue": False, "within": 0}, 0)
    for _ in range(100):
        if game.pick(0).phase != "airborne":
            game.advance(0.05)
    assert game.pick(0).phase == "airborne"
    return game


def test_one_whose_obstacle_is_removed_in_mid_crossing_lands_and_is_idle():
    game = campaign_at_a_fence(("obstacle", 1))
    game.move_or_remove(1, None, 3)
    assert game.pick(0).status is Status.IDLE
    assert 9 < game.pick(0).position.x < 11


def test_a_body_that_grows_in_mid_crossing_enters_no_wall():
    game = campaign_at_a_fence(("point", (13.5, 7.5)))
    game.change_body(0, wm.Body(radius=0.9), None, False, 0.01)
    game.play_frames(200)
    assert game.pick(0).status is Status.ARRIVED


def test_a_leg_is_the_last_once_all_after_it_are_gone():
    game = campaign_at_a_fence(("point", (11.5, 7.5)))
    game.go([0], ("obstacle", 1), {"queue": True}, 0.05)
    game.move_or_remove(1, None, 5)
    assert (game.pick(0).status, game.pick(0).position) == (Status.ARRIVED, (11.5, 7.5))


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
