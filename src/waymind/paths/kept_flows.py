"""Flow fields that are kept fresh as the level changes: one for each field and kind of body that follows it.

While one is flooded, the last serves all whose way down it is open. Before the first, the game's own does.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import Flags, Floats, Points
from waymind.core.stateful import Saved, Stateful
from waymind.level.grid import BEFORE_ANY_EDIT, Grid
from waymind.level.stacks import FREE
from waymind.paths.flow_field import FlowField, flood_of, recipe_of
from waymind.paths.graph.profile import lattice_radius
from waymind.paths.graph.snap import snapped
from waymind.paths.planner import UNLIMITED, Lattice, Planner, Profile
from waymind.paths.reachability import reach_any
from waymind.paths.records import PathPoints, Requests, Results
from waymind.paths.search.backtrace import Field
from waymind.paths.search.flood import IS_BROKEN, LEADS_ON, NO_WAY, Flood
from waymind.paths.search.job import Rules

__all__ = ["MOST_HASTE", "Flood", "FlowKey", "KeptFlow", "KeptFlows", "key_of", "path_down"]

MOST_HASTE = 30
_SOON_SECONDS = 2.0
_MOST_SEEDS = 2_000_000  # round the goals of a flow field that are in walls


class FlowKey(NamedTuple):
    field: FlowField
    profile: Profile  # as a rule, with the greatest radius of its kind
    within: float  # how near to come to those of the field's goals that are in a wall


def key_of(field: FlowField, profile: Profile, within: float) -> FlowKey:
    return FlowKey(field, profile._replace(radius=lattice_radius(profile.radius)), within)


class KeptFlow(Stateful):
    last: Saved[Flood | None]  # finished
    next: Saved[Flood | None]
    due_since: Saved[float]  # when it was found to be out of date, or infinity
    haste: Saved[int]  # how often the budget for the next is doubled
    last_haste: Saved[int]
    failed_at: Saved[float]  # when the game's own field last had no way for someone, or minus infinity

    def __init__(self) -> None:
        self.last = self.next = None
        self.due_since, self.haste, self.last_haste = math.inf, 0, 0
        self.failed_at = -math.inf


class Leads(NamedTuple):
    """What a field can do for some requests."""

    field: Field
    is_answered: Flags  # for as many as were looked at. The others have to wait for the next flood
    work: int


class KeptFlows(Stateful):
    """Those of one planner."""

    planner: Saved[Planner]
    by_key: Saved[dict[FlowKey, KeptFlow]]
    failed_at: Saved[float]  # the latest, of those that have been dropped

    def __init__(self, planner: Planner) -> None:
        self.planner, self.by_key, self.failed_at = planner, {}, -math.inf

    def ask(self, key: FlowKey, now: float) -> None:
        """Have a field made if it is missing or out of date."""
        kept = self.by_key.setdefault(key, KeptFlow())
        if not (kept.last and self._is_fresh(kept.last, key)):
            if self.planner.is_small:
                flood = _begun(self.planner, key, now)
                _advance(self.planner, key, flood, UNLIMITED)
                kept.last = flood
            else:
                kept.due_since = min(kept.due_since, now)

    def keep_only(self, is_used: Callable[[FlowKey], bool]) -> None:
        for key in [key for key in self.by_key if not is_used(key)]:
            self.failed_at = max(self.failed_at, self.by_key.pop(key).failed_at)

    def note_edits(self) -> list[FlowKey]:
        """Returns those that are out of date, and not yet due.

        It is called after every edit, so that none is fresh or not by how far back the level's journal goes.
        """
        outdated = []
        for key, kept in self.by_key.items():
            if kept.next:
                self._is_fresh(kept.next, key)
            if kept.last and not self._is_fresh(kept.last, key) and kept.due_since == math.inf:
                outdated.append(key)
        return outdated

    def most_due(self) -> tuple[float, FlowKey] | None:
        """The one that has waited longest to be flooded, and since when."""
        due = [(kept.due_since, key) for key, kept in self.by_key.items() if kept.due_since < math.inf]
        return min(due, key=lambda each: each[0], default=None)

    def flood(
        self, key: FlowKey, now: float, on_finish: Callable[[], None], least_share: float, budget: int
    ) -> tuple[int, bool]:
        """Go on with one that is due, as `Planner.build` does with a lattice."""
        planner, kept = self.planner, self.by_key[key]
        flood, kept.next = kept.next or _begun(planner, key, now), None  # in case of an interrupt
        budget = min(max(budget, math.ceil(least_share * planner.grid.states.size)) << kept.haste, UNLIMITED)
        spent = _advance(planner, key, flood, budget) >> kept.haste
        if flood.is_finished:
            on_finish()
            vars(kept).update(last=flood, due_since=math.inf, haste=0, last_haste=kept.haste)
        else:
            kept.next = flood
        return spent, flood.is_finished

    def leads(
        self, key: FlowKey, profile: Profile, requests: Requests, asked_at: Floats, now: float, budget: int
    ) -> Leads:
        """Try the last field for a body of its kind. It must have been asked for."""
        planner, kept = self.planner, self.by_key[key]
        flood = kept.last or flood_of(key.field)
        lattice = _lattice_of(planner, key, profile)
        is_fresh = self._is_fresh(flood, key)
        budget = budget if is_fresh else max(budget // 4, 1)  # trying a way is quicker than smoothing it
        mends = not is_fresh and flood is kept.last
        field, outcomes, work = flood.walk(lattice, _rules_of(key), requests, budget, mends=mends)
        if not kept.last and recipe_of(key.field).grid is not planner.grid:
            outcomes[:] = IS_BROKEN  # the game's field would tell an explorer what it has not seen
        is_answered = outcomes == LEADS_ON
        if len(lost := np.flatnonzero(outcomes == NO_WAY)):
            is_answered[lost] = is_fresh or ~_reach_a_goal(planner, key, profile, requests[lost])
        if not (kept.last or is_answered.all()):
            kept.failed_at = now
            if now < self.failed_at + _SOON_SECONDS:  # the game replaces fields too soon to wait for any
                kept.haste = MOST_HASTE
        elif not is_answered.all():
            flood.version = BEFORE_ANY_EDIT  # which it is already, unless a file has made it up
            # If edits have spoiled a whole flood for someone, the next is quicker, lest they starve it.
            if asked_at[: len(outcomes)][~is_answered].min() <= flood.began_at:
                kept.haste = min(kept.last_haste + 1, MOST_HASTE)
        return Leads(field, is_answered, work)

    def follow(
        self, key: FlowKey, profile: Profile, field: Field, requests: Requests, budget: int
    ) -> tuple[Results, PathPoints, int]:
        """Smoothed paths for requests that `leads` has just said are answered."""
        return self.planner.trace(profile, _lattice_of(self.planner, key, profile), field, requests, budget)

    def _is_fresh(self, flood: Flood, key: FlowKey) -> bool:
        grid = self.planner.grid
        if flood.version not in (grid.version, BEFORE_ANY_EDIT):
            is_edited = grid.changes_since(flood.version, key.profile.keys)
            flood.version = BEFORE_ANY_EDIT if is_edited else grid.version
        return flood.version == grid.version


def path_down(planner: Planner, key: FlowKey, request: Requests) -> PathPoints:
    """The points of one path down a field, which is made at once for just that profile, and not kept."""
    *_, extra_cost, closed, diagonal_cost = recipe_of(key.field)
    goals = _goals_of(key, planner.grid)
    flow = planner.flow(key.profile, goals, extra_cost=extra_cost, closed=closed, diagonal_cost=diagonal_cost)
    return planner.follow(flow, request, UNLIMITED)[1]


def _lattice_of(planner: Planner, key: FlowKey, profile: Profile) -> Lattice:
    recipe = recipe_of(key.field)
    return planner.lattice_cache(profile).lattice(profile, recipe.extra_cost, recipe.closed)


def _rules_of(key: FlowKey) -> Rules:
    return Rules(diagonal_cost=recipe_of(key.field).diagonal_cost)


def _begun(planner: Planner, key: FlowKey, now: float) -> Flood:
    grid = planner.grid
    return Flood(_lattice_of(planner, key, key.profile), _goals_of(key, grid), grid.version, now)


def _advance(planner: Planner, key: FlowKey, flood: Flood, budget: int) -> int:
    return flood.advance(planner.flooder(), _lattice_of(planner, key, key.profile), _rules_of(key), budget)


def _reach_a_goal(planner: Planner, key: FlowKey, profile: Profile, requests: Requests) -> Flags:
    reachability, answers = (
        planner.reachability(profile, recipe_of(key.field).closed),
        np.zeros(len(requests), np.bool_),
    )
    goals, _ = snapped(reachability.lattice, _goals_of(key, planner.grid), are_starts=False)
    reach_any(reachability, requests, goals, answers)
    return answers


def _goals_of(key: FlowKey, grid: Grid) -> Points:
    goals = recipe_of(key.field).goals
    return _with_ground_round_solid(goals, grid, key.within) if key.within else goals


def _with_ground_round_solid(goals: Points, grid: Grid, within: float) -> Points:
    """The goals, and the middles of the cells from which one in a wall may be in range."""
    cells, states = goals.astype(np.intp), grid.states
    solid = cells[states[cells[:, 1], cells[:, 0]] != FREE]
    reach = int(min(within + 1, max(math.sqrt(_MOST_SEEDS / max(len(solid), 1)) / 2, 1), max(states.shape)))
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    offsets = offsets[np.hypot(*offsets.T) <= max(within, 1)]
    around = solid[:, None] + offsets
    if grid.area_count:
        columns, rows = np.clip(around, 0, np.array(states.shape[::-1]) - 1).T
        around = around[(grid.area_ids[rows, columns] == grid.area_ids[solid[:, 1], solid[:, 0]]).T]
    return np.concatenate([goals, around.reshape(-1, 2) + 0.5])
