"""What an agent remembers of others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from waymind.core.arrays import Longs, Row
from waymind.core.vec2 import Vec2
from waymind.world.perception.contacts import NEVER, Contacts, is_remembered
from waymind.world.store.teams import NO_TEAM

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


@dataclass(frozen=True)
class Recollection:
    """Where and when an agent was last sensed.

    Attributes:
        agent: Who.
        position: Where it was seen, or where it made a noise.
        velocity: How it was seen to move. Zero if it was heard.
        time: When, by `world.time`.
        age: How many seconds ago.
        strength: 1 when fresh, and falling evenly to 0 at `Senses.memory_time`, when it is forgotten.
        sense: `"sight"` or `"sound"`.
        shared: Whether another agent told of it.
    """

    agent: Agent
    position: Vec2
    velocity: Vec2
    time: float
    age: float
    strength: float
    sense: Literal["sight", "sound"]
    shared: bool


class Memory(Mapping["Agent", Recollection]):
    """`agent.memory`: a mapping from each agent that it remembers to a `Recollection`, latest first.

    It keeps up with the world, as the agent's handle does. Agents that are removed are forgotten.
    """

    __slots__ = ("_agent",)

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def __repr__(self) -> str:
        return f"<Memory of agent {self._agent.id}>"

    def __len__(self) -> int:
        return len(self._remembered())

    def __iter__(self) -> Iterator[Agent]:
        handles = self._agent._state.handles
        return iter([handles[slot] for slot in self._remembered()["target"].tolist()])

    def __getitem__(self, other: Agent) -> Recollection:
        state, contact = self._agent._state, self._contact(other)
        if contact is None or not is_remembered(contact["time"], state.time, self._span()):
            raise KeyError(other)
        time, age = float(contact["time"]), state.time - float(contact["time"])
        return Recollection(
            other,
            state.frame.to_world(contact["x"], contact["y"]),
            Vec2(float(contact["vx"]), float(contact["vy"])) * state.frame.cell_size,
            time,
            age,
            1.0 - age / self._span() if age else 1.0,
            "sound" if contact["by_sound"] else "sight",
            bool(contact["told"]),
        )

    def latest(self) -> Recollection | None:
        """The freshest recollection, or `None` if there is none."""
        return next(iter(self.values()), None)

    def forget(self, other: Agent | None = None) -> None:
        """Forget one agent, or everyone. One that is still in sight is back after the next step."""
        if other is None:
            self._contacts()["time"] = NEVER
        elif (contact := self._agent._contact_with(other)) is not None:
            contact["time"] = NEVER

    def share(self, listeners: Iterable[Agent] | None = None) -> None:
        """Tell others all that it remembers. Each keeps whatever is later than what it knew.

        Args:
            listeners: Whom to tell, such as `world.agents_within(...)`. By default its whole team.
        """
        world, news = self._agent.world, self._remembered()
        slots = self._team() if listeners is None else world.group(listeners)._slots()
        news["told"] = True
        world._perception.tell(world._state, slots, news)

    def _team(self) -> Longs:
        state = self._agent._state
        team, alive = state.teams.numbers[self._agent._slot], state.tables.bodies["alive"]
        return np.flatnonzero(alive & (state.teams.numbers[: len(alive)] == team) & (team != NO_TEAM))

    def _contacts(self) -> Contacts:
        return self._agent.world._perception.contacts_of(self._agent._checked_slot())

    def _contact(self, other: Agent) -> Row | None:
        is_ours = isinstance(other, type(self._agent)) and other.world is self._agent.world
        return self._agent._contact_with(other) if is_ours else None

    def _span(self) -> float:
        return float(self._agent.world._perception.sensors["memory_time"][self._agent._slot])

    def _remembered(self) -> Contacts:
        """A new table, latest first."""
        state, contacts = self._agent._state, self._contacts()
        bodies, slots = state.tables.bodies, contacts["target"]
        is_there = bodies["alive"][slots] & (bodies["id"][slots] == contacts["target_id"])
        kept = contacts[is_there & is_remembered(contacts["time"], state.time, self._span())]  # type: ignore[arg-type]
        return kept[np.lexsort((kept["target_id"], -kept["time"]))]
