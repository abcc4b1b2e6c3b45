"""The part of an agent's handle that tells what it senses."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from waymind.core import checks
from waymind.core.arrays import Record
from waymind.core.errors import bad_input
from waymind.motion.bodies import eye_height
from waymind.sight import View
from waymind.sight.fov import view_from
from waymind.world.handles.commands import Commanded
from waymind.world.handles.memory import Memory
from waymind.world.senses import Senses, checked_senses

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


class Perceiver(Commanded):
    """What it senses is as of the end of the last step."""

    __slots__ = ()

    @property
    def senses(self) -> Senses | None:
        """What it notices. It can be set, and keeps its memory."""
        return self._sim.senses_of(self._checked_slot())

    @senses.setter
    def senses(self, senses: Senses | None) -> None:
        self._sim.set_senses(self._slots(), checked_senses(senses))

    @property
    def visibility(self) -> float:
        """How fast others become aware of it: 1 as a rule, less in a bush, 0 if invisible. It can be set."""
        return float(self._sim.sensor_of(self._checked_slot())["visibility"])

    @visibility.setter
    def visibility(self, visibility: float) -> None:
        self._sim.set_visibility(self._checked_slot(), checks.non_negative(visibility, "visibility"))

    @property
    def eye_height(self) -> float:
        """Where it sees from and is seen at, with its stance and its elevation."""
        return eye_height(self._sim.state.tables.bodies[self._checked_slot()])

    @property
    def sight_radius(self) -> float:
        """The radius of its senses in world units, with the default filled in. 0 if it has none."""
        sensor = self._sim.sensor_of(self._checked_slot())
        return float(sensor["radius"]) * self._sim.state.frame.cell_size if sensor["looks"] else 0.0

    @property
    def view(self) -> View | None:
        """Its field of view as it stands now, for targets of standing height. `None` if it has no senses."""
        slot = self._checked_slot()
        if not self._sim.sensor_of(slot)["looks"]:
            return None
        return View(view_from(self._sim.state.grid, self._sim.eye_of(slot)))

    @property
    def seen(self) -> list[Agent]:
        """A new list of all whom it `sees`, nearest first."""
        contacts, here = self._sim.contacts_of(self._checked_slot()), self._as_agent().position
        ids = sorted(contacts["target_id"][contacts["seen"]].tolist())
        seen = [self._roster.agent(agent_id) for agent_id in ids if agent_id in self._sim.state.slot_of]
        return sorted(seen, key=lambda other: here.distance_to(other.position))

    @property
    def memory(self) -> Memory:
        """Where and when it last sensed each other agent."""
        self._checked_slot()
        return Memory(self._as_agent())

    def sees(self, other: Agent) -> bool:
        """Whether it has spotted another and not lost it, as of the last step. It never sees the removed."""
        contact = self._contact_with(other)
        return contact is not None and bool(contact["seen"])

    def awareness_of(self, other: Agent) -> float:
        """From 0 to 1. It rises while the other is in view, spots it at 1, and falls while it is not."""
        contact = self._contact_with(other)
        return 0.0 if contact is None else float(contact["awareness"])

    def _checked_slot(self) -> int:
        raise NotImplementedError

    def _as_agent(self) -> Agent:
        return cast("Agent", self)

    def _contact_with(self, other: Agent) -> Record | None:
        slot = self._checked_slot()
        if not isinstance(other, Perceiver) or other.world is not self.world:
            raise bad_input("other", "an agent of this world", other)
        return None if other.removed else self._sim.contact(slot, other.id)
