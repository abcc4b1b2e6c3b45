"""The orders that an agent and a group both take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import bad_input
from waymind.core.vec2 import PointLike
from waymind.level.body import STANDING_HEIGHT
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Shape
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.paths import FlowField
from waymind.steering.behaviours import Steering, blend_of
from waymind.tactics.cover import Cover, Score, checked_score, walk_in_cells
from waymind.world.handles.goals import checked_leg
from waymind.world.handles.search import Search, checked_terms, own_search
from waymind.world.simulation import Simulation
from waymind.world.store.legs import Leg
from waymind.world.store.lives import DRIVE, GO, REST
from waymind.world.store.orders import Order

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent
    from waymind.world.handles.roster import Roster
    from waymind.world.world import World

Goal: TypeAlias = "PointLike | Agent | FlowField | Shape | Obstacle"


class Commanded:
    """Each order replaces the last. One given in mid-crossing takes hold on the other side."""

    __slots__ = ("_roster", "_sim")
    _roster: Roster
    _sim: Simulation

    @property
    def world(self) -> World:
        """The world that it belongs to."""
        return self._roster.world

    @property
    def searches(self) -> list[Search]:
        """A new list of the searches under way that it takes part in. An agent has at most one."""
        return [self._roster.search(search) for search in self._sim.searches_of(self._slots())]

    def go_to(
        self,
        goal: Goal,
        within: float = 0,
        partial: bool = False,
        *,
        extra_cost: ArrayLike | None = None,
        settle: bool = True,
        in_sight: bool = False,
        keep_pace: bool = False,
        queue: bool = False,
    ) -> None:
        """Plan a route and walk it, crossing obstacles and going round other agents.

        It may be called in every frame: the same goal, or one that has moved a little, changes nothing
        that need not change.

        Args:
            goal: A point; an agent, which is tracked whether seen or not; a flow field, which is kept fresh
                as the level changes; a `Box`, `Circle` or `Polygon`, to be inside; or an `Obstacle`, to be
                beside. A group also takes an (n, 2) array.
            within: How near to the goal is in range, with no wall between. The goal may then lie in a wall.
            partial: If there is no way there, whether to go to the nearest place that has one.
            extra_cost: A non-negative `[y, x]` grid to add to the cells' costs, such as `exposure`.
            settle: If the range is full, whether to arrive against those who fill it, or wait for a turn.
            in_sight: Whether the range takes a sight line to the goal, which makes it a firing position.
            keep_pace: Whether to stay in range of an agent that walks on, and not drop back and catch up.
            queue: Whether to go there after the goals that it has, and not in their place.
        """
        slots = self._slots()
        leg = self._leg(len(slots), goal, within, partial, extra_cost, settle, in_sight, keep_pace)
        self._sim.go(slots, leg, None, checks.flag(queue, "queue"))

    def search(
        self,
        point: PointLike | Search,
        *,
        radius: float | None = None,
        target_speed: float | None = None,
        timeout: float | None = None,
        target: Agent | None = None,
    ) -> Search:
        """Fan out and look for someone who was at a point, until a `SearchEnded`.

        It may be called in every frame, and returns the same search. If only some of a group have this
        order, the rest join them.

        Args:
            point: Where the target was last known to be. Or a search to join, with no other argument.
            radius: How far from there to look, by foot. By default 20 tiles. It may be infinite.
            target_speed: How fast the likelihood spreads. By default 3 tiles a second.
            timeout: The seconds after which to give up. By default, only once nothing is left to see.
            target: The only one whose sighting ends the search. By default, that of anyone who is noticed.
        """
        slots, state = self._slots(), self._sim.state
        if isinstance(point, Search):
            if given := [each for each in (radius, target_speed, timeout, target) if each is not None]:
                raise bad_input("each option", "None with a search to join, which has its own", given[0])
            self._sim.join_search(slots, own_search(self._sim, point))
            return point
        if target is not None and not (getattr(target, "removed", False) and target.world is self.world):
            self._roster.slot_of(target, "target")
        target_id = NOBODY if target is None else target.id
        terms = checked_terms(state.frame, point, radius, target_speed, timeout, target_id)
        return self._roster.search(self._sim.search(slots, terms))

    def steer(self, *behaviours: Steering) -> None:
        """Move as a blend of behaviours from `waymind.steering` desires."""
        self._sim.steer(self._slots(), blend_of(behaviours), self._roster.slot_of)

    def drive(self, velocity: PointLike) -> None:
        """Move at a velocity, cut to the top speed, as a player does.

        The body is not steered round others, but walls and bodies still stop it.
        """
        slots = self._slots()
        velocities = checks.one_or_each(checks.points(velocity, "velocity"), len(slots), "velocity")
        self._sim.give(slots, Order(DRIVE), velocities / self._sim.state.frame.cell_size)

    def stop(self) -> None:
        """Drop the order and brake."""
        self._sim.give(self._slots(), Order(REST))

    def hold(self) -> None:
        """Drop the order, and stand its ground: it is never pushed, or asked to make way."""
        self._sim.give(self._slots(), Order(REST, holds=True))

    def teleport(self, point: PointLike) -> None:
        """Put the body somewhere else at once. It keeps its order, and a crossing is aborted.

        If it does not fit there, the next step moves it to the nearest place where it does.
        """
        slots = self._slots()
        self._sim.teleport(slots, self._located(point, "point", len(slots)))

    def face(self, angle: ArrayLike) -> None:
        """Turn to an angle at the body's turn rate, and hold it until the next order. This is not one."""
        slots = self._slots()
        controls.aim_facings(
            self._sim.state.tables.bodies, slots, checks.number_or_each(angle, len(slots), "angle")
        )

    def _slots(self) -> Longs:
        raise NotImplementedError

    def _leg(
        self,
        count: int,
        goal: Any,
        within: Any,
        partial: Any,
        extra_cost: Any,
        settle: Any,
        in_sight: Any,
        keep_pace: Any,
    ) -> Leg:
        order = Order(
            GO,
            checks.non_negative(within, "within") / self._sim.state.frame.cell_size,
            checks.flag(partial, "partial"),
            checks.flag(settle, "settle"),
            checks.flag(in_sight, "in_sight"),
            checks.flag(keep_pace, "keep_pace"),
            is_leg=True,
        )
        return checked_leg(self._roster, goal, order, extra_cost, count)

    def _located(self, points: Any, name: str, count: int) -> Points:
        frame = self._sim.state.frame
        if checks.is_one_point(points):
            return np.array([frame.locate(points, name)])
        return checks.one_or_each(frame.locate_many(points, name), count, name)

    def _take_cover(self, threats: Any, within: float | None, score: Score | None) -> list[Cover | None]:
        try:
            threats = list(threats)
        except TypeError:
            threats = [threats]
        if checks.is_one_point(threats) and not hasattr(threats[0], "id"):
            threats = [threats]
        slots, eyes = self._slots(), np.array([self._threat(threat) for threat in threats]).reshape(-1, 3)
        return self._sim.take_cover(
            slots, eyes, walk_in_cells(within, self._sim.state.frame), checked_score(score)
        )

    def _threat(self, threat: Any) -> tuple[float, float, float]:
        """Its x, y and eye height. An agent counts as standing, since one that crouches may rise."""
        state = self._sim.state
        if not hasattr(threat, "id"):
            return *state.frame.locate(threat, "each threat"), STANDING_HEIGHT
        body = state.tables.bodies[self._roster.slot_of(threat, "each threat")]
        return body["x"], body["y"], body["elevation"] + body["height"]
