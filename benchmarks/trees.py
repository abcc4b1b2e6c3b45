"""One tick of a behaviour tree of ten nodes."""

import waymind as wm
from benchmarks.measuring import Row, duration, race
from waymind.brains import tree as bt

AGENTS, TICKS = 200, 20


def trees(maps):
    for doing, first_leaf in ("waiting", bt.Wait(60)), ("walking", bt.GoTo((60, 60))):
        seconds = _seconds_a_tick(_sentry(first_leaf), first_leaf.name)
        job = f"a tick of a tree of ten nodes, {doing}"
        yield Row(job, duration(seconds), result=seconds * 1e6, unit=" µs", at_most=10)


def _sentry(first_leaf):
    """Its lowest priority runs, so each tick checks both alarms."""
    return bt.Selector(
        bt.When(lambda tick: tick.blackboard.get("hurt"), bt.GoTo((1, 1))),
        bt.When(lambda tick: tick.events, bt.Action(lambda tick: tick.agent.face(0))),
        bt.Repeat(bt.Sequence(first_leaf, bt.Wait(1), bt.GoTo((30, 30)))),
    )


def _seconds_a_tick(root, leaf_name):
    world = wm.World(wm.Level(64, 64))
    agents = list(world.spawn_many([(2 + index % 20, 2 + index // 20) for index in range(AGENTS)]))
    for agent in agents:
        agent.brain = bt.Tree(root)
    world.step(1 / 60)
    pairs = [(agent.brain, agent) for agent in agents] * TICKS

    def tick_all():
        for tree, agent in pairs:
            tree.update(agent, [], 1 / 60)

    (seconds,) = race(tick_all, rounds=15)
    assert all(agent.brain.active == ["Selector", "Repeat", "Sequence", leaf_name] for agent in agents)
    return seconds / len(pairs)
