"""Random trees against a twin in which each place is an object that keeps its own state."""

import copy
import random

from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from waymind.brains import tree as bt
from waymind.brains.tree import FAILURE, RUNNING, SUCCESS

DT = 0.25  # exact in binary, so that the twin needs no slack


def roll(board, key, choices):
    """The same for the tree and its twin, however often either asks. It holds for one to three ticks."""
    return random.Random(f"{board['seed']} {key} {board['frame'] // (1 + key % 3)}").choice(choices)


def ask(board, key):
    board["log"].append(("ask", key))
    return roll(board, key, [True, False])


def act(board, key):
    board["log"].append(("act", key))
    return roll(board, key, [SUCCESS, FAILURE, RUNNING, RUNNING])


def score(board, key):
    return roll(board, key, [0, 1, 2])


def build(plan, built):
    """Equal plans get one node, which so stands at several places."""
    kind, value, plans = plan
    children = [build(each, built) for each in plans]
    match kind:
        case "Condition":
            node = bt.Condition(lambda tick: ask(tick.blackboard, value))
        case "Action":
            node = bt.Action(
                lambda tick: act(tick.blackboard, value),
                lambda tick: tick.blackboard["log"].append(("abort", value)),
            )
        case "When":
            node = bt.When(lambda tick: ask(tick.blackboard, value), *children)
        case "Utility":
            scores = [lambda tick, key=key: score(tick.blackboard, key) for key in range(len(children))]
            node = bt.Utility(*zip(scores, children, strict=True))
        case "Repeat":
            node = bt.Repeat(*children, value)
        case "Wait" | "Cooldown" | "Timeout":
            node = getattr(bt, kind)(value, *children)
        case _:
            node = getattr(bt, kind)(*children)
    return built.setdefault(plan, node)


class Twin:
    def __init__(self, plan, board):
        self.kind, self.value, plans = plan
        self.children, self.board = [Twin(each, board) for each in plans], board
        self.is_running, self.ready_at, self.misfired = False, 0, []

    @property
    def now(self):
        return self.board["frame"] * DT

    def active(self):
        return [self.kind] * self.is_running + [name for child in self.children for name in child.active()]

    def tick(self, displaced):
        """`displaced` is a list of the branches to interrupt before a leaf acts."""
        if not self.is_running:
            self.began, self.rounds, self.misfired = self.now, 0, []
        status = getattr(self, self.kind.lower())(displaced, *self.children)
        self.is_running = status is RUNNING
        return status

    def abort(self):
        if self.is_running and self.kind == "Action":
            self.board["log"].append(("abort", self.value))
        if self.is_running and self.kind == "Cooldown":
            self.ready_at = self.now + self.value
        self.is_running = False
        for child in self.children:
            child.abort()
        return FAILURE

    def begin_act(self, displaced):
        self.board["acts"] += 1
        for branch in displaced:
            branch.abort()

    def condition(self, displaced):
        return SUCCESS if ask(self.board, self.value) else FAILURE

    def action(self, displaced):
        self.begin_act(displaced)
        return act(self.board, self.value)

    def wait(self, displaced):
        self.begin_act(displaced)
        return SUCCESS if self.now - self.began >= self.value else RUNNING

    def when(self, displaced, child):
        return child.tick(displaced) if ask(self.board, self.value) else self.abort()

    def invert(self, displaced, child):
        return {SUCCESS: FAILURE, FAILURE: SUCCESS, RUNNING: RUNNING}[child.tick(displaced)]

    def repeat(self, displaced, child):
        status = child.tick(displaced) if self.value != 0 else RUNNING
        self.rounds += status is SUCCESS
        return FAILURE if status is FAILURE else SUCCESS if self.rounds == self.value else RUNNING

    def cooldown(self, displaced, child):
        if self.now < self.ready_at:
            return FAILURE
        status = child.tick(displaced)
        if status is SUCCESS or (status is FAILURE and self.is_running):
            self.ready_at = self.now + self.value
        return status

    def timeout(self, displaced, child):
        return (
            self.abort() if self.is_running and self.now - self.began >= self.value else child.tick(displaced)
        )

    def sequence(self, displaced, *children):
        for child in children[self.running_index() or 0 :]:
            if (status := child.tick(displaced)) is not SUCCESS:
                return status
        return SUCCESS

    def parallel(self, displaced, *children):
        for child in [child for child in children if child.is_running or not self.is_running]:
            if child.tick(displaced) is FAILURE:
                return self.abort()
        return RUNNING if any(child.is_running for child in children) else SUCCESS

    def selector(self, displaced, *children):
        first = self.running_index() or 0
        return self.choose(displaced, [c for i, c in enumerate(children) if i >= first or c.kind == "When"])

    def utility(self, displaced, *children):
        ranks = {child: (-score(self.board, key), not child.is_running) for key, child in enumerate(children)}
        return self.choose(displaced, sorted(children, key=ranks.get))

    def running_index(self):
        return next((index for index, child in enumerate(self.children) if child.is_running), None)

    def choose(self, displaced, children):
        running = [child for child in self.children if child.is_running]
        misfired, self.misfired = self.misfired, []
        for child in children:
            others, acts = [each for each in running if each is not child], self.board["acts"]
            status = child.tick(displaced if child in misfired else displaced + others)
            if status is not FAILURE:
                for other in others:
                    other.abort()
                return status
            if self.board["acts"] > acts and child not in running:
                self.misfired.append(child)
        return FAILURE


def nodes(kinds, values, children):
    return st.tuples(st.sampled_from(kinds.split()), values, children)


def parents(plans):
    one, several = st.tuples(plans), st.lists(plans, max_size=4).map(tuple)
    whens = nodes("When", KEYS, one)
    return st.one_of(
        nodes("Selector", st.none(), st.tuples(whens, whens, plans)),
        nodes("Sequence Selector Parallel Utility", st.none(), several),
        nodes("Parallel Utility", st.none(), st.tuples(plans, plans)),
        nodes("Cooldown Timeout", SECONDS, one),
        nodes("Repeat Invert", st.sampled_from([None, 0, 1, 3]), one),
        whens,
    )


KEYS, SECONDS = st.integers(0, 5), st.sampled_from([0, 0.25, 0.6, 1])
LEAVES = nodes("Action Action Condition", KEYS, st.just(())) | nodes("Wait", SECONDS, st.just(()))
PLANS = parents(st.recursive(LEAVES, parents, max_leaves=6))


@settings(max_examples=150)
@given(PLANS, st.integers(0, 99))
def test_two_agents_on_one_root_each_do_as_a_twin_does(plan, seed):
    world, root, twins = wm.World(wm.Level(4, 4)), build(plan, {}), []
    for index, agent in enumerate(world.spawn_many([(1, 1), (3, 3)])):
        agent.brain = bt.Tree(root)
        agent.brain.blackboard.update(seed=(seed, index), log=[])
        twins.append(Twin(plan, {"seed": (seed, index), "log": [], "acts": 0}))
    for frame in range(1, 25):
        if frame == 12:
            world = copy.deepcopy(world)
        for agent, twin in zip(world.agents, twins, strict=True):
            agent.brain.blackboard["frame"] = twin.board["frame"] = frame
            twin.tick([])
        world.step(DT)
        for agent, twin in zip(world.agents, twins, strict=True):
            assert agent.brain.blackboard["log"] == twin.board["log"]
            assert agent.brain.active == twin.active()
