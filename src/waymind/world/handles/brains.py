"""Keeps the agents' brains, and updates each with its own events."""

from collections import deque
from typing import TYPE_CHECKING, Protocol

from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful
from waymind.world.handles.events import Event

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


class Brain(Protocol):
    """Anything with an `update` method can be an agent's brain."""

    def update(self, agent: "Agent", events: list[Event], dt: float) -> None:
        """Called after every step, with the events of that step that are this agent's."""


class Brains(Stateful):
    """A round is one update of every brain."""

    unsorted: Saved[list[Event]]  # not yet put in inboxes
    _by_agent: Saved[dict["Agent", Brain]]
    _inboxes: Saved[dict["Agent", list[Event]]]  # they outlast a round only if an exception ends it
    _round: Saved[deque[tuple["Agent", Brain]]]  # those still to come, as a copy made by a brain has them
    _round_seconds: Saved[float]

    def __init__(self) -> None:
        self.unsorted, self._by_agent, self._inboxes = [], {}, {}
        self._round, self._round_seconds = deque(), 0.0

    def of(self, agent: "Agent") -> Brain | None:
        return self._by_agent.get(agent)

    def assign(self, agent: "Agent", brain: Brain | None) -> None:
        if brain is not self.of(agent):
            self._inboxes.pop(agent, None)
        if brain is None:
            self._by_agent.pop(agent, None)
        else:
            self._by_agent[agent] = brain

    def update(self, dt: float) -> None:
        if not self._by_agent:
            self.unsorted.clear()
            return
        self._sort_events()
        self._round_seconds, self._round = dt, deque(self._by_agent.items())
        self.finish_round()

    def finish_round(self) -> None:
        """Update those still to come. After an exception, they wait for the next round."""
        try:
            while self._round:
                agent, brain = self._round.popleft()
                if self.of(agent) is brain and not agent.removed:  # an earlier one may have acted
                    brain.update(agent, self._inboxes.pop(agent, []), self._round_seconds)
        except BaseException:
            self._round.clear()
            raise

    def _sort_events(self) -> None:
        inboxes = {agent: list(events) for agent, events in self._inboxes.items()}
        for event in self.unsorted:
            if event.agent in self._by_agent:
                inboxes.setdefault(event.agent, []).append(event)
        atomically((setattr, self, "_inboxes", inboxes), (self.unsorted.clear,))
