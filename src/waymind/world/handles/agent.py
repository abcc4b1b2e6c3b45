"""The handle on one agent."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import Longs
from waymind.core.errors import bad_input, removed_agent
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.areas import Area
from waymind.level.body import Body
from waymind.motion import controls
from waymind.motion.bodies import BodyRow
from waymind.paths import Crossing
from waymind.tactics.cover import Cover, Score
from waymind.world.handles.brains import Brain
from waymind.world.handles.sensing import Perceiver
from waymind.world.status import AgentStatus
from waymind.world.store.lives import GO, NOT_YIELDING
from waymind.world.store.places import STATION

if TYPE_CHECKING:
    from waymind.world.handles.roster import Roster

Threats: TypeAlias = "ArrayLike | PointLike | Agent | Iterable[PointLike | Agent]"


class Agent(Perceiver):
    """A character in a world, from `world.spawn`.

    After its removal only `id`, `team`, `world` and `removed` work.
    """

    __slots__ = ("_id", "_last_team", "_slot")
    _last_team: Hashable  # set at its removal

    def __init__(self, agent_id: int, slot: int, roster: Roster | None = None) -> None:
        """It has no roster only while it is being unpickled."""
        self._id, self._slot = agent_id, slot
        if roster is not None:
            self._roster, self._sim = roster, roster.sim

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
        return self._id not in self._sim.state.slot_of

    @property
    def body(self) -> Body:
        """Its size, speed and abilities. When it is set, only the fields that differ take hold."""
        return self._sim.state.body_specs[self._checked_slot()]

    @body.setter
    def body(self, body: Body) -> None:
        self._sim.change_body(self._checked_slot(), checks.instance(body, "body", Body))

    @property
    def radius(self) -> float:
        """Its body's radius in world units, with the default filled in."""
        return float(self._row()["radius"]) * self._sim.state.frame.cell_size

    @property
    def position(self) -> Vec2:
        """Where it is. Setting it is `teleport`, and is how a game moves a kinematic body."""
        row = self._row()
        return self._sim.state.frame.to_world(row["x"], row["y"])

    @position.setter
    def position(self, point: PointLike) -> None:
        self.teleport(point)

    @property
    def area(self) -> Area | None:
        """The area of the level that it is in, or `None`."""
        return self._sim.state.level.area_at(self.position)

    @property
    def velocity(self) -> Vec2:
        """How it moves. Setting it is a shove, which the body then works against."""
        return self._vector("vx", "vy")

    @velocity.setter
    def velocity(self, velocity: PointLike) -> None:
        state, slot = self._sim.state, self._checked_slot()
        controls.shove(state.tables.bodies, slot, *checks.point(velocity, "velocity") / state.frame.cell_size)

    @property
    def desired_velocity(self) -> Vec2:
        """What its order asked for in the last step, before avoidance and acceleration."""
        return self._vector("desired_vx", "desired_vy")

    @property
    def facing(self) -> float:
        """Where it looks, in degrees from +x toward +y. Setting it turns it at once.

        It turns the way that it moves. To draw it in pygame, with y down, rotate a sprite by `-facing`.
        """
        return float(self._row()["facing"])

    @facing.setter
    def facing(self, angle: float) -> None:
        slot = self._checked_slot()
        controls.set_facing(self._sim.state.tables.bodies, slot, checks.number(angle, "facing"))

    @property
    def max_speed(self) -> float:
        """Its top speed on plain ground. It can be set."""
        return float(self._row()["max_speed"]) * self._sim.state.frame.cell_size

    @max_speed.setter
    def max_speed(self, speed: float) -> None:
        state, speed = self._sim.state, checks.non_negative(speed, "max_speed")
        controls.set_max_speed(state.tables.bodies, self._checked_slot(), speed / state.frame.cell_size)

    @property
    def crouching(self) -> bool:
        """Whether it crouches, because this was set or because a phase of a crossing makes it."""
        row = self._row()
        return bool(row["crouching"] or row["ducking"])

    @crouching.setter
    def crouching(self, crouching: bool) -> None:
        crouching = checks.flag(crouching, "crouching")
        controls.set_crouching(self._sim.state.tables.bodies, self._checked_slot(), crouching)

    @property
    def elevation(self) -> float:
        """How far off the ground a crossing has lifted it."""
        return float(self._row()["elevation"])

    @property
    def team(self) -> Hashable:
        """Any hashable value, or `None`. It can be set, and still read after its removal."""
        return self._last_team if self.removed else self._sim.state.teams.of_slot(self._slot)

    @team.setter
    def team(self, team: Hashable) -> None:
        self._sim.state.teams.assign(self._checked_slot(), team)

    @property
    def brain(self) -> Brain | None:
        """An object whose `update(agent, events, dt)` is called after every step. It can be set."""
        self._checked_slot()
        return self._roster.brains.of(self)

    @brain.setter
    def brain(self, brain: Brain | None) -> None:
        self._checked_slot()
        is_brain = callable(getattr(brain, "update", None)) and not isinstance(brain, type | dict | set)
        if brain is not None and not is_brain:
            raise bad_input("brain", "None or an object with update(agent, events, dt)", brain)
        self._roster.brains.assign(self, brain)

    @property
    def status(self) -> AgentStatus:
        """How its order is going."""
        if self._row()["crossing"]:
            return AgentStatus.CROSSING
        return AgentStatus(self._sim.state.tables.lives[self._slot]["status"])

    @property
    def goal(self) -> Vec2 | None:
        """The point that `go_to` or `search` is taking it to, or has taken it to. Otherwise `None`."""
        tables = self._sim.state.tables
        life, order = tables.lives[self._checked_slot()], tables.orders[self._slot]
        if life["order"] != GO or (order["follows_field"] and not order["has_set_out"]):
            return None
        if tables.ranges[self._slot]["count"]:  # a shape or an obstacle has no one point
            place, route = tables.places[self._slot], tables.routes[self._slot]
            x, y = (place["x"], place["y"]) if place["kind"] else (route["to_x"], route["to_y"])
            return self._sim.state.frame.to_world(x, y)
        return self._sim.state.frame.to_world(order["x"], order["y"])

    @property
    def goals(self) -> list[Any]:
        """A new list of the goals that it has yet to reach, in order and as they were given."""
        return self._sim.goals_of(self._checked_slot())

    @property
    def route(self) -> NDArray[np.float64]:
        """The (n, 2) points that it has yet to walk through, from where it is. Empty if it has no route."""
        state, row = self._sim.state, self._row()
        route = state.tables.routes[self._slot]
        if not route["count"] or state.tables.lives[self._slot]["yielding"] != NOT_YIELDING:
            return np.zeros((0, 2))
        ahead = state.waypoints.rows[route["first"] + row["crossing"] : route["first"] + route["count"]]
        points = np.column_stack([[row["x"], *ahead["x"]], [row["y"], *ahead["y"]]])
        if state.tables.places[self._slot]["kind"] == STATION:
            points = np.concatenate([points, self._sim.rest_of_march(self._slot)])
        return state.frame.many_to_world(points)

    @property
    def explored(self) -> NDArray[np.bool_]:
        """A new `[y, x]` grid of the cells that it knows: all of them, unless `knows_level` was false."""
        return self._sim.explored_by(self._checked_slot())

    @property
    def phase(self) -> str | None:
        """The name of the phase of its crossing, or `None`."""
        return self._sim.phase_of(self._checked_slot())

    @property
    def crossing(self) -> Crossing | None:
        """What it is crossing and how far it has got, or `None`."""
        return self._sim.describe_crossing(self._checked_slot())

    @property
    def cover(self) -> Cover | None:
        """The place that it has claimed with `take_cover`, or `None`."""
        return self._sim.cover_of(self._checked_slot())

    def route_to(self, point: PointLike) -> NDArray[np.float64]:
        """The (n, 2) points by which its body could walk to a point, or as near as it can. It is no order."""
        frame = self._sim.state.frame
        return frame.many_to_world(
            self._sim.preview_route(self._checked_slot(), *frame.locate(point, "point"))
        )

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

        Ahead is the way that it is driven, or else the way that it faces. An instant link is taken at
        any heading. A door is opened, if the body can.
        """
        return self._sim.try_to_cross(self._checked_slot())

    def end_phase(self) -> None:
        """If it is crossing, end the phase in the next step, as when an animation is over."""
        self._sim.end_phase(self._checked_slot())

    def _checked_slot(self) -> int:
        if self._id not in self._sim.state.slot_of:
            raise removed_agent(self._id)
        return self._slot

    def _row(self) -> BodyRow:
        return self._sim.state.tables.bodies[self._checked_slot()]

    def _slots(self) -> Longs:
        return np.array([self._checked_slot()], np.int64)

    def _vector(self, x: str, y: str) -> Vec2:
        row, size = self._row(), self._sim.state.frame.cell_size
        return Vec2(float(row[x]) * size, float(row[y]) * size)
