"""What `World.step` reports: frozen dataclasses, made for `match`."""

from waymind.world.handles.events import (
    Arrived,
    Event,
    Heard,
    Lost,
    PhaseChanged,
    Reached,
    Spotted,
    Stuck,
    Unreachable,
)

__all__ = ["Arrived", "Event", "Heard", "Lost", "PhaseChanged", "Reached", "Spotted", "Stuck", "Unreachable"]
