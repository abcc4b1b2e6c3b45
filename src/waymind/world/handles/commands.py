"""The orders that an agent and a group both take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import bad_input
from waymind.core.vec2 import PointLike
from waymind.level.body import DEFAULT_BODY, STANDING_HEIGHT
from waymind.motion import controls
from waymind.paths import FlowField
from waymind.paths.finder import checked_overlays
from waymind.paths.flow_field import recipe_of
from waymind.steering.behaviours import Steering, blend_of
from waymind.tactics.cover import Cover, Score, checked_score, walk_in_cells
from waymind.world.simulation import Simulation
from waymind.world.store.lives import DRIVE, GO, REST
from waymind.world.store.orders import NO_POINTS, Order
from waymind.world.store.plan_options import PlanOptions

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent
    from waymind.world.handles.roster import Roster
    from waymind.world.world import World


class Commanded:
    """Each order replaces the last. One given in mid-crossing takes hold on the other side."""

    __slots__ = ("_roster", "_sim")
    _roster: Roster
    _sim: Simulation

    @property
    def world(self) -> World:
        """The world that it belongs to."""
        return self._roster.world

    def go_to(
        self,
        goal: PointLike | Agent | FlowField,
        within: float = 0,
        partial: bool = False,
        *,
        extra_cost: ArrayLike | None = None,
    ) -> None:
        """Plan a route and walk it, crossing obstacles and going round other agents.

        It may be called in every frame: the same goal, or one that has moved a little, changes nothing
        that need not change.

        Args:
            goal: A point; an agent, which is tracked whether seen or not; or a flow field, which is
                kept fresh as the level changes. A group also takes an (n, 2) array.
            within: How near to the goal counts as arrived. The goal may then lie in a wall.
            partial: If there is no way there, whether to go to the nearest place that has one.
            extra_cost: A non-negative `[y, x]` grid to add to the cells' costs, such as `exposure`.
        """
        state, slots = self._sim.state, self._slots()
        order = Order(
            GO, checks.non_negative(within, "within") / state.frame.cell_size, checks.flag(partial, "partial")
        )
        points, options = NO_POINTS, None
        if isinstance(goal, FlowField):
            if recipe_of(goal).grid is not state.grid:
                raise bad_input("goal", "a field that was made on this world's level", goal)
            if extra_cost is not None:
                raise bad_input("extra_cost", "None with a flow field, which has its own", extra_cost)
            order, options = order._replace(follows_field=True), PlanOptions(DEFAULT_BODY, flow_field=goal)
        elif isinstance(goal, Commanded):
            order = order._replace(target=self._roster.slot_of(goal, "goal"))
        else:
            points = self._located(goal, "goal", len(slots))
        if extra_cost is not None:
            options = PlanOptions(DEFAULT_BODY, *checked_overlays(state.frame, extra_cost, None))
        self._sim.give(slots, order, points, options)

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
