"""Checks the events that a save has yet to deliver. Their classes take any values."""

from typing import Any, get_args

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.level.level import Level
from waymind.level.obstacles import Obstacle
from waymind.saves.records import Fields
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event

_KINDS: dict[str, Any] = {
    "Agent": Agent,
    "Agent | None": Agent | None,
    "Obstacle": Obstacle,
    "Obstacle | None": Obstacle | None,
    "Vec2": Vec2,
    "Any": object,
    "str": str,
    "str | None": str | None,
    "bool": bool,
    "float": float,
}


def events_in(fields: Fields, key: str, level: Level) -> list[Event]:
    events = list(fields.of(key, tuple))
    for event in events:
        if type(event) not in get_args(Event):
            raise bad_input(f"each of {fields.name}.{key}", "an event", event)
        for name, field in event.__dataclass_fields__.items():
            value, label = getattr(event, name), f"the {name} of {type(event).__name__}"
            if not isinstance(value, _KINDS[field.type]):
                raise bad_input(label, f"of type {field.type}", value)
            if field.type == "Vec2" and not level.contains(checks.point(value, label)):
                raise bad_input(label, "on the level", value)
    return events
