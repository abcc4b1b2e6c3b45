"""What a game's functions are given, and what its actions return."""

import enum
from dataclasses import dataclass
from typing import Any

from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event


class Status(enum.Enum):
    """How a node stands after a tick."""

    SUCCESS = "success"
    """It has ended, and done what it is for."""
    FAILURE = "failure"
    """It has ended without doing so."""
    RUNNING = "running"
    """It goes on in the next tick."""


SUCCESS, FAILURE, RUNNING = Status.SUCCESS, Status.FAILURE, Status.RUNNING
"""A `Status` by its short name, for an action to return."""


@dataclass(slots=True)
class Tick:
    """The one argument of every test, score, action and goal.

    Attributes:
        agent: Whose tree it is.
        events: That agent's events since the last tick, in order.
        dt: The seconds since the last tick.
        blackboard: The tree's own dictionary.
    """

    agent: Agent
    events: list[Event]
    dt: float
    blackboard: dict[Any, Any]
