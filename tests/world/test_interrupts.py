"""An exception may end a step anywhere. The world can then be stepped on, and nothing has been lost."""

import contextlib
import copy
import gc
import itertools
import os
import pickle
import signal
import sys
import threading
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import waymind as wm
from tests.world.scenes import Status, divided, keeps_out_of_walls, of_kind, play
from waymind import steering
from waymind.core.atomic import see_through
from waymind.events import Arrived, Heard, Lost, PhaseChanged, Reached, Spotted
from waymind.level.shapes import Matter
from waymind.level.stacks import WALL, Stack, Stacks

SOURCE = os.path.dirname(wm.__file__)
DT = 0.05


class Interrupt(BaseException):
    pass


class Interrupter:
    """Raises at each line of the library in turn: at the first that it has not yet raised at, so often."""

    def __init__(self, times):
        self.times, self.raised = times, defaultdict(int)

    def attempt(self, call):
        """What the call returns, or `None` if it was interrupted."""
        former = sys.gettrace()
        sys.settrace(self.trace)
        try:
            return call()
        except Interrupt:
            return None
        finally:
            sys.settrace(former)

    def trace(self, frame, event, _):
        if (
            not frame.f_code.co_filename.startswith(SOURCE)
            or f"{os.sep}jit{os.sep}" in frame.f_code.co_filename
        ):
            return None
        line = frame.f_code, frame.f_lineno
        if event == "line" and self.raised[line] < self.times:
            self.raised[line] += 1
            raise Interrupt
        return self.trace


class Diary:
    def __init__(self):
        self.events = []

    def update(self, agent, events, dt):
        self.events += events


def busy_scene():
    """It has work for every pass. Returns the world, its door, and the walkers with their goals."""
    level = divided(30, 14, 10, doors=[3, 10])
    level.add(wm.Box((20.5, 7), (1, 14), traversal="jump", height=1))
    level.add(wm.Box((4.5, 12.5), (3, 1), traversal="climb", height=1.2))
    level.add(wm.Link((1.5, 0.5), (28.5, 0.5), cost=40))
    level.paint("mud", wm.Box((15, 7), (2, 4)), cost=2, speed=0.8)
    door, world = level.add(wm.Box((10.5, 10.5), (1, 1))), wm.World(level, planning_budget=150)
    starts = np.array([(x, y) for x in (2.5, 6.5, 23.5, 27.5) for y in (2.5, 5.5, 8.5)])
    walkers, goals = world.spawn_many(starts, senses=wm.Senses(radius=6, notice_time=0.1)), starts[::-1]
    walkers.go_to(goals)
    walkers[0].go_to(wm.Pathfinder(level).flow_field(goals[0]))
    walkers[1].brain = Diary()
    world.spawn((13.5, 12.5), knows_level=False).go_to((25.5, 12.5))
    world.spawn((13.5, 0.5), wm.Body(mass=np.inf))
    world.spawn((17.5, 0.5), kinematic=True)
    world.spawn((8.5, 13.5)).take_cover([(4.5, 8.5)])
    world.spawn((15, 1)).steer(lambda agents: (15, 1) - agents.positions, steering.Separation())
    world.fog_of_war(None)
    return world, door, walkers, goals


def assert_alternate(events, kinds, key):
    """Each pair of agents has the first kind of event, then the second, and so on."""
    counts = defaultdict(int)
    for event in of_kind(events, kinds):
        assert type(event) is kinds[counts[key(event)] % 2]
        counts[key(event)] += 1
    return {pair for pair, count in counts.items() if count % 2}


@pytest.mark.parametrize("times", [1, 2, 3])
def test_a_step_may_be_interrupted_at_any_line(times):
    wm.warm_up(progress=False)
    world, door, walkers, goals = busy_scene()
    interrupter, events, noises = Interrupter(times), [], 0
    for frame in range(150):
        if frame % 30 == 5:
            world.level.set_enabled(door, not door.enabled)
            world.make_noise((15, 7), 99, walkers[2])
            noises += 1
        while (new := interrupter.attempt(lambda: world.step(DT))) is None:
            assert all((agent.phase is None) == (agent.status is not Status.CROSSING) for agent in walkers)
        events += new
        keeps_out_of_walls(world)()
    events += play(world, 40, dt=DT)

    assert len(interrupter.raised) > 700
    assert walkers.positions == pytest.approx(goals, abs=0.21)
    assert sorted(event.agent.id for event in of_kind(events, Arrived) if event.agent in walkers) == [
        *range(12)
    ]
    assert len(of_kind(events, Heard)) == noises * (len(walkers) - 1)
    seeing = assert_alternate(events, (Spotted, Lost), lambda event: (event.observer, event.target))
    assert seeing == {(agent, other) for agent in walkers for other in agent.seen}
    for agent in walkers:
        phases = [event.phase for event in of_kind(events, PhaseChanged) if event.agent is agent]
        assert phases
        assert phases == ["run_up", "airborne", "land", None] * (len(phases) // 4)
    assert walkers[1].brain.events == [event for event in events if event.agent is walkers[1]]
    assert [agent.crouching for agent in world.agents if agent.cover] == [True]


class Campaign:
    """A scene with every kind of order under way, and things that happen to it in mid-march."""

    def __init__(self):
        level = divided(36, 20, 16, doors=[3, 4, 10, 16])
        level.add(wm.Box((22.5, 4), (1, 8), traversal="jump", height=1))
        self.cart, self.crate = (level.add(wm.Box((x, 18.5), (1, 1))) for x in (12.5, 30.5))
        self.world = world = wm.World(level, planning_budget=2000)
        self.squad = world.spawn_many([(x, y) for x in (2.5, 4.5) for y in (2.5, 4.5, 6.5)])
        self.squad.go_to((11, 4), formation="wedge")
        self.squad.go_to(wm.Pathfinder(level).flow_field((30, 4)), formation="box", queue=True)
        self.leader, self.escort = world.spawn((4, 10.5)), world.spawn_many([(2, 9), (2, 12)])
        self.leader.go_to((30, 10.5))
        self.escort.go_to(self.leader, formation="column")
        self.porter = world.spawn((2, 18), wm.Body(strafes=False))
        for goal in (4, 18), wm.Circle((7, 18), 1), self.cart, self.crate, (26, 18):
            self.porter.go_to(goal, queue=True)
        self.crowd = world.spawn_many([(x, y) for x in (19.5, 20.5) for y in (13.5, 14.5, 15.5)])
        self.crowd.go_to((33, 15), within=0.5, in_sight=True)
        self.sentry = world.spawn((26, 14.5))
        self.sentry.hold()

    def play_part(self, frame):
        level = self.world.level
        if frame == 20:
            self.squad[0].body = replace(self.squad[0].body, radius=0.3, max_speed=2)
            self.world.remove(self.squad[-1])
        elif frame == 30:
            level.set_cells(wm.Box((9, 4), (1, 2)), True)
        elif self.porter.goals[:1] == [self.cart] and self.cart.shape.center.y > 16:
            level.move(self.cart, (13.5, 15.5))
        elif self.porter.goals[:1] == [self.crate]:
            level.remove(self.crate)


@pytest.mark.parametrize("times", [1, 2])
def test_a_step_with_queues_and_formations_may_be_interrupted_at_any_line(times):
    wm.warm_up(progress=False)
    scene, interrupter, events = Campaign(), Interrupter(times), []
    world, legs = scene.world, scene.porter.goals
    for frame in range(200):
        scene.play_part(frame)
        while (new := interrupter.attempt(lambda: world.step(DT))) is None:
            assert scene.porter.goals[-1:] in ([], legs[-1:])
        events += new
        keeps_out_of_walls(world)()
    events += play(world, 40, dt=DT)

    def passed(agent):
        return [event.goal for event in of_kind(events, Reached) if event.agent is agent]

    assert len(interrupter.raised) > 500
    assert passed(scene.porter) == legs[:3]
    assert all(passed(agent) == [(11, 4)] for agent in scene.squad)
    for agent in *scene.squad, scene.porter, scene.leader:
        assert events.count(Arrived(agent)) == 1
        assert agent.position == pytest.approx(agent.goal, abs=0.21)
    assert scene.porter.goal == legs[-1]
    assert np.abs(scene.squad.positions - (30, 4)).max() < 2
    assert np.abs(scene.escort.positions - (30, 10.5)).max() < 3
    assert {*scene.escort.statuses, *scene.crowd.statuses} == {Status.ARRIVED}
    assert (scene.sentry.position, scene.sentry.status) == ((26, 14.5), Status.IDLE)


@pytest.mark.parametrize(
    ("before", "order"),
    [
        ("idle", "queue"),
        ("walking", "queue"),
        ("queued", "obstacle"),
        ("walking", "formation"),
        ("marching", "queued formation"),
        ("idle", "escort"),
        ("queued", "hold"),
        ("marching", "body"),
    ],
)
def test_an_order_is_given_whole_or_not_at_all(before, order):
    wm.warm_up(progress=False)
    world = wm.World(wm.Level(12, 9))
    world.level.add(wm.Box((9.5, 1.5), (1, 1)))
    squad = world.spawn_many([(1, 3), (1, 5), (8, 7)])[:2]
    if before != "idle":
        squad.go_to((5, 4), formation="line" if before == "marching" else None)
    if before == "queued":
        squad.go_to(wm.Circle((5, 7), 1), queue=True)
    world.step(0.3)

    def give(world):
        squad, (crate,) = world.agents[:2], world.level.obstacles()
        {
            "queue": lambda: squad.go_to((9, 4), queue=True),
            "obstacle": lambda: squad.go_to(crate),
            "formation": lambda: squad.go_to((9, 4), formation="column"),
            "queued formation": lambda: squad.go_to((9, 4), formation="column", queue=True),
            "escort": lambda: squad.go_to(world.agents[2], formation="wedge"),
            "hold": squad.hold,
            "body": lambda: setattr(squad[0], "body", wm.Body(radius=0.7, max_speed=2)),
        }[order]()
        return world

    def future(world):
        now = repr([(agent.goals, agent.body, agent.radius) for agent in world.agents])
        events = sorted((event.agent.id, type(event).__name__) for event in world.step(5))
        return now, events, world.agents.positions.ravel().tolist()

    saved, interrupter = pickle.dumps(world), Interrupter(1)
    futures = future(pickle.loads(saved)), future(give(pickle.loads(saved)))
    outcomes = [(now, events, pytest.approx(ends, abs=0.2)) for now, events, ends in futures]
    was_whole, judged = None, set()
    while not was_whole:
        world = pickle.loads(saved)
        was_whole = interrupter.attempt(partial(give, world))
        if (left := pickle.dumps(world)) not in judged or was_whole:
            judged.add(left)
            assert future(world) in outcomes[bool(was_whole) :]
    assert len(interrupter.raised) > 20


class Breeder:
    """Does from a brain all that changes a world's make-up."""

    def __init__(self):
        self.children = 0

    def update(self, agent, events, dt):
        world = agent.world
        world.remove(world.agents[1:-4])
        born = world.spawn_many([(3, 3), (5, 3)], senses=wm.Senses(360), team="young", knows_level=False)
        born[0].go_to((18, 3))
        born[1].steer(steering.FollowPath([(5, 5), (7, 5)]), lambda _: (0, 0))
        born[1].teleport((6, 4))
        world.agents[1:].take_cover([(1, 1)])
        self.children += 2


def test_a_brain_may_be_interrupted_while_it_spawns_removes_and_orders():
    wm.warm_up(progress=False)
    world, interrupter = wm.World(divided(20, 8, 10, doors=[3])), Interrupter(1)
    parent = world.spawn((1, 1), senses=wm.Senses(360))
    parent.brain = Breeder()
    while parent.brain.children < 20:
        interrupter.attempt(lambda: world.step(DT))
        born = world.agents[1:]
        assert all(agent.senses and agent.team == "young" and agent.radius == 0.4 for agent in born)
    parent.brain = None
    world.remove(world.agents[1:-1])
    world.agents.go_to([(15, 1), (15, 6)])
    play(world, 15, dt=DT)
    assert len(interrupter.raised) > 400
    assert world.agents.positions == pytest.approx(np.array([(15, 1), (15, 6)]))


@pytest.mark.parametrize("shape", [wm.Box((3.5, 3.5), (3, 1)), wm.Link((0.5, 0.5), (6.5, 6.5), cost=1)])
@pytest.mark.parametrize("edit", ["add", "open", "shut", "move", "remove"])
def test_an_edit_of_the_level_is_made_whole_or_not_at_all(shape, edit):
    def build():
        level = wm.Level(7, 7)
        level.add(wm.Box((3.5, 3.5), (1, 3), traversal="jump"))
        obstacle = level.add(shape)
        level.set_enabled(obstacle, edit != "shut")
        return level, {
            "add": lambda: level.add(shape),
            "open": lambda: level.set_enabled(obstacle, False),
            "shut": lambda: level.set_enabled(obstacle, True),
            "move": lambda: level.move(level.obstacles()[0], (2.5, 3.5)),
            "remove": lambda: level.remove(obstacle),
        }[edit]

    def described(level):
        cost = wm.Pathfinder(level).find((0.5, 0.5), (6.5, 6.5)).cost
        return level.cell_states.tolist(), cost, [(each.shape, each.enabled) for each in level.obstacles()]

    level, change = build()
    outcomes, interrupter = [described(level)], Interrupter(1)
    change()
    outcomes.append(described(level))
    for _ in range(400):
        level, change = build()
        was_whole = interrupter.attempt(lambda: [change()])  # noqa: B023
        assert described(level) in outcomes
        for obstacle in level.obstacles():
            level.remove(obstacle)
        assert described(level) == described(wm.Level(7, 7))
        if was_whole:
            break
    assert was_whole


@pytest.mark.parametrize("hashes", range(3))
def test_an_interrupt_while_a_stack_is_hashed_leaks_no_row(monkeypatch, hashes):
    stacks, stack, counter, plain_hash = Stacks(), Stack(obstacles=(7,)), itertools.count(), Matter.__hash__

    def interrupted_hash(matter):
        if next(counter) == hashes:
            raise Interrupt
        return plain_hash(matter)

    stacks.admit(7, WALL)
    monkeypatch.setattr(Matter, "__hash__", interrupted_hash)
    for change in (lambda: stacks.intern(stack), lambda: stacks.forget(7)):
        with contextlib.suppress(Interrupt):
            see_through(change)
    assert next(counter) > hashes
    assert stacks.intern(Stack(Matter(height=1))) == 2
    assert len(stacks.contents) == 3


def test_a_pathfinder_may_be_interrupted_at_any_line():
    wm.warm_up(progress=False)
    level, interrupter = divided(70, 12, 10, doors=[3, 9]), Interrupter(2)
    level.add(wm.Link((1.5, 0.5), (68.5, 0.5), cost=90))
    finder, fence = wm.Pathfinder(level), level.add(wm.Box((40.5, 6), (1, 12), traversal="jump"))

    def answers(finder, blocked):
        path = finder.find((2, 3), (66, 3), wm.Body(radius=0.3 if blocked else 0.4), blocked=blocked)
        return path.cost, len(wm.find_cover(finder, (8, 6), (14, 6))), finder.reachable((2, 3), (66, 3))

    for attempt in range(2000):
        level.set_enabled(fence, attempt % 3 > 0)
        was_whole = interrupter.attempt(lambda: answers(finder, (10, 3)))
        if attempt % 7 == 0 or was_whole:
            assert answers(finder, None) == answers(wm.Pathfinder(level), None)
        if was_whole:
            break
    assert was_whole
    assert attempt > 300


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no alarm")
def test_a_real_signal_leaves_no_thread_at_work():
    wm.warm_up(progress=False)
    rng = np.random.default_rng(0)
    world = wm.World(wm.Level(200, 200), threads=2)
    crowd = world.spawn_many(rng.uniform(1, 199, (9000, 2)), senses=wm.Senses(radius=3))
    crowd.go_to(rng.uniform(1, 199, (9000, 2)))

    def step_until_interrupted():
        signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.0001, 0.01))
        for _ in range(1000):
            world.step(1 / 60)

    former = signal.signal(signal.SIGALRM, signal.default_int_handler)
    gc.disable()  # Python drops an exception that is raised in one of the collector's callbacks
    try:
        for _ in range(60):
            with pytest.raises(KeyboardInterrupt):
                step_until_interrupted()
            velocities = crowd.velocities
            threading.Event().wait(0.002)
            assert (crowd.velocities == velocities).all()
    finally:
        gc.enable()
        signal.signal(signal.SIGALRM, former)
    twin = copy.deepcopy(world)
    assert repr(twin.step(0.1)) == repr(world.step(0.1))


def test_brains_after_one_that_raised_get_their_events_in_the_next_step():
    class Broken:
        def update(self, agent, events, dt):
            agent.brain = None
            raise ZeroDivisionError

    world = wm.World(wm.Level(9, 9))
    first, second = world.spawn_many([(2, 2), (5, 5)])
    first.brain, second.brain = Broken(), Diary()
    second.go_to((6, 5))
    with pytest.raises(ZeroDivisionError):
        world.step(2)
    assert world.step(0.1) == second.brain.events == [Arrived(second)]


class Restless:
    def update(self, agent, events, dt):
        agent.go_to((5, 8))


class Checkpoint:
    def __init__(self, duplicate):
        self.duplicate, self.twin = duplicate, None

    def update(self, agent, events, dt):
        agent.brain = None
        self.twin = self.duplicate(agent.world)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_world_copied_from_a_brain_goes_on_alike(duplicate):
    world = wm.World(wm.Level(9, 9))
    near, far = world.spawn_many([(2, 2), (2, 5)])
    world.agents.go_to([(3, 2), (8, 5)])
    near.brain = checkpoint = Checkpoint(duplicate)
    far.brain = Restless()
    events = world.step(1) + world.step(3)
    assert events == [Arrived(near), Arrived(far)]
    assert repr(checkpoint.twin.step(3)) == repr(events)
    assert checkpoint.twin.agents.positions.tolist() == world.agents.positions.tolist()
    assert far.position == pytest.approx((5, 8))


@pytest.mark.parametrize("others", [1, 90])
@pytest.mark.parametrize("deed", ["order", "remove", "replace", "spawn", "stop itself"])
def test_a_steering_function_may_change_the_world(others, deed):
    world = wm.World(wm.Level(200, 200))
    old = world.spawn_many([(5 + 2 * i, 5) for i in range(others)])
    old.steer(steering.Arrive(old.positions))
    led, bystander = world.spawn_many([(150, 130), (150, 150), (150, 170)]), world.spawn((100, 140))
    first, *rest = led

    def lead(agents):
        bystander.steer(steering.Seek((190, 140)))
        if deed == "spawn":
            world.spawn_many(np.full((5, 2), 20), wm.Body(avoids=False))
        elif deed == "stop itself":
            first.stop()
        elif deed != "order" and not first.removed:
            world.remove(first)
            if deed == "replace":
                world.spawn((20, 20)).steer(lambda _: (0, 0))
        return [(-1 - agent_id % 2, 0) for agent_id in agents.ids]

    led.steer(lead)
    old.stop()
    for _ in range(200):
        world.step(1 / 120)
        assert bystander.desired_velocity == pytest.approx((3, 0))
        assert [agent.desired_velocity for agent in rest] == [(-1 - agent.id % 2, 0) for agent in rest]
        assert all(agent.desired_velocity == (0, 0) for agent in world.agents[others + 4 - first.removed :])


def test_a_score_function_may_remove_those_who_look_for_cover():
    level = wm.Level(20, 12)
    level.add(wm.Box((10.5, 6), (1, 8)))
    world = wm.World(level)
    squad = world.spawn_many([(13, 4), (13, 6), (13, 8)])
    first, second, third = squad

    def score(cover):
        if not third.removed:
            world.remove([first, third])
            world.spawn_many(np.full((9, 2), 2))
        return -cover.cost

    assert squad.take_cover([(2, 6)], score=score) == [None, second.cover, None]
    assert [agent for agent in world.agents if agent.cover or agent.goal] == [second]


@pytest.mark.parametrize("times", [1, 2, 3])
def test_a_door_swings_with_its_event_or_not_at_all(times):
    wm.warm_up(progress=False)
    level = divided(24, 5, 8, doors=[2])
    level.set_cells(wm.Box((16.5, 2.5), (1, 5)), True, True)
    lock = wm.Door("brass", 0.1, 0.1)
    level.add(wm.Box((8.5, 2.5), (1, 1), traversal=lock))
    level.add(wm.Link((15.5, 2.5), (17.5, 2.5), instant=True, traversal=lock))
    world, interrupter, events = wm.World(level), Interrupter(times), []
    agent = world.spawn((6.5, 2.5), wm.Body(keys=["brass"]))
    for goal in [(20.5, 2.5), (6.5, 2.5)] * 4:
        agent.go_to(goal)
        while agent.status is not Status.ARRIVED and world.time < 200:
            events += interrupter.attempt(lambda: world.step(DT)) or []
    events += play(world, 1)
    assert agent.position == (6.5, 2.5)
    assert len(of_kind(events, wm.events.DoorOpened)) >= 16
    assert not assert_alternate(
        events, (wm.events.DoorOpened, wm.events.DoorClosed), lambda event: event.obstacle
    )
    assert all(door.enabled for door in level.obstacles())
