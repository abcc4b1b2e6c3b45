"""All that a world is made of, and the passes of a step. It knows slots, ids and cell units, and no handle.

Nothing here checks its input. An exception may end a step between any two bytecodes, so every change is one
kernel, one assignment or one call of `atomically`, and each leaves a state that can be stepped on.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from waymind.core.arrays import BoolGrid, FloatGrid, Floats, IntGrid, LongGrid, Longs, Points
from waymind.core.atomic import see_through
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import Body
from waymind.level.level import Level
from waymind.level.obstacles import Obstacle
from waymind.motion import controls
from waymind.paths import Crossing
from waymind.sight.fov import Eye
from waymind.steering.behaviours import Behaviour
from waymind.tactics.cover import Cover, Score
from waymind.world import lifecycle
from waymind.world.behaviours.drafting import SlotOf, draft_of
from waymind.world.behaviours.system import Behaviours
from waymind.world.bodies import change_body
from waymind.world.cover_claims import CoverClaims
from waymind.world.crossing.system import Crossings
from waymind.world.crowd.yielding import YieldSystem
from waymind.world.doors.system import Doors
from waymind.world.exploration import Explorers
from waymind.world.fans import Fan, Readings
from waymind.world.fog import Fog
from waymind.world.formations.system import Formations, rest_of_march
from waymind.world.legs.system import Legs
from waymind.world.locomotion import Locomotion
from waymind.world.navigation.desired_velocity import (
    HAS_NEWS,
    IS_ASTIR,
    IS_WALKING,
    WANTS_LEG,
    WANTS_PLACE,
    WANTS_REVIEW,
    WANTS_ROOM,
    WANTS_TURN,
    set_desired_velocities,
)
from waymind.world.navigation.detour_bodies import watch_for_immovables
from waymind.world.navigation.level_edits import catch_up_with_level
from waymind.world.navigation.orders import give_order, teleport
from waymind.world.navigation.path_queue import DEFAULT_BUDGET, PathQueue
from waymind.world.navigation.previews import preview_route
from waymind.world.navigation.range_sight import watch_goals
from waymind.world.perception.contacts import ContactRow, Contacts
from waymind.world.perception.fog import TeamFog
from waymind.world.perception.hearing import Hearing
from waymind.world.perception.sensors import SensorRow, eye_of
from waymind.world.perception.system import Perception
from waymind.world.places.system import Places
from waymind.world.queries import crops, nearest, scan
from waymind.world.searches.search import SquadSearch
from waymind.world.searches.system import Searches
from waymind.world.senses import Senses
from waymind.world.spawning import fill_rows, respawns_of
from waymind.world.store.crossings import Lane
from waymind.world.store.formations import Arrangement
from waymind.world.store.legs import Leg
from waymind.world.store.lives import REST
from waymind.world.store.orders import NO_POINTS, Order, SearchTerms
from waymind.world.store.reports import Noise
from waymind.world.store.spawns import Spawn
from waymind.world.store.state import State
from waymind.world.traffic.passages import Passages
from waymind.world.traffic.rerouting import Rerouting

__all__ = ["EdgeRule", "Simulation", "SquadSearch"]

EdgeRule = Literal["stop", "bounce", "wrap"]

_LONGEST_SUBSTEP_SECONDS = 0.05


class Simulation(Stateful):
    """Handles read `state`, and set teams and bodies' fields there. For any system, they call its methods."""

    state: Saved[State]
    _level_version: Saved[int]  # that it has caught up with
    _path_queue: Saved[PathQueue]
    _behaviours: Saved[Behaviours]
    _legs: Saved[Legs]
    _formations: Saved[Formations]
    _places: Saved[Places]
    _yield_system: Saved[YieldSystem]
    _passages: Saved[Passages]
    _rerouting: Saved[Rerouting | None]
    _locomotion: Saved[Locomotion]
    _crossings: Saved[Crossings]
    _doors: Saved[Doors]
    _perception: Saved[Perception]
    _hearing: Saved[Hearing]
    _fogs: Saved[dict[int, TeamFog]]  # by team
    _explorers: Saved[Explorers]
    _claims: Saved[CoverClaims]
    _searches: Saved[Searches]

    def __init__(
        self,
        level: Level,
        seed: int,
        edges: EdgeRule,
        threads: int,
        planning_budget: int | None,
        traffic: bool,
    ) -> None:
        self.state = State(level, edges == "wrap", threads)
        self._level_version = level.version
        self._path_queue = PathQueue(planning_budget)
        self._behaviours = Behaviours(seed)
        self._legs = Legs()
        self._formations = Formations()
        self._places = Places()
        self._yield_system = YieldSystem()
        self._passages = Passages()
        self._rerouting = Rerouting(planning_budget or DEFAULT_BUDGET) if traffic else None
        self._locomotion = Locomotion(self.state.grid, edges == "bounce")
        self._crossings = Crossings()
        self._doors = Doors()
        self._perception = Perception()
        self._hearing = Hearing()
        self._fogs = {}
        self._explorers = Explorers()
        self._claims = CoverClaims()
        self._searches = Searches()

    # A step.

    def step(self, dt: float, watchers: Sequence[Callable[[], None]] = ()) -> None:
        """Let `dt` seconds pass, and call `watchers` after each substep. News is added to `state.reports`."""
        state = self.state
        if self._behaviours.feeds:
            self._behaviours.call_functions(state, dt)
        if self._level_version != state.grid.version:
            self._catch_up_with_level()
        if self._legs.watched:
            self._legs.watch_obstacles(state, self._formations.arrange)
        if state.has_kinematic:
            state.has_kinematic = controls.infer_kinematic_velocities(state.tables.bodies, dt)
        if self._hearing.noises:
            self._hearing.spread_noises(state, self._perception)
        substeps = math.ceil(dt / _LONGEST_SUBSTEP_SECONDS * (1 - 1e-9))
        for _ in range(substeps):
            self._substep(dt / substeps)
            for watch in watchers:
                watch()

    def _catch_up_with_level(self) -> None:
        self._crossings.abort_the_walled_up(self.state)
        catch_up_with_level(self.state, self._level_version)
        self._level_version = self.state.grid.version

    def _swing_doors(self) -> None:
        players = self._doors.tend(self.state)
        if self._level_version != self.state.grid.version:
            self._catch_up_with_level()
            self._locomotion.free_the_misplaced(self.state)
        for slot in players:
            self._crossings.try_to_cross(self.state, slot, self._doors.clear_for_player)

    def _is_clear_to_cross(self, state: State, slot: int, crossed: Obstacle | None, lane: Lane) -> bool:
        is_open = self._doors.clear_route(state, slot, crossed, lane)
        return is_open and not (lane.is_instant and self._passages.has_yet_to_ask(state, slot))

    def _substep(self, dt: float) -> None:
        state, version, has_planned = self.state, self._level_version, False
        if state.has_misplaced:
            self._locomotion.free_the_misplaced(state)
        # Plan.
        if state.formations:
            self._formations.keep_up(state, dt)
        if state.has_immovable:
            watch_for_immovables(state, dt)
        if state.has_requests:
            has_planned = self._path_queue.serve(state, dt, self._explorers.flows_by_slot())
        if self._explorers.by_slot:
            self._explorers.look_around(state, self._perception.sensors)
        # Steer.
        if state.has_firing_orders:
            watch_goals(state)
        needs = set_desired_velocities(state, dt)
        is_still = not needs & (IS_ASTIR | IS_WALKING | WANTS_ROOM | WANTS_TURN)
        self._locomotion.sort(state, is_still, dt)
        if self._behaviours.in_use:
            self._behaviours.steer(state, dt)
        # Make way.
        if state.grid.has_doors:
            self._swing_doors()
        if needs & WANTS_PLACE:
            self._places.deal(state, dt)
        if needs & WANTS_ROOM:
            self._yield_system.make_way(state)
        if needs & WANTS_TURN:
            self._crossings.admit(state, dt, self._is_clear_to_cross)
        if needs & IS_WALKING:
            self._passages.admit(state, dt)
        if needs & (IS_WALKING | WANTS_REVIEW) and self._rerouting:
            self._rerouting.review(state, dt, has_planned or version != self._level_version)
        # Avoid, move and cross.
        self._locomotion.advance(state, is_still and not self._crossings.active, dt)
        if self._crossings.active:
            self._crossings.advance(state, dt)
            if state.has_misplaced:
                self._locomotion.free_the_misplaced(state)
        # Report.
        if needs & (WANTS_LEG | WANTS_ROOM):
            self._legs.advance(state)
        if self._searches.running:
            self._searches.end_walks(state)
        if needs & (HAS_NEWS | WANTS_ROOM | WANTS_PLACE) or self._behaviours.in_use:
            if self._claims.by_slot:
                self._claims.crouch_on_arrival(state)
            lifecycle.report_statuses(state)
        state.time += dt
        # Sense last, so that what an agent sees is true of the positions that the game draws.
        if self._perception.in_use:
            self._perception.see(state, dt)
            for fog in self._fogs.values():
                fog.keep_up(state, self._perception.sensors)
        if self._searches.running:
            self._searches.advance(state, self._perception, dt)

    # Agents come and go.

    def add(self, spawn: Spawn) -> Longs:
        """Add all the agents or none, and return their slots. Raises if the body does not suit the level."""
        state = self.state
        options_id = state.plan_options.add_for_body(spawn.body, state.tables.routes["body_options_id"])
        slots = state.make_room(len(spawn.points), self._make_room)
        try:
            state.take_slots(slots, spawn.body)
            self._fill(slots, spawn, options_id)
        except BaseException:
            self.remove(slots.tolist())
            raise
        return slots

    def _fill(self, slots: Longs, spawn: Spawn, options_id: int) -> None:
        fill_rows(self.state, slots, spawn, options_id)
        self._perception.on_add(self.state, slots, spawn.senses)
        if spawn.explores:
            self._explorers.on_add(self.state, slots, self._perception.sensors)

    def reset(self, slots: Longs, points: Points, facings: Floats) -> None:
        """Take agents out of every system, and spawn them again with the slots and the ids that they had."""
        state, ids = self.state, set(self.state.tables.bodies["id"][slots].tolist())
        respawns = respawns_of(state, self._perception.senses, slots, points, facings)

        def change() -> None:
            for slot in slots.tolist():
                self._withdraw(slot)
            self._doors.call_off(state, ids)
            self._hearing.disown(ids)
            self._perception.make_strangers(state, slots)
            state.clear_rows(slots)
            for respawn in respawns:
                self._fill(*respawn)

        see_through(change)

    def _make_room(self, slots: int) -> None:
        self._perception.make_room(slots)
        self._legs.make_room(slots)
        if self._rerouting:
            self._rerouting.make_room(slots)

    def change_body(self, slot: int, body: Body) -> None:
        def change() -> None:
            change_body(self.state, slot, body)
            if slot in self._crossings.active:  # it may have outgrown its lane
                self._crossings.abort_the_walled_up(self.state)

        see_through(change)

    def remove(self, slots: list[int]) -> None:
        see_through(lambda: self._clear(slots))

    def _clear(self, slots: list[int]) -> None:
        for slot in slots:
            self._withdraw(slot)
            self.state.free_slot(slot)

    def _withdraw(self, slot: int) -> None:
        for system in self._crossings, self._explorers, self._claims, self._legs, self._perception:
            system.on_remove(self.state, slot)
        if self._rerouting:
            self._rerouting.on_remove(self.state, slot)

    # Orders.

    def give(self, slots: Longs, order: Order, points: Points = NO_POINTS) -> None:
        """Replace the last order with one to rest or to drive."""
        self._leave_cover(slots)
        give_order(self.state, slots, order, points)

    def go(self, slots: Longs, leg: Leg, arrangement: Arrangement | None, queue: bool) -> None:
        """Replace the last order with one to go somewhere, or add that to the queue."""
        state, legs = self.state, self._legs
        self._leave_cover(slots)
        if arrangement and len(slots):
            if legs.repeat_formation(state, slots, leg, arrangement, queue):
                return
            leg = self._formations.arrange(
                state, slots, legs.starts_of(state, slots, queue), leg, arrangement
            )
        if queue:
            legs.append(state, slots, leg)
        else:
            see_through(lambda: legs.start(state, slots, np.arange(len(slots)), leg))
        if leg.formation:
            self._formations.tend(state, leg.formation)

    def goals_of(self, slot: int) -> list[Any]:
        return self._legs.goals_of(self.state, slot)

    def preview_route(self, slot: int, x: float, y: float) -> Points:
        return preview_route(self.state, slot, x, y)

    def rest_of_march(self, slot: int) -> Points:
        return rest_of_march(self.state, slot)

    def steer(self, slots: Longs, blend: Sequence[Behaviour], slot_of: SlotOf) -> None:
        """Raises if a behaviour does not suit this world. `slot_of` checks the agents that they name."""
        draft = draft_of(self.state.frame, slots, blend, slot_of)
        if not draft.rows.size:
            self.give(slots, Order(REST))
            return
        self._leave_cover(slots)
        order = self._behaviours.store(self.state, draft)
        give_order(
            self.state, slots, order, is_same_blend=self._behaviours.carry_over(self.state, slots, order)
        )

    def search(self, slots: Longs, terms: SearchTerms) -> SquadSearch:
        self._leave_cover(slots)
        return self._searches.order(self.state, slots, terms)

    def join_search(self, slots: Longs, search: SquadSearch) -> None:
        """One that has ended takes in nobody."""
        if not search.has_ended:
            self._leave_cover(slots)
            search.enlist(self.state, slots)

    def searches_of(self, slots: Longs) -> list[SquadSearch]:
        return self._searches.running_for(self.state, slots)

    def _leave_cover(self, slots: Longs) -> None:
        if self._claims.by_slot:
            self._claims.release(self.state, slots.tolist())

    def take_cover(
        self, slots: Longs, threats: FloatGrid, limit: float, score: Score | None
    ) -> list[Cover | None]:
        ids = self.state.tables.bodies["id"][slots].tolist()
        return self._claims.take_cover(self.state, ids, threats, limit, score)

    def cover_of(self, slot: int) -> Cover | None:
        return self._claims.by_slot[slot].cover if slot in self._claims.by_slot else None

    def teleport(self, slots: Longs, points: Points) -> None:
        for slot in (
            slots[self.state.tables.bodies["crossing"][slots]].tolist() if self._crossings.active else ()
        ):
            self._crossings.abort(self.state, slot)
        teleport(self.state, slots, points)

    # Crossings.

    def try_to_cross(self, slot: int) -> bool:
        state, doors = self.state, self._doors
        return doors.open_ahead(state, slot) or self._crossings.try_to_cross(
            state, slot, doors.clear_for_player
        )

    def may_name(self, agent_id: int) -> bool:
        """Whether a later report may be of an agent that has been removed."""
        return self._doors.may_name(agent_id)

    def end_phase(self, slot: int) -> None:
        self._crossings.end_phase(self.state, slot)

    def describe_crossing(self, slot: int) -> Crossing | None:
        return self._crossings.describe(self.state, slot)

    def phase_of(self, slot: int) -> str | None:
        return self._crossings.active[slot].phase.name if slot in self._crossings.active else None

    # Senses.

    def senses_of(self, slot: int) -> Senses | None:
        return self._perception.senses.get(slot)

    def sensor_of(self, slot: int) -> SensorRow:
        return self._perception.sensors[slot]

    def set_senses(self, slots: Longs, senses: Senses | None) -> None:
        self._perception.equip(self.state, slots, senses)

    def visibility_of(self, slots: Longs) -> Floats:
        return self._perception.sensors["visibility"][slots]

    def set_visibility(self, slots: int | Longs, visibility: float | Floats) -> None:
        self._perception.set_visibility(slots, visibility)

    def sees(self, slots: Longs, ids: LongGrid) -> BoolGrid:
        return self._perception.sees(self.state, slots, ids)

    def scan(self, slots: Longs, fan: Fan) -> Readings:
        return scan.scan(self.state, self._perception, slots, fan)

    def nearest(self, slots: Longs, count: int, team: int) -> tuple[FloatGrid, LongGrid]:
        return nearest.nearest(self.state, self._perception, slots, count, team)

    def cells_round(self, slots: Longs, reach: int, rotates: bool) -> IntGrid:
        return crops.cells_round(self.state, slots, reach, rotates)

    def eye_of(self, slot: int) -> Eye:
        return eye_of(self.state.tables.bodies[slot], self._perception.sensors[slot])

    def contacts_of(self, slot: int) -> Contacts:
        return self._perception.contacts_of(slot)

    def contact(self, slot: int, target_id: int) -> ContactRow | None:
        return self._perception.contact(slot, target_id)

    def memory_of(self, slot: int, target_id: int) -> ContactRow | None:
        return self._perception.memory_of(self.state, slot, target_id)

    def memories_of(self, slot: int) -> Contacts:
        return self._perception.memories_of(self.state, slot)

    def forget(self, slot: int, target_id: int | None) -> None:
        self._perception.forget(slot, target_id)

    def share_memories(self, slot: int, listeners: Longs) -> None:
        self._perception.share_memories(self.state, slot, listeners)

    def make_noise(self, noise: Noise) -> None:
        self._hearing.noises.append(noise)

    def reveal_fog(self, team: int, with_walls: bool) -> Fog:
        """A team's fog. Its record starts at the first call."""
        if team not in self._fogs:
            self._fogs[team] = TeamFog(self.state, team)
        return self._fogs[team].reveal(self.state, self._perception.sensors, with_walls)

    def explored_by(self, slot: int) -> BoolGrid:
        """A new grid of the cells that an agent knows."""
        explorer = self._explorers.by_slot.get(slot)
        return np.ones(self.state.frame.shape, np.bool_) if explorer is None else explorer.explored.copy()
