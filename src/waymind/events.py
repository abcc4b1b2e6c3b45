"""What `World.step` reports: frozen dataclasses, made for `match`."""

from waymind.world.handles.events import (
    Arrived,
    DoorClosed,
    DoorOpened,
    Event,
    Heard,
    Lost,
    PhaseChanged,
    Reached,
    SearchEnded,
    Spotted,
    Stuck,
    Suspicious,
    Unreachable,
)

__all__ = [
    "Arrived",
    "DoorClosed",
    "DoorOpened",
    "Event",
    "Heard",
    "Lost",
    "PhaseChanged",
    "Reached",
    "SearchEnded",
    "Spotted",
    "Stuck",
    "Suspicious",
    "Unreachable",
]
