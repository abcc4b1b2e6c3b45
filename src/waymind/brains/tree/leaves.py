"""Nodes with no children: those that ask, and those that act."""

import inspect
from typing import Any

from waymind.brains.tree.node import AgentRemoved, Function, Node, Walk, name_of
from waymind.brains.tree.tick import FAILURE, RUNNING, SUCCESS, Status, Tick
from waymind.core import checks
from waymind.core.errors import InputError, RemovedError, bad_input
from waymind.core.vec2 import Vec2
from waymind.world.handles.agent import Agent
from waymind.world.handles.commands import Goal
from waymind.world.handles.events import Arrived, Reached
from waymind.world.status import AgentStatus

_GO_TO_OPTIONS = [name for name in inspect.signature(Agent.go_to).parameters if name not in ("self", "goal")]
# Looking at an order costs more than the rest of a tick. Events tell at once of all but its being replaced.
_LOOK_SECONDS = 0.2
_ROUNDING = 1e-6  # of a tile: a point is kept in cell units


class Condition(Node):
    """Succeeds if `test(tick)` is true, and otherwise fails. Unlike a `When`, it is asked only once."""

    def __init__(self, test: Function, *, name: str | None = None) -> None:
        super().__init__((), name_of(test) if name is None else name)
        self._test = self._checked_function(test, "the test")

    def _tick(self, walk: Walk, place: int) -> Status:
        return SUCCESS if self._passes(self._test, walk.tick) else FAILURE


class Action(Node):
    """Calls a function of the game's.

    Args:
        function: Called with the tick. It returns `SUCCESS` (or `None`), `FAILURE`, or `RUNNING` to be
            called again in the next.
        on_abort: Called with the tick if it is interrupted while running: the place to undo an order.
    """

    def __init__(
        self, function: Function, on_abort: Function | None = None, *, name: str | None = None
    ) -> None:
        super().__init__((), name_of(function) if name is None else name)
        self._function = self._checked_function(function, "the function")
        self._on_abort = None if on_abort is None else self._checked_function(on_abort, "on_abort")

    def _tick(self, walk: Walk, place: int) -> Status:
        walk.begin_act()
        status = self._function(walk.tick)
        if walk.tick.agent.removed:
            raise AgentRemoved
        if status is None:
            return SUCCESS
        if not isinstance(status, Status):
            raise bad_input(f"what {self!r} returns", "SUCCESS, FAILURE, RUNNING or None", status)
        return status

    def _abort(self, walk: Walk, place: int, memo: Any) -> None:
        if self._on_abort is not None and not walk.tick.agent.removed:
            self._on_abort(walk.tick)


class Wait(Node):
    """Succeeds after `seconds` of the world's time. It gives no order."""

    def __init__(self, seconds: float, *, name: str | None = None) -> None:
        super().__init__((), name)
        self._seconds = checks.non_negative(seconds, f"the seconds of {self!r}", infinite=True)

    def _tick(self, walk: Walk, place: int) -> Status:
        walk.begin_act()
        end = walk.running.setdefault(place, walk.now + self._seconds)
        return SUCCESS if walk.has_reached(end) else RUNNING


class GoTo(Node):
    """Gives `go_to`, and succeeds once the agent has arrived.

    It fails if there is no way, if the goal is removed, or if the agent is given another order. When it
    fails or is interrupted it stops the agent, unless that has another order.

    Args:
        goal: Whatever `go_to` takes, or a function of the tick that returns it. That is called once, when
            the node starts.
        options: The keywords of `go_to`.
    """

    def __init__(self, goal: "Goal | Function", *, name: str | None = None, **options: Any) -> None:
        super().__init__((), name)
        if goal is None or isinstance(goal, str | int | float | Node):
            raise bad_input(f"the goal of {self!r}", "one that go_to takes, or a function of a tick", goal)
        for option in options:
            checks.one_of(option, f"each option of {self!r}", _GO_TO_OPTIONS)
        self._goal, self._options = goal, options

    def _tick(self, walk: Walk, place: int) -> Status:
        if place not in walk.running:
            return self._start(walk, place)
        goal, next_look = walk.running[place]
        if not walk.tick.events and not walk.has_reached(next_look):
            return RUNNING
        walk.running[place] = goal, walk.now + _LOOK_SECONDS
        agent = walk.tick.agent
        if goal not in agent.goals:
            return SUCCESS if _has_arrived(agent, goal) or _has_passed(walk.tick, goal) else FAILURE
        if Arrived(agent) in walk.tick.events:  # since when its target has walked on
            return SUCCESS
        if agent.status is AgentStatus.UNREACHABLE:
            agent.stop()  # or it would set out by itself if a way opened
            return FAILURE
        return RUNNING

    def _start(self, walk: Walk, place: int) -> Status:
        walk.begin_act()
        agent = walk.tick.agent
        goal = self._goal(walk.tick) if callable(self._goal) else self._goal
        try:
            agent.go_to(goal, **self._options)
        except RemovedError:
            return FAILURE
        except InputError as error:
            raise type(error)(f"in {self!r}, {error}") from None
        if not (goals := agent.goals):  # it has repeated an order that is fulfilled
            return SUCCESS
        walk.running[place] = goals[-1], walk.now + _LOOK_SECONDS
        return RUNNING

    def _abort(self, walk: Walk, place: int, memo: Any) -> None:
        agent, (goal, _) = walk.tick.agent, memo
        if not agent.removed and (goal in agent.goals or _has_arrived(agent, goal)):
            agent.stop()


def _has_arrived(agent: Agent, goal: Goal) -> bool:
    """Whether it has arrived, and as far as can be told on the order for this goal."""
    if agent.status is not AgentStatus.ARRIVED:
        return False
    if not isinstance(goal, Vec2):
        return True
    return goal.distance_to(agent.goal or goal) <= _ROUNDING * agent.world.level.tile_size


def _has_passed(tick: Tick, goal: Goal) -> bool:
    """A goal that has had another queued after it is passed, and never arrived at."""
    return Reached(tick.agent, goal) in tick.events
