import ast
import re
from pathlib import Path

import pytest

import waymind as wm
from waymind.brains import State, StateMachine


@pytest.fixture
def world():
    return wm.World(wm.Level(10, 10))


def stay(agent, events, dt):
    return None


def test_states_are_entered_updated_and_left_in_order(world):
    log, agent = [], world.spawn((1.5, 1.5))

    def walk(agent, events, dt):
        return "rest" if any(isinstance(event, wm.events.Arrived) for event in events) else None

    machine = agent.brain = StateMachine(
        {
            "rest": State(stay, enter=lambda _: log.append("rests")),
            "walk": State(walk, lambda agent: agent.go_to((4.5, 1.5)), lambda _: log.append("stops")),
        },
        start="walk",
    )
    world.step(0.5)
    assert (machine.state, machine.elapsed, log) == ("walk", 0.5, [])
    world.step(2)
    world.step(1)
    assert (machine.state, machine.elapsed, log) == ("rest", 1, ["stops", "rests"])


def test_a_switch_takes_hold_after_the_next_step(world):
    machine = world.spawn((1, 1)).brain = StateMachine({"a": stay, "b": lambda *_: "a"})
    machine.switch("b")
    assert machine.state == "a"
    assert [(world.step(0.1), machine.state)[1] for _ in range(2)] == ["b", "a"]


def test_a_state_may_remove_its_agent(world):
    def die(agent, events, dt):
        world.remove(agent)
        return "dead"

    world.spawn((1, 1)).brain = StateMachine({"dying": die, "dead": State(stay, wm.Agent.stop)})
    world.step(0.1)
    assert len(world.agents) == 0


def test_misuse_names_its_cause(world):
    for states in {}, {"a": 3}, [stay], {1: stay}:
        with pytest.raises(wm.InputError, match="state"):
            StateMachine(states)
    with pytest.raises(wm.InputError, match="one of a, got 'b'"):
        StateMachine({"a": stay}, "b")
    agent = world.spawn((1, 1))
    agent.brain = StateMachine({"a": lambda *_: "typo"})
    with pytest.raises(wm.InputError, match="what state 'a' returns"):
        world.step(0.1)
    agent.brain = world.spawn((5, 5)).brain = StateMachine({"a": stay})
    with pytest.raises(wm.WaymindError, match="give each agent its own"):
        world.step(0.1)


def test_brains_touch_no_private_name_but_their_own():
    for path in Path(wm.brains.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr):
                assert ast.unparse(node.value) == "self"
            if isinstance(node, ast.ImportFrom) and node.module.startswith("waymind.world"):
                assert {alias.name for alias in node.names} <= {*wm.__all__, *wm.events.__all__}
