"""Numbers for teams, which may be any hashable values, so that kernels can compare them."""

from collections.abc import Hashable

import numpy as np

from waymind.core.arrays import Ints, Longs, with_room
from waymind.core.errors import bad_input

NO_TEAM = 0


class Teams:
    def __init__(self) -> None:
        self.numbers: Ints = np.zeros(0, np.int32)  # by slot
        self._teams: list[Hashable] = [None]
        self._numbers: dict[Hashable, int] = {None: NO_TEAM}

    def number_of(self, team: Hashable) -> int:
        """A team's number, or -1 if nobody has ever been in it."""
        try:
            return self._numbers.get(team, -1)
        except TypeError:
            raise bad_input("team", "hashable, such as a string", team) from None

    def of_slot(self, slot: int) -> Hashable:
        return self._teams[int(self.numbers[slot])]

    def enrol(self, team: Hashable) -> int:
        """A team's number, which a new team is given now."""
        if self.number_of(team) < 0:
            self._numbers[team] = len(self._teams)
            self._teams.append(team)
        return self._numbers[team]

    def assign(self, slots: Longs, team: Hashable) -> None:
        self.numbers[slots] = self.enrol(team)

    def make_room(self, slots: int) -> None:
        self.numbers = with_room(self.numbers, slots)
