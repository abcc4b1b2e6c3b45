"""What `World.step` reports: frozen dataclasses, made for `match`."""

from waymind.world.events import Arrived, Event, PhaseChanged, Stuck, Unreachable

__all__ = ["Arrived", "Event", "PhaseChanged", "Stuck", "Unreachable"]
