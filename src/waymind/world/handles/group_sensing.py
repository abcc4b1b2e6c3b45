"""The part of a group's handle that tells what its members sense, as arrays."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import LongGrid
from waymind.core.errors import LimitError, bad_input
from waymind.core.limits import MAX_ANSWER
from waymind.world.handles.agent import Agent
from waymind.world.handles.commands import Commanded
from waymind.world.handles.scans import Scan, scan_of
from waymind.world.store.fans import Fan

if TYPE_CHECKING:
    from waymind.world.handles.group import Group

_SCAN_RADIUS_TILES = 10.0


class Perceivers(Commanded):
    """Every answer is new, and has a row for each member."""

    __slots__ = ()

    @property
    def visibility(self) -> NDArray[np.float64]:
        """A new array of each `Agent.visibility`. It can be set, to one number or to one for each."""
        return self._sim.visibility_of(self._slots())

    @visibility.setter
    def visibility(self, visibility: ArrayLike) -> None:
        slots = self._slots()
        given = checks.number_or_each(visibility, len(slots), "visibility")
        checks.non_negative(float(given.min(initial=0)), "every value of visibility")
        self._sim.set_visibility(slots, given)

    def scan(
        self,
        rays: int = 32,
        fov: float = 360,
        radius: float | None = None,
        by: Literal["movement", "sight"] = "movement",
    ) -> Scan:
        """Cast a fan of rays from each member as it stands now, against walls and other agents.

        Args:
            rays: How many. Ray `i` points at `facing + fov * ((i + 0.5) / rays - 0.5)`.
            fov: The width of the fan, in degrees.
            radius: The length of a ray. By default 10 tiles. It may be infinite.
            by: Whether a wall is what stops `"movement"`, or what stops `"sight"` at the member's eye
                height. By sight, an agent is met only if it is not invisible, or hidden at its own height.

        Returns:
            `distances, ids`, both (n, rays). An id is an agent's, -2 for a wall, or -1 for nothing.
        """
        slots, frame = self._slots(), self._sim.state.frame
        if radius is None:
            radius = _SCAN_RADIUS_TILES * frame.tile_size
        else:
            radius = checks.non_negative(radius, "radius", infinite=True)
        fan = Fan(
            checks.whole(rays, "rays", least=1),
            checks.between(fov, "fov", 0, 360),
            radius / frame.cell_size,
            checks.one_of(by, "by", ("movement", "sight")) == "sight",
        )
        _check_size(len(slots), fan.rays, "rays")
        return scan_of(self._sim.scan(slots, fan), fan, radius, frame)

    def nearest(self, k: int, team: Hashable = None) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The `k` other agents in each member's area that are nearest to it, walls or not: all, or a team's.

        Returns:
            `distances, ids`, both (n, k), nearest first and padded with infinity and -1. Distances are
            from centre to centre.
        """
        slots, state, count = self._slots(), self._sim.state, checks.whole(k, "k")
        _check_size(len(slots), count, "k")
        distances, ids = self._sim.nearest(slots, count, state.teams.number_of(team))
        distances *= state.frame.cell_size
        return distances, ids

    def sees(self, others: Group | Iterable[Agent] | NDArray[np.integer[Any]]) -> NDArray[np.bool_]:
        """`Agent.sees` as an (n, m) array, for each member and each of m others.

        `others` may also be an (n, m) array of ids, as from `nearest` or `scan`, to ask each member about its
        own row. What is no living agent's id is not seen.
        """
        ids, slots = self._ids_of(others), self._slots()  # in this order, as a generator may remove some
        checks.one_or_each(ids, len(slots), "others")
        _check_size(len(slots), ids.shape[1], "others")
        return self._sim.sees(slots, ids)

    def crops(self, grid: ArrayLike, radius: float, rotate: bool = False, fill: float = 0) -> NDArray[Any]:
        """An (n, side, side) array of the cells of a `[y, x]` grid round each member, with its own central.

        Args:
            grid: Numbers or booleans in the shape of the level, such as `level.cell_states`.
            radius: How far a crop reaches, as a length: `side` is `2 * floor(radius / cell_size) + 1`.
            rotate: Whether to turn each crop so that its +x is the way that the member faces.
            fill: What stands for cells off the level or outside the member's area. The crops have the
                grid's type if that can hold it, and are floats otherwise.
        """
        slots, frame, values = self._slots(), self._sim.state.frame, checks.array(grid, "grid")
        if values.shape != frame.shape:
            raise bad_input("the shape of grid", f"{frame.shape}, as (rows, columns)", values.shape)
        reach = math.floor(checks.non_negative(radius, "radius") / frame.cell_size * (1 + 1e-12))
        side, filler = 2 * reach + 1, _filler_for(values, fill)
        _check_size(len(slots), side * side, "cells in a crop")
        cells = self._sim.cells_round(slots, reach, checks.flag(rotate, "rotate"))
        return np.where(cells < 0, filler, values.take(cells)).reshape(-1, side, side)

    def _ids_of(self, others: Any) -> LongGrid:
        """One row for all, or a row for each."""
        if isinstance(others, np.ndarray) and others.dtype != object:
            if others.dtype.kind not in "iu" or others.ndim != 2:
                raise bad_input("others", "agents, or an (n, m) array of whole numbers", others)
            return np.array(others, np.int64, order="C")
        if isinstance(others, Perceivers) and others.world is self.world:
            return self._sim.state.tables.bodies["id"][others._slots()][None]  # noqa: SLF001
        if not checks.is_collection(others):
            raise bad_input("others", "a collection of agents", others)
        agents = list(others)
        for agent in agents:
            if not isinstance(agent, Agent) or agent.world is not self.world:
                raise bad_input("each of others", "an agent of this world", agent)
        return np.array([[agent.id for agent in agents]], np.int64)


def _check_size(members: int, each: int, name: str) -> None:
    if (size := max(members, 1) * each) > MAX_ANSWER:
        raise bad_input(f"the number of agents times {name}", f"at most {MAX_ANSWER}", size, LimitError)


def _filler_for(values: NDArray[Any], fill: Any) -> NDArray[Any]:
    given = checks.array(fill, "fill")
    if given.ndim:
        raise bad_input("fill", "one number", fill)
    with np.errstate(invalid="ignore", over="ignore"):
        cast = given.astype(values.dtype)
    is_rounded = values.dtype.kind == "f" and np.isfinite(cast) == np.isfinite(given)
    return cast if is_rounded or cast == given else given.astype(np.float64)
