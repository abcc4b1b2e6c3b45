"""The brain that ticks a tree for one agent, and holds all of that agent's state."""

import math
from typing import Any

from waymind.brains.tree.node import AgentRemoved, Node, Walk, node_at
from waymind.brains.tree.tick import Tick
from waymind.core import checks
from waymind.core.errors import RemovedError, WaymindError, bad_input
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event

_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2  # its multiples spread evenly, modulo 1, however many there are


class Tree:
    """A brain for one agent that ticks a behaviour tree. A root that has ended starts again in the next tick.

    If a function raises, whatever is running is interrupted, and the next tick starts from the root.

    Args:
        root: The top node. It may serve any number of trees.
        interval: The seconds between ticks, or 0 for one in every step. Agents take their ticks in
            different frames, and each tick has all the events since the last.

    Attributes:
        blackboard: A dictionary for the game's own use, which every tick carries.
    """

    def __init__(self, root: Node, interval: float = 0) -> None:
        if not isinstance(root, Node):
            raise bad_input("the root of a Tree", "a node, such as Action(function)", root)
        self.blackboard: dict[Any, Any] = {}
        self._root, self._interval = root, checks.non_negative(interval, "interval")
        self._agent: Agent | None = None
        self._running: dict[int, Any] = {}  # these two are described in `Walk`
        self._cooldowns: dict[int, float] = {}
        self._events: list[Event] = []  # since the last tick
        self._elapsed = 0.0

    def __repr__(self) -> str:
        return f"<{type(self).__name__} at {' > '.join(self.active) or 'rest'}>"

    @property
    def interval(self) -> float:
        """The seconds between ticks. It can be set, say to think less often far from the camera."""
        return self._interval

    @interval.setter
    def interval(self, seconds: float) -> None:
        self._interval = checks.non_negative(seconds, "interval")

    @property
    def active(self) -> list[str]:
        """The names of the running nodes, from the root down. A `Parallel` lists its branches in turn."""
        return [node_at(self._root, place).name for place in sorted(self._running)]

    def update(self, agent: Agent, events: list[Event], dt: float) -> None:
        """Tick the tree, if that is due. The world calls this after every step."""
        if self._agent is None:
            self._agent = agent
        elif agent is not self._agent:
            raise WaymindError(
                f"{self!r} is the brain of agent {self._agent.id}: give each agent its own, on the same root"
            )
        now = agent.world.time
        self._events += events
        self._elapsed += dt
        if dt < self._interval and not self._is_due(agent, now, dt):
            return
        tick = Tick(agent, self._events, self._elapsed, self.blackboard)
        self._events, self._elapsed = [], 0.0
        walk = Walk(self._root, tick, now, self._running, self._cooldowns)
        try:
            walk.visit(self._root, 0)
        except BaseException as error:
            walk.abort(0)
            if not (agent.removed and isinstance(error, AgentRemoved | RemovedError)):
                raise

    def _is_due(self, agent: Agent, now: float, dt: float) -> bool:
        """Whether this step has passed one of the agent's beats, which lie an interval apart."""
        offset = (agent.id + 1) * _GOLDEN_RATIO % 1 * self._interval
        return (now - offset) // self._interval > (now - dt - offset) // self._interval
