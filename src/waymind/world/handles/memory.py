"""What an agent remembers of others."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from waymind.core.arrays import Longs
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.motion.bodies import NO_TEAM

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

    __slots__ = ("_agent", "_roster")

    def __init__(self, agent: Agent) -> None:
        self._agent, self._roster = agent, agent.world._roster  # noqa: SLF001

    def __repr__(self) -> str:
        return f"<Memory of agent {self._agent.id}>"

    def __len__(self) -> int:
        return len(self._roster.sim.memories_of(self._slot()))

    def __iter__(self) -> Iterator[Agent]:
        ids = self._roster.sim.memories_of(self._slot())["target_id"].tolist()
        return iter([self._roster.agent(agent_id) for agent_id in ids])

    def __getitem__(self, other: Agent) -> Recollection:
        sim = self._roster.sim
        contact = sim.memory_of(self._slot(), other.id) if self._is_ours(other) else None
        if contact is None:
            raise KeyError(other)
        frame, time = sim.state.frame, float(contact["time"])
        age, span = sim.state.time - time, float(sim.sensor_of(self._slot())["memory_time"])
        return Recollection(
            other,
            frame.to_world(contact["x"], contact["y"]),
            Vec2(float(contact["vx"]), float(contact["vy"])) * frame.cell_size,
            time,
            age,
            1.0 - age / span if age else 1.0,
            "sound" if contact["by_sound"] else "sight",
            bool(contact["told"]),
        )

    def latest(self) -> Recollection | None:
        """The freshest recollection, or `None` if there is none."""
        return next(iter(self.values()), None)

    def forget(self, other: Agent | None = None) -> None:
        """Forget one agent, or everyone. One that is still in sight is back after the next step."""
        slot = self._slot()
        if other is not None and not self._is_ours(other):
            raise bad_input("other", "an agent of this world", other)
        self._roster.sim.forget(slot, None if other is None else other.id)

    def share(self, listeners: Iterable[Agent] | None = None) -> None:
        """Tell others all that it remembers. Each keeps whatever is later than what it knew.

        Args:
            listeners: Whom to tell, such as `world.agents_within(...)`. By default its whole team.
        """
        slot = self._slot()
        slots = self._teammates() if listeners is None else self._roster.slots_of(listeners, "agents")
        self._roster.sim.share_memories(slot, slots)

    def _slot(self) -> int:
        return self._roster.slot_of(self._agent, "agent")

    def _is_ours(self, other: object) -> bool:
        return isinstance(other, type(self._agent)) and other.world is self._agent.world

    def _teammates(self) -> Longs:
        state = self._roster.sim.state
        team, alive = state.teams.numbers[self._slot()], state.tables.bodies["alive"]
        return np.flatnonzero(alive & (state.teams.numbers[: len(alive)] == team) & (team != NO_TEAM))
