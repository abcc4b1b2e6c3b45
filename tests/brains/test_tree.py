"""Behaviour trees as a game uses them."""

import copy
import json
import math
import pickle
from collections import Counter

import numpy as np
import pytest

import waymind as wm
from waymind import AgentStatus
from waymind.brains import tree as bt

RATES = pytest.mark.parametrize("rate", [10, 30, 144])
FAR = (28.5, 2.5)


@pytest.fixture
def world():
    return wm.World(wm.Level(30, 20))


def thinker(world, root, point=(2.5, 2.5), interval=0, **options):
    agent = world.spawn(point, **options)
    agent.brain = bt.Tree(root, interval)
    return agent


def play(world, seconds, rate=30):
    return [event for _ in range(round(seconds * rate)) for event in world.step(1 / rate)]


def alarm(tick):
    return tick.blackboard.get("alarm")


def calm(tick):
    return not alarm(tick)


def busy(tick):
    return bt.RUNNING


def note(tick):
    tick.blackboard.setdefault("times", []).append(tick.agent.world.time)


def times(agent):
    return agent.brain.blackboard.get("times", [])


def outcome(node):
    """A root that runs a node once, and then rests under the name of how that went."""
    won, lost = bt.Wait(math.inf, name="won"), bt.Wait(math.inf, name="lost")
    return bt.Selector(bt.Sequence(node, won), lost)


# Time.


@RATES
def test_waits_timeouts_and_cooldowns_keep_the_worlds_time(world, rate):
    waiter = thinker(world, bt.Sequence(bt.Action(note), bt.Wait(2), bt.Action(note), bt.Wait(9)))
    quitter = thinker(world, outcome(bt.Timeout(2, bt.Action(busy, note))), (5, 5))
    gunner = thinker(world, bt.Cooldown(2, bt.Action(note)), (8, 8))
    play(world, 5, rate)
    first = 1 / rate
    assert times(waiter) == pytest.approx([first, first + 2])
    assert times(quitter) == pytest.approx([first + 2])
    assert times(gunner) == pytest.approx([first, first + 2, first + 4])


def test_an_instant_child_is_repeated_once_a_tick(world):
    endless = thinker(world, bt.Repeat(bt.Repeat(bt.Action(note), 10**15)))
    thrice = thinker(world, outcome(bt.Repeat(bt.Action(note), times=3)), (5, 5))
    play(world, 1)
    assert (len(times(endless)), len(times(thrice)), thrice.brain.active[-1]) == (30, 3, "won")


@RATES
def test_trees_with_an_interval_are_spread_and_miss_no_event(world, rate):
    def listen(tick):
        note(tick)
        tick.blackboard["events"] += tick.events
        tick.blackboard["seconds"] += tick.dt

    root, points = bt.Action(listen), [(2 + x, 2 + y) for x in range(10) for y in range(10)]
    agents = [thinker(world, root, point, 0.5, senses=wm.Senses(radius=1), team=1) for point in points]
    for agent in agents:
        agent.brain.blackboard.update(events=[], seconds=0)
    events = []
    for _ in range(5):
        world.make_noise((6, 6), 30)
        events += play(world, 0.3, rate)
    events += play(world, 4 - world.time, rate)
    for agent in agents:
        board = agent.brain.blackboard
        assert board["events"] == [event for event in events if event.agent is agent]
        assert (len(board["events"]), len(times(agent))) == (5, 8)
        assert board["seconds"] == pytest.approx(times(agent)[-1])
    loads = Counter(time for agent in agents for time in times(agent))
    assert max(loads.values()) <= 100 / (0.5 * rate) + 2


# Orders.


@RATES
@pytest.mark.parametrize("interval", [0, 0.3])
def test_a_patrol_visits_its_points_in_turn(world, rate, interval):
    visits, points = [], [(8.5, 2.5), (8.5, 6.5), (2.5, 2.5)]
    rest = bt.Sequence(bt.Action(lambda tick: visits.append(tick.agent.position)), bt.Wait(0.5))
    thinker(world, bt.Sequence(*(bt.Sequence(bt.GoTo(point), rest) for point in points)), interval=interval)
    play(world, 25, rate)
    assert np.array(visits[:6]) == pytest.approx(np.array(points * 2), abs=0.1)


@RATES
def test_an_agent_stays_arrived_though_its_root_starts_again(world, rate):
    agent = thinker(world, bt.GoTo((6.5, 2.5)))
    assert play(world, 20, rate) == [wm.events.Arrived(agent)]
    assert (agent.status, agent.velocity, agent.brain.active) == (AgentStatus.ARRIVED, (0, 0), [])


def test_a_crowd_on_one_root_gathers(world):
    root = outcome(bt.GoTo((20, 10)))
    agents = [thinker(world, root, (2 + x, 4 + y), 0.2) for x in range(5) for y in range(8)]
    play(world, 25)
    assert {(agent.brain.active[-1], agent.status) for agent in agents} == {("won", AgentStatus.ARRIVED)}


@pytest.mark.parametrize(
    "goal",
    [
        lambda world: np.array([9.3, 7.1]),
        lambda world: world.spawn((9, 7)),
        lambda world: wm.Circle((9, 7), 1),
        lambda world: wm.Polygon([(8, 6), (10, 6), (9, 8)]),
        lambda world: world.level.add(wm.Box((9, 7), (2, 2))),
        lambda world: world.level.add(wm.Box((9, 7), (2, 2))).shape.center,
        lambda world: wm.Pathfinder(world.level).flow_field((9, 7)),
    ],
)
def test_every_kind_of_goal_is_reached_in_a_copy_too(world, goal):
    walker = thinker(world, outcome(bt.GoTo(goal(world), partial=True)))
    play(world, 0.5)
    for agent in walker, pickle.loads(pickle.dumps(walker)):
        play(agent.world, 6)
        assert agent.brain.active[-1] == "won"
        assert agent.position.distance_to((9, 7)) < 2


def test_a_goal_is_reached_in_any_units():
    world = wm.World(wm.Level(1440, 960, tile_size=48, origin=(-1000.1, 333.3)))
    agent = thinker(world, outcome(bt.GoTo((-700.7, 500.1))), (-900, 400))
    play(world, 5)
    assert agent.brain.active[-1] == "won"


def test_a_function_for_a_goal_is_called_once(world):
    agent = thinker(world, outcome(bt.GoTo(lambda tick: tick.agent.position + wm.Vec2(3, 0))))
    play(world, 5)
    assert agent.position == pytest.approx((5.5, 2.5), abs=0.1)


def test_an_arrival_between_ticks_counts_though_the_target_has_gone_on(world):
    target = world.spawn((4.5, 2.5))
    agent = thinker(world, outcome(bt.GoTo(target)), interval=3)
    while not world.step(1 / 30):
        assert world.time < 10
    target.teleport((28, 18))
    play(world, 3)
    assert agent.brain.active[-1] == "won"


def test_a_goal_with_another_queued_after_it_is_passed(world):
    agent = thinker(world, outcome(bt.Parallel(bt.GoTo((6, 2)), bt.GoTo((6, 8), queue=True))))
    play(world, 6)
    assert (agent.brain.active[-1], agent.position) == ("won", pytest.approx((6, 8), abs=0.1))


def test_with_no_way_it_fails_and_does_not_set_out_later(world):
    wall = world.level.add(wm.Box((15, 10), (2, 20)))
    agent = thinker(world, outcome(bt.GoTo(FAR)))
    play(world, 1)
    world.level.remove(wall)
    play(world, 2)
    assert (agent.brain.active[-1], agent.position) == ("lost", (2.5, 2.5))


@pytest.mark.parametrize("seconds", [0, 1])
def test_it_fails_if_its_target_is_removed(world, seconds):
    target = world.spawn(FAR)
    agent = thinker(world, outcome(bt.GoTo(target)))
    play(world, seconds)
    world.remove(target)
    play(world, 0.2)
    assert (agent.brain.active[-1], agent.status) == ("lost", AgentStatus.IDLE)


@pytest.mark.parametrize(
    ("order", "status"),
    [
        (lambda agent: agent.stop(), AgentStatus.IDLE),
        (lambda agent: agent.drive((0, 1)), AgentStatus.MOVING),
        (lambda agent: agent.go_to(agent.position + wm.Vec2(0, 1)), AgentStatus.ARRIVED),
    ],
)
def test_another_order_makes_it_fail_and_stands(world, order, status):
    agent = thinker(world, outcome(bt.GoTo(FAR)))
    play(world, 1)
    order(agent)
    world.step(3)
    assert (agent.brain.active[-1], agent.status) == ("lost", status)


# Interruptions.

INTERRUPTERS = pytest.mark.parametrize(
    "interrupt",
    [
        lambda leaf: bt.When(calm, leaf),
        lambda leaf: bt.Selector(bt.When(alarm, bt.Wait(99)), leaf),
        lambda leaf: bt.Utility((lambda tick: 0.5, leaf), (lambda tick: bool(alarm(tick)), bt.Wait(99))),
        lambda leaf: bt.Parallel(leaf, bt.Repeat(bt.Condition(calm))),
        lambda leaf: bt.Timeout(1, leaf),
    ],
    ids=["When", "Selector", "Utility", "Parallel", "Timeout"],
)


@RATES
@INTERRUPTERS
def test_interrupted_leaves_clean_up(world, interrupt, rate):
    agent = thinker(world, outcome(interrupt(bt.Parallel(bt.GoTo(FAR), bt.Action(busy, note)))))
    play(world, 1, rate)
    assert (agent.status, times(agent)) == (AgentStatus.MOVING, [])
    agent.brain.blackboard["alarm"] = True
    play(world, 2, rate)
    assert (agent.status, agent.velocity, len(times(agent))) == (AgentStatus.IDLE, (0, 0), 1)


def march(tick):
    tick.agent.go_to(FAR)
    return bt.RUNNING


@pytest.mark.parametrize("old", [bt.GoTo(FAR), bt.Action(march, lambda tick: tick.agent.stop())])
@pytest.mark.parametrize("goal", [FAR, (2.5, 15.5)])
def test_cleaning_up_does_not_undo_the_next_order(world, old, goal):
    flee = bt.Sequence(bt.Action(lambda tick: tick.agent.go_to(goal)), bt.Wait(99))
    agent = thinker(world, bt.Selector(bt.When(alarm, flee), old))
    play(world, 1)
    agent.brain.blackboard["alarm"] = True
    play(world, 1)
    assert (agent.status, agent.goals) == (AgentStatus.MOVING, [goal])


def test_an_interrupted_go_to_leaves_an_order_that_is_not_its_own(world):
    dodge = bt.Sequence(bt.Wait(1), bt.Action(lambda tick: tick.agent.drive((0, 1))))
    agent = thinker(world, outcome(bt.Parallel(bt.GoTo(FAR), bt.Invert(dodge))))
    play(world, 3)
    assert agent.velocity == pytest.approx((0, 1))


@pytest.mark.parametrize("rival", [bt.Condition(alarm), bt.Action(lambda tick: bt.FAILURE)])
def test_a_rival_that_keeps_failing_does_not_starve_the_running_branch(world, rival):
    errand = bt.Sequence(bt.Action(note), bt.Wait(1), bt.GoTo((5, 5)))
    agent = thinker(world, outcome(bt.Selector(bt.When(calm, rival), errand)))
    play(world, 4)
    assert (agent.brain.active[-1], len(times(agent))) == ("won", 1)


# Mistakes.


def test_an_exception_interrupts_all_and_the_tree_starts_again(world):
    def trip(tick):
        if tick.blackboard.pop("alarm", False):
            raise KeyError("tripped")
        return bt.RUNNING

    clumsy = bt.Action(busy, on_abort=lambda tick: 1 / 0)
    agent = thinker(world, bt.Parallel(clumsy, bt.GoTo(FAR), bt.Action(busy, note), bt.Action(trip)))
    play(world, 1)
    agent.brain.blackboard["alarm"] = True
    with pytest.raises(ZeroDivisionError) as raised:
        play(world, 1)
    assert isinstance(raised.value.__context__, KeyError)
    assert (agent.brain.active, agent.status, len(times(agent))) == ([], AgentStatus.IDLE, 1)
    play(world, 1)
    assert (agent.brain.active, agent.goals) == (["Parallel", "busy", "GoTo", "busy", "trip"], [FAR])


def test_an_action_may_remove_its_own_agent(world):
    vanish = bt.Sequence(bt.Wait(1), bt.Action(lambda tick: world.remove(tick.agent)), bt.Action(note))
    tree = thinker(world, bt.Parallel(bt.GoTo(FAR), bt.Action(busy, note), vanish)).brain
    play(world, 2)
    assert (len(world.agents), tree.active, tree.blackboard) == (0, [], {})


def nested(depth):
    return bt.Invert(nested(depth - 1)) if depth > 1 else bt.Wait(1)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bt.Tree(busy), "root of a Tree must be a node"),
        (lambda: bt.Tree(bt.Wait(1), interval=-1), "interval"),
        (lambda: bt.Sequence(bt.Wait(1), busy, name="rounds"), "child 2 of Sequence 'rounds' must be a node"),
        (lambda: bt.Selector([bt.Wait(1)]), "child 1 of Selector"),
        (lambda: bt.Invert(bt.Wait), "child 1 of Invert"),
        (lambda: bt.Utility(bt.Wait(1)), "choice 1 of Utility must be a pair"),
        (lambda: bt.Utility((1, bt.Wait(1))), "score 1 of Utility"),
        (lambda: bt.When(True, bt.Wait(1)), "test of When"),
        (lambda: bt.Condition(None), "test of Condition"),
        (lambda: bt.Action(busy, on_abort=3), "on_abort of Action 'busy'"),
        (lambda: bt.Repeat(bt.Wait(1), 1.5), "times of Repeat"),
        (lambda: bt.Wait(math.nan), "seconds of Wait"),
        (lambda: bt.Wait(1, name=2), "name of Wait"),
        (lambda: bt.Cooldown(-1, bt.Wait(1)), "seconds of Cooldown"),
        (lambda: bt.Timeout("1", bt.Wait(1)), "seconds of Timeout"),
        (lambda: bt.GoTo("home"), "goal of GoTo"),
        (lambda: bt.GoTo(FAR, witin=1), "option of GoTo must be one of within"),
        (lambda: nested(65), "depth of Invert"),
    ],
)
def test_a_wrong_node_is_named(make, message):
    with pytest.raises(wm.InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("root", "message"),
    [
        (bt.Action(calm), "what Action 'calm' returns must be SUCCESS"),
        (bt.Condition(busy), "Condition 'busy' returns must be true or false"),
        (bt.When(lambda tick: np.ones(2), bt.Wait(1), name="both"), "When 'both' returns"),
        (bt.Utility((alarm, bt.Wait(1, name="nap"))), "score for Wait 'nap' in Utility"),
        (bt.Utility((lambda tick: math.nan, bt.Wait(1))), "score for Wait in Utility"),
        (bt.GoTo(alarm, name="home"), "in GoTo 'home', goal"),
        (bt.GoTo((99, 99)), "in GoTo, goal"),
        (bt.GoTo(FAR, within=-1), "in GoTo, within"),
    ],
)
def test_a_wrong_value_names_its_node(world, root, message):
    agent = thinker(world, bt.Sequence(root))
    with pytest.raises(wm.InputError, match=message):
        world.step(0.1)
    assert (agent.brain.active, agent.status) == ([], AgentStatus.IDLE)


def test_two_agents_cannot_share_a_tree(world):
    world.spawn((5, 5)).brain = thinker(world, bt.Wait(1)).brain
    with pytest.raises(wm.WaymindError, match="give each agent its own"):
        world.step(0.1)


# Copies and pictures.


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_goes_on_as_the_original_does(world, duplicate):
    chase = bt.Cooldown(2, bt.Timeout(1, bt.GoTo(world.spawn((20, 15)))))
    root = bt.Selector(bt.When(calm, chase), bt.Sequence(bt.GoTo((2, 9)), bt.Action(note), nested(60)))
    agents = [thinker(world, root, (2, 2 + index), 0.1 * index) for index in range(5)]
    play(world, 3.7)
    other = duplicate(world)
    play(world, 9)
    play(other, 9)
    assert np.array_equal(world.agents.positions, other.agents.positions)
    assert [times(agent) for agent in agents] == [times(other.agent(agent.id)) for agent in agents]
    assert any(times(agent) for agent in agents)


def test_the_running_state_is_plain_data(world):
    errand = bt.Repeat(bt.Sequence(bt.Cooldown(5, bt.Action(note)), bt.Timeout(9, bt.GoTo(FAR))))
    agent = thinker(world, bt.Selector(bt.Parallel(errand, bt.Wait(3))))
    world.step(1)
    state = json.loads(json.dumps([agent.brain._running, agent.brain._cooldowns]))
    walk = [list(FAR), pytest.approx(1.2)]
    assert state == [{"0": [0, []], "1": None, "2": 0, "3": 1, "6": 10, "7": walk, "8": 4}, {"4": 6}]


def test_the_running_branch_is_drawn(world):
    class Lettering:
        size, texts = (600, 400), []
        polygons = lines = discs = grid = staticmethod(lambda *_: None)

        def text(self, left, middle, text, color, size):
            self.texts.append(text)

    thinker(world, bt.Sequence(bt.GoTo(FAR), name="errand"))
    thinker(world, nested(9), (15, 15))
    world.spawn((9, 9)).brain = wm.brains.Guard()
    world.step(0.1)
    wm.draw.paint(Lettering(), world, camera=wm.draw.Camera.fit(world.level, Lettering.size))
    assert {"errand > GoTo", "... > Invert > Invert > Invert > Wait"} <= set(Lettering.texts)
