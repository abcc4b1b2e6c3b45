"""Keeps the agents' brains, and updates each with its own events."""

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
    mail: Saved[list[Event]]  # not yet sorted into inboxes
    _inboxes: Saved[dict["Agent", list[Event]]]  # they outlast a step only if an exception ends it
    _by_agent: Saved[dict["Agent", Brain]]

    def __init__(self) -> None:
        self.mail, self._inboxes, self._by_agent = [], {}, {}

    def of(self, agent: "Agent") -> Brain | None:
        return self._by_agent.get(agent)

    def assign(self, agent: "Agent", brain: Brain | None) -> None:
        if brain is None:
            self._by_agent.pop(agent, None)
        else:
            self._by_agent[agent] = brain

    def update(self, dt: float) -> None:
        if self._by_agent:
            self._sort_mail()
            for agent, brain in list(self._by_agent.items()):
                if self._by_agent.get(agent) is brain and not agent.removed:  # an earlier one may have acted
                    brain.update(agent, self._inboxes.pop(agent, []), dt)
        self.mail, self._inboxes = [], {}

    def _sort_mail(self) -> None:
        inboxes = {agent: list(events) for agent, events in self._inboxes.items()}
        for event in self.mail:
            inboxes.setdefault(event.agent, []).append(event)
        atomically((setattr, self, "_inboxes", inboxes), (self.mail.clear,))
