"""The orders that an agent and a group both take."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import Ints, Longs, Points
from waymind.core.errors import bad_input
from waymind.core.vec2 import PointLike
from waymind.level.body import DEFAULT_BODY
from waymind.paths import FlowField
from waymind.paths.finder import checked_overlays
from waymind.paths.flow_field import recipe_of
from waymind.steering.behaviours import Steering, blend_of
from waymind.tactics.cover import Cover, Score, checked_score, walk_in_cells
from waymind.world.behaviours.rows import draft_of
from waymind.world.handles.cover_claims import threats_of
from waymind.world.navigation.orders import Order, give_orders, place
from waymind.world.store.plan_options import Way
from waymind.world.store.state import State
from waymind.world.store.tables import DRIVE, GO, REST, STEER

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent
    from waymind.world.world import World

_NOWHERE = np.zeros((1, 2))


class Commanded:
    """Each order replaces the last. One given in mid-crossing takes hold on the other side."""

    __slots__ = ("_state", "_world")
    _world: World
    _state: State

    @property
    def world(self) -> World:
        """The world that it belongs to."""
        return self._world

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
        state, slots = self._state, self._slots()
        order = Order(
            GO, checks.non_negative(within, "within") / state.frame.cell_size, checks.flag(partial, "partial")
        )
        points, field = _NOWHERE, None
        if isinstance(goal, FlowField):
            if recipe_of(goal).grid is not state.grid:
                raise bad_input("goal", "a field that was made on this world's level", goal)
            if extra_cost is not None:
                raise bad_input("extra_cost", "None with a flow field, which has its own", extra_cost)
            order, field = order._replace(flows=True), goal
        elif isinstance(goal, Commanded):
            order = order._replace(target=state.slot_of_agent(goal, "goal"))
        else:
            points = self._located(goal, "goal", len(slots))
        ways = None
        if field is not None or extra_cost is not None:
            options = Way(DEFAULT_BODY, *checked_overlays(state.frame, extra_cost, None), field)
            ways = state.ways.with_options(
                state.tables.routes["own_way"][slots], options, state.tables.orders["way"]
            )
        self._give(slots, order, points, ways)
        state.has_requests = True

    def steer(self, *behaviours: Steering) -> None:
        """Move as a blend of behaviours from `waymind.steering` desires."""
        slots = self._slots()
        draft = draft_of(self._state, slots, blend_of(behaviours))
        self._give(slots, Order(STEER if draft.rows.size else REST))
        if draft.rows.size:
            self._world._behaviours.store(self._state, slots, draft)

    def drive(self, velocity: PointLike) -> None:
        """Move at a velocity, cut to the top speed, as a player does.

        The body is not steered round others, but walls and bodies still stop it.
        """
        slots = self._slots()
        velocities = checks.one_or_each(checks.points(velocity, "velocity"), len(slots), "velocity")
        self._give(slots, Order(DRIVE), velocities / self._state.frame.cell_size)

    def stop(self) -> None:
        """Drop the order and brake."""
        self._give(self._slots(), Order(REST))

    def teleport(self, point: PointLike) -> None:
        """Put the body somewhere else at once. It keeps its order, and a crossing is aborted.

        If it does not fit there, the next step moves it to the nearest place where it does.
        """
        state, slots = self._state, self._slots()
        points = self._located(point, "point", len(slots))
        crossings = self._world._crossings
        for slot in slots[state.tables.bodies["crossing"][slots]].tolist() if crossings.runs else ():
            crossings.abort(state, slot)
        place(state.tables, slots, points, state.time)
        state.has_misplaced = state.has_requests = True

    def face(self, angle: ArrayLike) -> None:
        """Turn to an angle at the body's turn rate, and hold it until the next order. This is not one."""
        slots = self._slots()
        angles = checks.number_or_each(angle, len(slots), "angle")
        self._state.tables.bodies["look"][slots] = angles

    def _slots(self) -> Longs:
        raise NotImplementedError

    def _take_cover(self, threats: Any, within: float | None, score: Score | None) -> list[Cover | None]:
        state, slots, claims = self._state, self._slots(), self._world._claims
        eyes, limit = threats_of(state, threats), walk_in_cells(within, state.frame)
        covers = claims.choose(state, slots, eyes, limit, checked_score(score))
        for slot, cover in zip(slots.tolist(), covers, strict=True):
            if cover:
                claims.send(state.handles[slot], slot, cover)
        return covers

    def _located(self, points: Any, name: str, count: int) -> Points:
        if checks.is_one_point(points):
            return np.array([self._state.frame.locate(points, name)])
        return checks.one_or_each(self._state.frame.locate_many(points, name), count, name)

    def _give(self, slots: Longs, order: Order, points: Points = _NOWHERE, ways: Ints | None = None) -> None:
        tables = self._state.tables
        if self._world._claims.by_slot:
            self._world._claims.release(self._state, slots.tolist())
        ways = tables.routes["own_way"][slots] if ways is None else ways
        give_orders(tables, slots, order, points, ways, self._state.time)
