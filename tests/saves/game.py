"""A game's own types. The kept saves name them, so their names and attributes must stay."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from waymind.brains import tree as bt


class Side(enum.Enum):
    GUARDS = 1
    THIEVES = 2


class Loot(NamedTuple):
    name: str
    worth: int


@dataclass(frozen=True)
class Key:
    metal: str


class Diary:
    """A brain that notes the kinds of its events."""

    def __init__(self):
        self.kinds = set()

    def update(self, agent, events, dt):
        self.kinds = {type(event).__name__ for event in events} or getattr(self, "kinds", None)


def drift(agents):
    return agents.positions * 0 + (0.2, 0)


def wait(agent, events, dt):
    return None


def is_awake(tick):
    return True


def doze(tick):
    return bt.RUNNING


def eagerness(tick):
    return 1.0


TYPES = [Side, Loot, Key, Diary, drift, wait, is_awake, doze, eagerness]
