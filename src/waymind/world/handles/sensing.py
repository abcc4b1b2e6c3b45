"""The part of an agent's handle that tells what it senses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from waymind.core import checks
from waymind.core.arrays import Row
from waymind.core.errors import bad_input
from waymind.level.body import STANDING_HEIGHT
from waymind.sight import View
from waymind.sight.fov import Eye, look_from
from waymind.world.handles.commands import Commanded
from waymind.world.handles.memory import Memory
from waymind.world.perception.senses import Senses, checked_senses, eye_height

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


class Perceiver(Commanded):
    """What it senses is as of the end of the last step."""

    __slots__ = ()

    @property
    def senses(self) -> Senses | None:
        """What it notices. It can be set, and keeps its memory."""
        return self._world._perception.senses.get(self._checked_slot())

    @senses.setter
    def senses(self, senses: Senses | None) -> None:
        self._world._perception.equip(self._state, self._slots(), checked_senses(senses))

    @property
    def visibility(self) -> float:
        """How fast others become aware of it: 1 as a rule, less in shadow, 0 if invisible. It can be set."""
        return float(self._world._perception.sensors["visibility"][self._checked_slot()])

    @visibility.setter
    def visibility(self, visibility: float) -> None:
        slot = self._checked_slot()
        self._world._perception.sensors["visibility"][slot] = checks.non_negative(visibility, "visibility")

    @property
    def eye_height(self) -> float:
        """Where it sees from and is seen at, with its stance and its elevation."""
        return eye_height(self._state.tables.bodies[self._checked_slot()])

    @property
    def sight_radius(self) -> float:
        """The radius of its senses in world units, with the default filled in. 0 if it has none."""
        sensor = self._world._perception.sensors[self._checked_slot()]
        return float(sensor["radius"]) * self._state.frame.cell_size if sensor["looks"] else 0.0

    @property
    def view(self) -> View | None:
        """Its field of view as it stands now, for targets of standing height. `None` if it has no senses."""
        slot = self._checked_slot()
        sensor = self._world._perception.sensors[slot]
        if not sensor["looks"]:
            return None
        x, y, facing = self._state.tables.bodies[["x", "y", "facing"]].item(slot)
        eye = Eye(
            x, y, self.eye_height, STANDING_HEIGHT, facing, float(sensor["fov"]), float(sensor["radius"])
        )
        return View(look_from(self._state.grid, eye))

    @property
    def seen(self) -> list[Agent]:
        """A new list of all whom it `sees`, nearest first."""
        state, slot = self._state, self._checked_slot()
        contacts, here = self._world._perception.contacts_of(slot), state.handles[slot].position
        ids = sorted(contacts["target_id"][contacts["seen"]].tolist())
        seen = [state.handles[state.slot_of[id]] for id in ids if id in state.slot_of]
        return sorted(seen, key=lambda other: here.distance_to(other.position))

    @property
    def memory(self) -> Memory:
        """Where and when it last sensed each other agent."""
        return Memory(self._state.handles[self._checked_slot()])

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

    def _contact_with(self, other: Agent) -> Row | None:
        slot = self._checked_slot()
        if not isinstance(other, Perceiver) or other._state is not self._state:
            raise bad_input("other", "an agent of this world", other)
        return None if other.removed else self._world._perception.contact(slot, other.id)
