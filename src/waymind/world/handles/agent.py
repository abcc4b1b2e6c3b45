"""The handle on one agent."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import Longs, Row
from waymind.core.errors import bad_input
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.body import Body
from waymind.paths import Crossing
from waymind.tactics.cover import Cover, Score
from waymind.world.crossing.lookahead import crossing_ahead
from waymind.world.handles.sensing import Perceiver
from waymind.world.store.tables import GO, NO_ERRAND, AgentStatus

if TYPE_CHECKING:
    from waymind.world.handles.events import Event

Threats: TypeAlias = "ArrayLike | PointLike | Agent | Iterable[PointLike | Agent]"


class Brain(Protocol):
    """Anything with an `update` method can be an agent's brain."""

    def update(self, agent: Agent, events: list[Event], dt: float) -> None:
        """Called after every step, with the events of that step that are this agent's."""


class Agent(Perceiver):
    """A character in a world, from `world.spawn`. After its removal only `id`, `team` and `removed` work."""

    __slots__ = ("_body", "_id", "_last_team", "_slot")
    _body: Body
    _last_team: Hashable

    def __init__(self, agent_id: int, slot: int) -> None:
        self._id = agent_id
        self._slot = slot

    def __hash__(self) -> int:
        return self._id

    def __reduce__(self) -> tuple[Any, ...]:
        # The id is restored first, so that a handle can be a key in a world that is still being unpickled.
        return Agent, (self._id, self._slot), self.__getstate__()

    def __copy__(self) -> Agent:
        return self

    def __repr__(self) -> str:
        if self.removed:
            return f"<Agent {self._id}, removed>"
        x, y = self.position
        return f"<Agent {self._id} at ({x:g}, {y:g}), {self.status.name}>"

    @property
    def id(self) -> int:
        """A number that no other agent of its world ever has."""
        return self._id

    @property
    def removed(self) -> bool:
        """Whether it has been taken out of its world."""
        return self._id not in self._state.slot_of

    @property
    def body(self) -> Body:
        """What it was spawned with."""
        self._checked_slot()
        return self._body

    @property
    def radius(self) -> float:
        """Its body's radius in world units, with the default filled in."""
        return float(self._row()["radius"]) * self._state.frame.cell_size

    @property
    def position(self) -> Vec2:
        """Where it is. Setting it is `teleport`, and is how a game moves a kinematic body."""
        row = self._row()
        return self._state.frame.to_world(row["x"], row["y"])

    @position.setter
    def position(self, point: PointLike) -> None:
        self.teleport(point)

    @property
    def velocity(self) -> Vec2:
        """How it moves. Setting it is a shove, which the body then works against."""
        return self._vector("vx", "vy")

    @velocity.setter
    def velocity(self, velocity: PointLike) -> None:
        row = self._row()
        row["vx"], row["vy"] = checks.point(velocity, "velocity") / self._state.frame.cell_size
        row["last_x"] = math.nan

    @property
    def desired_velocity(self) -> Vec2:
        """What its order asked for in the last step, before avoidance and acceleration."""
        return self._vector("wish_x", "wish_y")

    @property
    def facing(self) -> float:
        """Where it looks, in degrees. It turns the way that it moves. Setting it turns it at once."""
        return float(self._row()["facing"])

    @facing.setter
    def facing(self, angle: float) -> None:
        row = self._row()
        row["facing"], row["look"] = checks.number(angle, "facing"), math.nan

    @property
    def max_speed(self) -> float:
        """Its top speed on plain ground. It can be set."""
        return float(self._row()["max_speed"]) * self._state.frame.cell_size

    @max_speed.setter
    def max_speed(self, speed: float) -> None:
        self._row()["max_speed"] = checks.non_negative(speed, "max_speed") / self._state.frame.cell_size

    @property
    def crouching(self) -> bool:
        """Whether it crouches, because this was set or because a phase of a crossing makes it."""
        row = self._row()
        return bool(row["crouching"] or row["ducking"])

    @crouching.setter
    def crouching(self, crouching: bool) -> None:
        self._row()["crouching"] = checks.flag(crouching, "crouching")

    @property
    def elevation(self) -> float:
        """How far off the ground a crossing has lifted it."""
        return float(self._row()["elevation"])

    @property
    def team(self) -> Hashable:
        """Any hashable value, or `None`. It can be set, and still read after its removal."""
        return self._last_team if self.removed else self._state.teams.of_slot(self._slot)

    @team.setter
    def team(self, team: Hashable) -> None:
        self._state.teams.assign(self._slots(), team)

    @property
    def brain(self) -> Brain | None:
        """An object whose `update(agent, events, dt)` is called after every step. It can be set."""
        self._checked_slot()
        return self._world._brains.get(self)

    @brain.setter
    def brain(self, brain: Brain | None) -> None:
        self._checked_slot()
        if brain is None:
            self._world._brains.pop(self, None)
        elif isinstance(brain, type | dict | set) or not callable(getattr(brain, "update", None)):
            raise bad_input("brain", "None or an object with update(agent, events, dt)", brain)
        else:
            self._world._brains[self] = brain

    @property
    def status(self) -> AgentStatus:
        """How its order is going."""
        if self._row()["crossing"]:
            return AgentStatus.CROSSING
        return AgentStatus(self._state.tables.orders[self._slot]["status"])

    @property
    def goal(self) -> Vec2 | None:
        """The point that `go_to` is taking it to, or has taken it to. Otherwise `None`."""
        order = self._state.tables.orders[self._checked_slot()]
        if order["kind"] != GO or (order["flows"] and not order["set_out"]):
            return None
        return self._state.frame.to_world(order["x"], order["y"])

    @property
    def route(self) -> NDArray[np.float64]:
        """The (n, 2) points that it has yet to walk through, from where it is. Empty if it has no route."""
        route, row = self._state.tables.routes[self._checked_slot()], self._row()
        if not route["count"] or self._state.tables.courtesies[self._slot]["errand"] != NO_ERRAND:
            return np.zeros((0, 2))
        ahead = self._state.waypoints.rows[route["first"] + row["crossing"] : route["first"] + route["count"]]
        points = np.column_stack([[row["x"], *ahead["x"]], [row["y"], *ahead["y"]]])
        return self._state.frame.many_to_world(points)

    @property
    def explored(self) -> NDArray[np.bool_]:
        """A new `[y, x]` grid of the cells that it knows: all of them, unless `knows_level` was false."""
        explorer = self._world._explorers.get(self._checked_slot())
        return np.ones(self._state.frame.shape, np.bool_) if explorer is None else explorer.explored.copy()

    @property
    def phase(self) -> str | None:
        """The name of the phase of its crossing, or `None`."""
        run = self._world._crossings.runs.get(self._checked_slot())
        return run.phase.name if run else None

    @property
    def crossing(self) -> Crossing | None:
        """What it is crossing and how far it has got, or `None`."""
        return self._world._crossings.describe(self._state, self._slot) if self._row()["crossing"] else None

    @property
    def cover(self) -> Cover | None:
        """The place that it has claimed with `take_cover`, or `None`."""
        claim = self._world._claims.by_slot.get(self._checked_slot())
        return claim.cover if claim else None

    def take_cover(
        self, threats: Threats, *, within: float | None = None, score: Score | None = None
    ) -> Cover | None:
        """Claim the best place from `find_cover` that no other agent has, go there, and crouch if need be.

        The next order releases the claim and undoes the crouch.

        Args:
            threats: A point, an agent, or a collection of either. Agents count where they are now.
            within: The most that the walk may cost. By default 12 tiles.
            score: A function of a `Cover`, of which the highest wins. By default the nearest does.

        Returns:
            The place. If there is none, `None`, and the agent keeps its order.
        """
        return self._take_cover(threats, within, score)[0]

    def cross(self) -> bool:
        """Start across whatever lies within a tile ahead, as a player does. Returns whether it could.

        Ahead is the way that it is driven, or else the way that it faces.
        """
        row, crossings = self._row(), self._world._crossings
        run = None if row["crossing"] or row["kinematic"] else crossing_ahead(self._state, self._slot)
        if run is None or not crossings.has_room(self._state, run):
            return False
        crossings.start(self._state, self._slot, run)
        return True

    def end_phase(self) -> None:
        """If it is crossing, end the phase in the next step, as when an animation is over."""
        if self._row()["crossing"]:
            self._world._crossings.end_phase(self._state, self._slot)

    def _checked_slot(self) -> int:
        return self._slot if self._id in self._state.slot_of else self._state.slot_of_agent(self, "agent")

    def _row(self) -> Row:
        return self._state.tables.bodies[self._checked_slot()]

    def _slots(self) -> Longs:
        return np.array([self._checked_slot()], np.int64)

    def _vector(self, x: str, y: str) -> Vec2:
        row, size = self._row(), self._state.frame.cell_size
        return Vec2(float(row[x]) * size, float(row[y]) * size)
