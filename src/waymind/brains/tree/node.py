"""What all nodes share, and one walk of a tree for one agent.

A node may stand in many trees, and at several places of one, so an agent's state is kept by *place*: the
number of a node in a pre-order listing of the tree. A branch is then a range of places.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any, TypeAlias

from waymind.brains.tree.tick import RUNNING, Status, Tick
from waymind.core.errors import LimitError, bad_input

Function: TypeAlias = Callable[[Tick], Any]

MAX_DEPTH = 64  # ticks, copies and pickles all recurse
_CLOCK_SLACK = 1e-6  # seconds: sixty steps of 1/60 may add up to just under one


class Node:
    """The base of all nodes. Each takes a `name`, which stands for it in `Tree.active` and in errors."""

    _depth: int

    def __init__(self, children: Iterable[Node], name: str | None) -> None:
        if name is not None and not isinstance(name, str):
            raise bad_input(f"the name of {type(self).__name__}", "a string", name)
        self._name = name or type(self).__name__
        self._children = tuple(children)
        for number, child in enumerate(self._children, 1):
            if not isinstance(child, Node):
                raise bad_input(f"child {number} of {self!r}", "a node, such as Action(function)", child)
        self._depth = 1 + max((child._depth for child in self._children), default=0)
        if self._depth > MAX_DEPTH:
            raise bad_input(f"the depth of {self!r}", f"at most {MAX_DEPTH}", self._depth, LimitError)
        # How far each child's place lies past its own, and how many places its branch takes.
        bounds: list[int] = list(accumulate((child._size for child in self._children), initial=1))
        self._offsets = tuple(bounds[:-1])
        self._size: int = bounds[-1]

    def __repr__(self) -> str:
        kind = type(self).__name__
        return kind if self._name == kind else f"{kind} {self._name!r}"

    @property
    def name(self) -> str:
        """The name that it was given, or else that of a leaf's function, or else that of its class."""
        return self._name

    def _tick(self, walk: Walk, place: int) -> Status:
        """Start, or go on if `place` is in `walk.running`. Unless it runs on, nothing under it may."""
        raise NotImplementedError

    def _abort(self, walk: Walk, place: int, memo: Any) -> None:
        """Clean up after being interrupted. Its children are told separately."""

    def _checked_function(self, function: Function, role: str) -> Function:
        if not callable(function):
            raise bad_input(f"{role} of {self!r}", "a function of a tick", function)
        return function

    def _passes(self, test: Function, tick: Tick) -> bool:
        answer = test(tick)
        try:
            if type(answer) is not Status:  # or FAILURE would count as true
                return bool(answer)
        except (TypeError, ValueError):
            pass
        label = f"what the test {name_of(test) or 'function'} of {self!r} returns"
        raise bad_input(label, "true or false", answer)


def name_of(function: object) -> str | None:
    """A function's name, unless it is a lambda or has none."""
    name = getattr(function, "__name__", None)
    return name if isinstance(name, str) and name.isidentifier() else None


def node_at(root: Node, place: int) -> Node:
    node = root
    while place:
        index = bisect_right(node._offsets, place) - 1
        node, place = node._children[index], place - node._offsets[index]
    return node


class AgentRemoved(Exception):
    """Ends a walk when an action has taken its own agent out of the world."""


class Walk:
    """One tick of one agent's tree.

    Attributes:
        running: By place, each running node's memo: what it needs to go on.
        cooldowns: By place, the time at which a `Cooldown` is over.
        displaced: The place of a running branch that a rival is being tried against.
        acts: How many leaves have begun to act, as opposed to ask.
    """

    __slots__ = ("acts", "cooldowns", "displaced", "now", "root", "running", "tick")

    def __init__(
        self, root: Node, tick: Tick, now: float, running: dict[int, Any], cooldowns: dict[int, float]
    ) -> None:
        self.root, self.tick, self.now = root, tick, now
        self.running, self.cooldowns = running, cooldowns
        self.displaced: int | None = None
        self.acts = 0

    def visit(self, node: Node, place: int) -> Status:
        """Tick a node, and note whether it is running."""
        status = node._tick(self, place)
        if status is RUNNING:
            self.running.setdefault(place)
        elif place in self.running:
            del self.running[place]
        return status

    def has_reached(self, time: float) -> bool:
        return self.now >= time - _CLOCK_SLACK

    def begin_act(self) -> None:
        """Interrupt the displaced branch now, so that its cleaning up cannot undo what a leaf does next."""
        self.acts += 1
        if self.displaced is not None:
            place, self.displaced = self.displaced, None
            self.abort(place)

    def abort(self, place: int) -> None:
        """Interrupt all that runs in a branch, in order. Each cleans up even if another raises."""
        end = place + node_at(self.root, place)._size
        for each in sorted(each for each in self.running if place <= each < end):
            try:
                node_at(self.root, each)._abort(self, each, self.running.pop(each))
            except BaseException:
                self.abort(place)
                raise
