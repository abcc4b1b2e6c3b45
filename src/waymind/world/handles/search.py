"""The handle on a search, and the checks of its order."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.level.body import DEFAULT_BODY, speed_in_cells
from waymind.level.frame import Frame
from waymind.world.simulation import Simulation, SquadSearch
from waymind.world.store.orders import SearchTerms

_DEFAULT_RADIUS_TILES = 20.0


class Search:
    """A squad's search, from `search`. It keeps up with the world, as an agent's handle does."""

    __slots__ = ("_search", "_sim")

    def __init__(self, sim: Simulation, search: SquadSearch) -> None:
        self._sim, self._search = sim, search

    def __repr__(self) -> str:
        x, y = self.point
        return f"<Search from ({x:g}, {y:g}){', ended' if self.ended else ''}>"

    @property
    def point(self) -> Vec2:
        """Where it spreads from."""
        return self._sim.state.frame.to_world(*self._search.terms[:2])

    @property
    def time(self) -> float:
        """When it began, by `world.time`."""
        return self._search.began_at

    @property
    def ids(self) -> NDArray[np.int64]:
        """The ids of its members: those who have been given no other order since."""
        state = self._sim.state
        return np.asarray(state.tables.bodies["id"][self._search.members(state)])

    @property
    def ended(self) -> bool:
        """Whether it is over."""
        return self._search.has_ended

    @property
    def likelihood(self) -> NDArray[np.float64]:
        """A new `[y, x]` grid of where the target may be. It sums to 1, or is all 0 if nowhere is likely."""
        return self._search.likelihood(self._sim.state)


def own_search(sim: Simulation, search: Search) -> SquadSearch:
    if search._sim is not sim:  # noqa: SLF001
        raise bad_input("point", "a point, or a search of this world", search)
    return search._search  # noqa: SLF001


def checked_terms(
    frame: Frame, point: Any, radius: Any, target_speed: Any, timeout: Any, target_id: int
) -> SearchTerms:
    def scaled(value: Any, name: str, default: float, unit: float) -> float:
        return default if value is None else checks.non_negative(value, name, infinite=True) / unit

    return SearchTerms(
        *frame.locate(point, "point"),
        scaled(radius, "radius", _DEFAULT_RADIUS_TILES * frame.cells_per_tile, frame.cell_size),
        scaled(target_speed, "target_speed", speed_in_cells(DEFAULT_BODY, frame), frame.cell_size),
        scaled(timeout, "timeout", math.inf, 1.0),
        target_id,
    )
