"""Who has claimed which place of cover, so that no two agents pick the same.

Sends each claimant there by an order, and makes it crouch once it has arrived.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from waymind.core.arrays import Flags, FloatGrid
from waymind.core.planar import Pair
from waymind.core.stateful import Saved, Stateful
from waymind.motion import controls
from waymind.tactics.cover import Cover, Score, ranked
from waymind.tactics.hideouts import Hideouts, find_hideouts
from waymind.world.navigation.orders import give_order
from waymind.world.status import ARRIVED
from waymind.world.store.lives import GO, REST
from waymind.world.store.orders import Order
from waymind.world.store.state import State


@dataclass
class Claim:
    cover: Cover
    has_crouched: bool = False  # whether it was the claim that made the agent crouch


class CoverClaims(Stateful):
    by_slot: Saved[dict[int, Claim]]

    def __init__(self) -> None:
        self.by_slot = {}

    def on_remove(self, state: State, slot: int) -> None:
        self.by_slot.pop(slot, None)

    def take_cover(
        self, state: State, ids: list[int], threats: FloatGrid, limit: float, score: Score | None
    ) -> list[Cover | None]:
        """Send each agent that can have one to a place of its own, and list the places.

        Agents go by id, since `score` is the game's and may remove some. If it raises, nothing is claimed.
        """
        claimed = {slot: claim.cover for slot, claim in self.by_slot.items()}
        chosen: list[Cover | None] = []
        for agent_id in ids:
            slot = state.slot_of.get(agent_id)
            chosen.append(None if slot is None else _best_cover(state, slot, threats, limit, score, claimed))
            if slot is not None and (cover := chosen[-1]):
                claimed[slot] = cover
        chosen = [
            cover if agent_id in state.slot_of else None for agent_id, cover in zip(ids, chosen, strict=True)
        ]
        for agent_id, cover in zip(ids, chosen, strict=True):
            if cover:
                self._claim(state, state.slot_of[agent_id], cover, threats)
        return chosen

    def release(self, state: State, slots: Iterable[int]) -> None:
        for slot in slots:
            if slot in self.by_slot and self.by_slot[slot].has_crouched:
                controls.set_crouching(state.tables.bodies, slot, False)
            self.by_slot.pop(slot, None)

    def crouch_on_arrival(self, state: State) -> None:
        """Call it before statuses are reported, which is how it knows who has just arrived."""
        lives = state.tables.lives
        for slot in np.flatnonzero((lives["status"] == ARRIVED) & (lives["reported"] != ARRIVED)).tolist():
            if slot in self.by_slot:
                self._take_stance(state, slot)

    def _claim(self, state: State, slot: int, cover: Cover, threats: FloatGrid) -> None:
        """To claim the same place again, as in every frame, upsets nothing."""
        if slot in self.by_slot and self.by_slot[slot].cover.position != cover.position:
            self.release(state, [slot])
        old, point = self.by_slot.get(slot), state.frame.to_cells(cover.position, "position")
        give_order(
            state,
            np.array([slot], np.int64),
            Order(GO, facing=_bearing(point, cover, threats)),
            np.array([point]),
        )
        self.by_slot[slot] = Claim(cover, bool(old and old.has_crouched))
        is_there = state.tables.lives[slot]["status"] == ARRIVED and not state.tables.bodies[slot]["crossing"]
        if is_there and not (old and old.cover.must_crouch):
            self._take_stance(state, slot)

    def _take_stance(self, state: State, slot: int) -> None:
        claim, bodies = self.by_slot[slot], state.tables.bodies
        if claim.cover.must_crouch and not (bodies[slot]["crouching"] or bodies[slot]["ducking"]):
            claim.has_crouched = True
            controls.set_crouching(bodies, slot, True)


def _bearing(point: Pair, cover: Cover, threats: FloatGrid) -> float:
    """The angle from a place to the threat that it can fire at, or else to the nearest."""
    offsets = threats[:, :2] - point
    x, y = offsets[np.hypot(*offsets.T).argmin() if cover.threat is None else cover.threat]
    return math.degrees(math.atan2(y, x))


def _best_cover(
    state: State, slot: int, threats: FloatGrid, limit: float, score: Score | None, claimed: dict[int, Cover]
) -> Cover | None:
    body = state.tables.bodies[slot]
    start = float(body["x"]), float(body["y"])
    hideouts = find_hideouts(state.plan_options.planner, state.body_specs[slot], start, threats, limit)
    return next(ranked(hideouts[_are_vacant(state, slot, hideouts, claimed)], state.frame, score), None)


def _are_vacant(state: State, slot: int, hideouts: Hideouts, claimed: dict[int, Cover]) -> Flags:
    """Which places leave room for the other claims, and for the bodies that are staying where they are."""
    bodies, lives = state.tables.bodies, state.tables.lives
    holds = bodies["alive"] & bodies["solid"] & ((lives["order"] == REST) | (lives["status"] == ARRIVED))
    x, y = bodies["x"].copy(), bodies["y"].copy()
    for other, cover in claimed.items():
        holds[other], (x[other], y[other]) = True, state.frame.to_cells(cover.position, "position")
    holds[slot] = False
    gaps = bodies["radius"] + bodies["radius"][slot]
    for axis, name in (x, "x"), (y, "y"):
        low, high = hideouts[name].min(initial=np.inf), hideouts[name].max(initial=0)
        holds &= (axis > low - gaps) & (axis < high + gaps)
    distances = np.hypot(hideouts["x"][:, None] - x[holds], hideouts["y"][:, None] - y[holds])
    return np.asarray((distances >= gaps[holds] - 1e-9).all(axis=1))
