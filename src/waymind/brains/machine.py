"""A small state machine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from waymind.core import checks
from waymind.core.errors import WaymindError, bad_input
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event

Update: TypeAlias = Callable[[Agent, list[Event], float], str | None]


@dataclass(frozen=True)
class State:
    """One state of a `StateMachine`.

    Attributes:
        update: Called as `update(agent, events, dt)` after each step. It returns the name of the state to
            change to, or `None` to stay. Its own name starts it afresh.
        enter: Called with the agent when the state begins: the place to give an order.
        exit: Called with the agent when the state ends.
    """

    update: Update
    enter: Callable[[Agent], object] | None = None
    exit: Callable[[Agent], object] | None = None

    def __post_init__(self) -> None:
        for name, function in vars(self).items():
            if not callable(function) and (function is not None or name == "update"):
                raise bad_input(f"a state's {name}", "a function", function)


class StateMachine:
    """A brain for one agent that is in one of some named states, and changes at most once a step.

    Args:
        states: By name, each a `State` or only its `update` function.
        start: The name of the state to begin in. By default, the first.
    """

    def __init__(self, states: Mapping[str, State | Update], start: str | None = None) -> None:
        if not isinstance(states, Mapping) or not states or not all(isinstance(name, str) for name in states):
            raise bad_input("states", "a mapping of at least one name to a State or a function", states)
        self._states = {
            name: state if isinstance(state, State) else State(state) for name, state in states.items()
        }
        self._state = self._known(next(iter(states)) if start is None else start, "start")
        self._next: str | None = None
        self._elapsed = 0.0
        self._agent: Agent | None = None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} in state {self._state!r}>"

    @property
    def state(self) -> str:
        """The name of the state that it is in."""
        return self._state

    @property
    def elapsed(self) -> float:
        """The seconds since that state began."""
        return self._elapsed

    def switch(self, state: str) -> None:
        """Change to a state after the next step, whatever the present one would do."""
        self._next = self._known(state, "state")

    def update(self, agent: Agent, events: list[Event], dt: float) -> None:
        """Run the present state. The world calls this after every step."""
        if self._agent is None:
            self._agent = agent
            self._enter(agent, self._state)
        elif agent is not self._agent:
            raise WaymindError(f"{self!r} is the brain of agent {self._agent.id}: give each agent its own")
        self._elapsed += dt
        following, self._next = self._next, None
        if following is None and not agent.removed:
            following = self._states[self._state].update(agent, events, dt)
        if following is not None and not agent.removed:
            self._known(following, f"what state {self._state!r} returns")
            if exit := self._states[self._state].exit:
                exit(agent)
            self._enter(agent, following)

    def _enter(self, agent: Agent, name: str) -> None:
        self._state, self._elapsed = name, 0.0
        if enter := self._states[name].enter:
            enter(agent)

    def _known(self, name: object, role: str) -> str:
        return checks.one_of(name, role, self._states)
