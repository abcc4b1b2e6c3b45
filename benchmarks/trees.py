"""One tick of a behaviour tree of ten nodes."""

import waymind as wm
from benchmarks.measuring import ROUNDS, Row, duration, seconds_for
from waymind.brains import tree as bt

AGENTS, FRAMES, DT = 200, 60, 1 / 60


def trees(maps):
    for doing, first_leaf in ("waiting", bt.Wait(60)), ("walking", bt.GoTo((120, 120))):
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
    world = wm.World(wm.Level(128, 128))
    agents = list(world.spawn_many([(2 + index % 20 * 2, 2 + index // 20 * 2) for index in range(AGENTS)]))
    pairs = [(bt.Tree(root), agent) for agent in agents]  # not set as brains, so as to be timed apart

    def tick_all():
        for tree, agent in pairs:
            tree.update(agent, [], DT)

    def frame():
        assert not world.step(DT)
        return seconds_for(tick_all)

    seconds = min(sum(frame() for _ in range(FRAMES)) for _ in range(ROUNDS))
    assert all(tree.active == ["Selector", "Repeat", "Sequence", leaf_name] for tree, _ in pairs)
    return seconds / FRAMES / AGENTS
