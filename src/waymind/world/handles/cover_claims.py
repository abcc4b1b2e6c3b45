"""Who has claimed which place of cover, so that no two agents pick the same."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core.arrays import Flags, FloatGrid, Longs, Table
from waymind.core.checks import is_one_point
from waymind.level.body import STANDING_HEIGHT
from waymind.tactics.cover import Cover, Score, ranked
from waymind.tactics.hideouts import find_hideouts
from waymind.world.handles.events import Arrived, Event
from waymind.world.store.state import State
from waymind.world.store.tables import ARRIVED, REST, AgentStatus

if TYPE_CHECKING:
    from waymind.world.handles.agent import Agent


@dataclass
class Claim:
    cover: Cover
    crouched: bool = False  # whether it was the claim that made the agent crouch

    def take_stance(self, agent: Agent) -> None:
        if self.cover.must_crouch and not agent.crouching:
            self.crouched = agent.crouching = True


class Claims:
    def __init__(self) -> None:
        self.by_slot: dict[int, Claim] = {}

    def choose(
        self, state: State, slots: Longs, threats: FloatGrid, limit: float, score: Score | None
    ) -> list[Cover | None]:
        """A different place for each slot that can have one. Nothing is claimed yet."""
        bodies, claimed = state.tables.bodies, {slot: claim.cover for slot, claim in self.by_slot.items()}
        chosen: list[Cover | None] = []
        for slot in slots.tolist():
            start = float(bodies["x"][slot]), float(bodies["y"][slot])
            hideouts = find_hideouts(state.ways.planner, state.handles[slot].body, start, threats, limit)
            cover = next(
                ranked(hideouts[_are_vacant(state, slot, hideouts, claimed)], state.frame, score), None
            )
            chosen.append(cover)
            if cover:
                claimed[slot] = cover
        return chosen

    def send(self, agent: Agent, slot: int, cover: Cover) -> None:
        """Claim a place and go there. To claim the same place again, as in every frame, upsets nothing."""
        old = self.by_slot.get(slot)
        stays = old is not None and old.cover.position == cover.position
        if stays:
            del self.by_slot[slot]  # out of reach of the order, which would release it
        agent.go_to(cover.position)
        claim = self.by_slot[slot] = Claim(cover, bool(old and stays and old.crouched))
        if agent.status is AgentStatus.ARRIVED and not (old and stays and old.cover.must_crouch):
            claim.take_stance(agent)

    def release(self, state: State, slots: Iterable[int]) -> None:
        for slot in slots:
            claim = self.by_slot.pop(slot, None)
            if claim and claim.crouched:
                state.tables.bodies["crouching"][slot] = False

    def settle(self, state: State, events: list[Event]) -> None:
        """Make those crouch who have just arrived behind low cover."""
        for event in events:
            claim = self.by_slot.get(state.slot_of[event.agent.id])
            if claim and isinstance(event, Arrived):
                claim.take_stance(event.agent)


def _are_vacant(state: State, slot: int, hideouts: Table, claimed: dict[int, Cover]) -> Flags:
    """Which places leave room for the other claims, and for the bodies that are staying where they are."""
    bodies, orders = state.tables.bodies, state.tables.orders
    holds = bodies["alive"] & bodies["solid"] & ((orders["kind"] == REST) | (orders["status"] == ARRIVED))
    x, y = bodies["x"].copy(), bodies["y"].copy()
    for other, cover in claimed.items():
        holds[other], (x[other], y[other]) = True, state.frame.to_cells(cover.position, "position")
    holds[slot] = False
    gaps = bodies["radius"] + bodies["radius"][slot]
    for axis, name in (x, "x"), (y, "y"):
        holds &= (axis > hideouts[name].min(initial=np.inf) - gaps) & (
            axis < hideouts[name].max(initial=0) + gaps
        )
    distances = np.hypot(hideouts["x"][:, None] - x[holds], hideouts["y"][:, None] - y[holds])
    return np.asarray((distances >= gaps[holds] - 1e-9).all(axis=1))


def threats_of(state: State, threats: Any) -> FloatGrid:
    """A row of x, y and height for a point, an agent, or each of a collection of either.

    An agent counts as standing, since one that crouches may rise at any time.
    """
    try:
        threats = list(threats)
    except TypeError:
        threats = [threats]
    if is_one_point(threats) and not hasattr(threats[0], "id"):
        threats = [threats]
    return np.array([_threat(state, threat) for threat in threats]).reshape(-1, 3)


def _threat(state: State, threat: Any) -> tuple[float, float, float]:
    if not hasattr(threat, "id"):
        return *state.frame.locate(threat, "each threat"), STANDING_HEIGHT
    body = state.tables.bodies[state.slot_of_agent(threat, "each threat")]
    return body["x"], body["y"], body["elevation"] + body["height"]
