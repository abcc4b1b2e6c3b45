"""The handle on many agents."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import Floats, LongGrid, Longs, Points, pairs_from
from waymind.core.errors import bad_input
from waymind.motion import controls
from waymind.tactics.cover import Cover, Score
from waymind.world.handles.agent import Agent, Threats
from waymind.world.handles.commands import Commanded, Goal
from waymind.world.handles.goals import checked_arrangement
from waymind.world.handles.query_checks import check_size, checked_crop, checked_fan, checked_scan_radius
from waymind.world.handles.scans import Scan, scan_of
from waymind.world.status import CROSSING, AgentStatus

if TYPE_CHECKING:
    from waymind.world.world import World

_STATUSES = np.array(list(AgentStatus), object)


class Group(Commanded):
    """Agents in a fixed order, who take the same orders as one does, with arrays in and out.

    Iterating, or indexing with a number, gives agents. A slice, a mask or a list of numbers gives a
    smaller group. Agents that have been removed drop out.
    """

    __slots__ = ("_ids", "_living", "_removals")

    def __init__(self, world: World, slots: Longs) -> None:
        self._roster = world._roster  # noqa: SLF001
        self._sim = self._roster.sim
        self._living = slots
        self._ids = self._sim.state.tables.bodies["id"][slots]
        self._removals = self._sim.state.removals

    def __repr__(self) -> str:
        return f"<Group of {len(self)} agents>"

    def __len__(self) -> int:
        return len(self._slots())

    def __iter__(self) -> Iterator[Agent]:
        return iter([self._roster.agent(agent_id) for agent_id in self.ids.tolist()])

    def __contains__(self, agent: object) -> bool:
        return isinstance(agent, Agent) and agent.world is self.world and bool((self.ids == agent.id).any())

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Agent: ...
    @overload
    def __getitem__(self, index: slice | ArrayLike) -> Group: ...
    def __getitem__(self, index: Any) -> Agent | Group:
        slots = self._slots()
        if isinstance(index, int | np.integer):
            return self._roster.agent(int(self._ids[operator.index(index)]))
        try:
            picked = slots[index]
        except (IndexError, TypeError, ValueError, OverflowError):
            raise bad_input(
                "index", f"a slice, or a mask or numbers for {len(slots)} agents", index
            ) from None
        return Group(self.world, picked.flatten())

    @property
    def ids(self) -> NDArray[np.int64]:
        """Their ids."""
        self._slots()
        return self._ids.copy()

    @property
    def positions(self) -> NDArray[np.float64]:
        """A new (n, 2) array. Setting it is `teleport`."""
        positions = self._vectors("x")
        for axis, origin in enumerate(self._sim.state.frame.origin):
            positions[:, axis] += origin
        return positions

    @positions.setter
    def positions(self, points: ArrayLike) -> None:
        self.teleport(checks.points(points, "positions"))

    @property
    def velocities(self) -> NDArray[np.float64]:
        """A new (n, 2) array. It can be set."""
        return self._vectors("vx")

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        slots, bodies = self._slots(), self._sim.state.tables.bodies
        given = checks.one_or_each(checks.points(velocities, "velocities"), len(slots), "velocities")
        controls.shove(bodies, slots, *given.T / self._sim.state.frame.cell_size)

    @property
    def facings(self) -> NDArray[np.float64]:
        """A new array of angles. Setting it, to one or to one for each, turns them at once."""
        return self._column("facing")

    @facings.setter
    def facings(self, angles: ArrayLike) -> None:
        slots = self._slots()
        given = checks.number_or_each(angles, len(slots), "facings")
        controls.set_facing(self._sim.state.tables.bodies, slots, given)

    @property
    def crouching(self) -> NDArray[np.bool_]:
        """A new array of each `Agent.crouching`. It can be set, to one value or to one for each."""
        slots, bodies = self._slots(), self._sim.state.tables.bodies
        return np.asarray(bodies["crouching"][slots] | bodies["ducking"][slots])

    @crouching.setter
    def crouching(self, crouching: ArrayLike) -> None:
        slots = self._slots()
        given = checks.flag_or_each(crouching, len(slots), "crouching")
        controls.set_crouching(self._sim.state.tables.bodies, slots, given)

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

    @property
    def radii(self) -> NDArray[np.float64]:
        """A new array of their bodies' radii."""
        return self._column("radius") * self._sim.state.frame.cell_size

    @property
    def max_speeds(self) -> NDArray[np.float64]:
        """A new array of top speeds. It can be set, to one number or to one for each."""
        return self._column("max_speed") * self._sim.state.frame.cell_size

    @max_speeds.setter
    def max_speeds(self, speeds: ArrayLike) -> None:
        slots = self._slots()
        given = checks.number_or_each(speeds, len(slots), "max_speeds")
        checks.non_negative(float(given.min(initial=0)), "every value of max_speeds")
        controls.set_max_speed(self._sim.state.tables.bodies, slots, given / self._sim.state.frame.cell_size)

    @property
    def statuses(self) -> NDArray[Any]:
        """A new array of `AgentStatus`, so that `group.statuses == AgentStatus.ARRIVED` is a mask."""
        return _STATUSES[self.status_codes]

    @property
    def status_codes(self) -> NDArray[np.uint8]:
        """A new array of the `value` of each `AgentStatus`."""
        slots, tables = self._slots(), self._sim.state.tables
        return np.where(tables.bodies["crossing"][slots], CROSSING, tables.lives["status"][slots])

    def reset(self, points: ArrayLike, facing: ArrayLike = 0) -> None:
        """Start each afresh at its point, as if just spawned with its body, senses and team.

        Each keeps its id, its brain and its groups. It forgets everyone, and everyone forgets it.

        Args:
            points: (n, 2), or one point for all.
            facing: One angle, or one for each.
        """
        slots = self._slots()
        facings = checks.number_or_each(facing, len(slots), "facing")
        self._sim.reset(slots, self._located(points, "points", len(slots)), facings)

    def go_to(
        self,
        goal: Goal | ArrayLike,
        within: float = 0,
        partial: bool = False,
        *,
        extra_cost: ArrayLike | None = None,
        settle: bool = True,
        in_sight: bool = False,
        keep_pace: bool = False,
        queue: bool = False,
        formation: str | ArrayLike | None = None,
        facing: float | None = None,
        spacing: float | None = None,
    ) -> None:
        """`Agent.go_to` for all: to one goal, to (n, 2) points, or in formation.

        Args:
            formation: `"keep"` (as they stand), `"line"`, `"column"`, `"wedge"`, `"box"`, or (n, 2) offsets
                from the goal whose +x is forward. With an agent as the goal, they escort it.
            facing: Which way is forward. By default the way that they came, but `"keep"` turns only if
                it is given.
            spacing: From slot to slot in a named shape. By default three times the widest radius.
        """
        slots, arrangement = self._slots(), None
        leg = self._leg(len(slots), goal, within, partial, extra_cost, settle, in_sight, keep_pace)
        if formation is not None:
            arrangement = checked_arrangement(self._sim.state.frame, leg, formation, facing, spacing, slots)
        elif facing is not None:
            leg = replace(leg, order=leg.order._replace(facing=checks.number(facing, "facing")))
        if formation is None and spacing is not None:
            raise bad_input("spacing", "None without a formation", spacing)
        self._sim.go(slots, leg, arrangement, checks.flag(queue, "queue"))

    def take_cover(
        self, threats: Threats, *, within: float | None = None, score: Score | None = None
    ) -> list[Cover | None]:
        """`Agent.take_cover` for each in turn. Returns the place of each, or `None` where there is none."""
        return self._take_cover(threats, within, score)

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
        radius = checked_scan_radius(radius, frame)
        fan = checked_fan(len(slots), rays, fov, radius / frame.cell_size, by)
        return scan_of(self._sim.scan(slots, fan), fan, radius, frame)

    def nearest(self, k: int, team: Hashable = None) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The `k` other agents in each member's area that are nearest to it, walls or not: all, or a team's.

        Returns:
            `distances, ids`, both (n, k), nearest first and padded with infinity and -1. Distances are
            from centre to centre.
        """
        slots, state, count = self._slots(), self._sim.state, checks.whole(k, "k")
        check_size(len(slots), count, "k")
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
        check_size(len(slots), ids.shape[1], "others")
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
        slots = self._slots()
        values, reach, filler = checked_crop(len(slots), self._sim.state.frame, grid, radius, fill)
        cells, side = self._sim.cells_round(slots, reach, checks.flag(rotate, "rotate")), 2 * reach + 1
        return np.where(cells < 0, filler, values.take(cells)).reshape(-1, side, side)

    def _ids_of(self, others: Any) -> LongGrid:
        """One row for all, or a row for each."""
        if isinstance(others, np.ndarray) and others.dtype != object:
            if others.dtype.kind not in "iu" or others.ndim != 2:
                raise bad_input("others", "agents, or an (n, m) array of whole numbers", others)
            return np.array(others, np.int64, order="C")
        if isinstance(others, Group) and others.world is self.world:
            return others.ids[None]
        if not checks.is_collection(others):
            raise bad_input("others", "a collection of agents", others)
        agents = list(others)
        for agent in agents:
            if not isinstance(agent, Agent) or agent.world is not self.world:
                raise bad_input("each of others", "an agent of this world", agent)
        return np.array([[agent.id for agent in agents]], np.int64)

    def _slots(self) -> Longs:
        """Those of its members, once any that have been removed are dropped."""
        state = self._sim.state
        if self._removals != state.removals:
            bodies = state.tables.bodies
            kept = bodies["alive"][self._living] & (bodies["id"][self._living] == self._ids)
            self._living, self._ids, self._removals = self._living[kept], self._ids[kept], state.removals
        return self._living

    def _column(self, name: str) -> Floats:
        return np.asarray(self._sim.state.tables.bodies[name][self._slots()])

    def _vectors(self, x: str) -> Points:
        vectors = pairs_from(self._sim.state.tables.bodies, x, self._slots())
        vectors *= self._sim.state.frame.cell_size
        return vectors
