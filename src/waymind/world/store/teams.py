"""Numbers for teams, which may be any hashable values, so that kernels can compare them."""

from collections.abc import Hashable

import numpy as np

from waymind.core.arrays import Ints, Longs, with_room
from waymind.core.errors import bad_input
from waymind.core.stateful import Saved, Stateful
from waymind.motion.bodies import NO_TEAM

UNKNOWN_TEAM = -1


class Teams(Stateful):
    numbers: Saved[Ints]  # by slot
    _teams: Saved[list[Hashable]]  # by number
    _numbers: Saved[dict[Hashable, int]]

    def __init__(self) -> None:
        self.numbers = np.zeros(0, np.int32)
        self._teams = [None]
        self._numbers = {None: NO_TEAM}

    def number_of(self, team: Hashable) -> int:
        """A team's number, or `UNKNOWN_TEAM` if nobody has ever been in it. Raises if it is unhashable."""
        try:
            return self._numbers.get(team, UNKNOWN_TEAM)
        except TypeError:
            raise bad_input("team", "hashable, such as a string", team) from None

    def of_slot(self, slot: int) -> Hashable:
        return self._teams[int(self.numbers[slot])]

    def enrol(self, team: Hashable) -> int:
        """Give a team a number if it is new, and return its number."""
        if self.number_of(team) == UNKNOWN_TEAM:
            self._teams.append(team)
            self._numbers[team] = len(self._teams) - 1
        return self._numbers[team]

    def assign(self, slots: int | Longs, team: Hashable) -> None:
        self.numbers[slots] = self.enrol(team)

    def make_room(self, slots: int) -> None:
        self.numbers = with_room(self.numbers, slots)
