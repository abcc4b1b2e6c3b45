"""The world: it holds the agents and orders the passes of a step."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import LimitError, RemovedError, WaymindError, bad_input
from waymind.core.limits import MAX_STEP
from waymind.core.threads import thread_count
from waymind.core.vec2 import PointLike
from waymind.level.body import Body, body_or_default
from waymind.level.level import Level
from waymind.motion.spatial_hash import sort_into_bins
from waymind.world.behaviours.rows import Behaviours
from waymind.world.crossing.phases import Crossings
from waymind.world.crowd.yielding import Courtesy
from waymind.world.exploration import Explorer, look_around
from waymind.world.handles.agent import Agent, Brain
from waymind.world.handles.cover_claims import Claims
from waymind.world.handles.events import Event
from waymind.world.handles.group import Group
from waymind.world.locomotion import Motion, free_the_misplaced, infer_kinematic_velocities
from waymind.world.navigation.desired_velocity import HAS_NEWS, WANTS_ROOM, WANTS_TURN, set_wishes
from waymind.world.navigation.detour_bodies import watch_for_immovables
from waymind.world.navigation.level_edits import catch_up
from waymind.world.navigation.path_queue import Planning
from waymind.world.perception.fog import Fog, Survey
from waymind.world.perception.hearing import Noise, sound
from waymind.world.perception.senses import Senses, checked_senses
from waymind.world.perception.system import Perception
from waymind.world.spawning import add_bodies
from waymind.world.status_events import report_statuses
from waymind.world.store.state import State

Edges = Literal["stop", "bounce", "wrap"]

_LONGEST_SUBSTEP = 0.05
_SHORTEST_STEP = 1e-9


class World:
    """Agents on a level. The same seed and the same calls give the same bits, with any number of threads.

    Args:
        level: What they walk on. It may be edited between steps.
        seed: Decides all that is random.
        edges: What a body does at the level's edge: `"stop"`, `"bounce"` or `"wrap"` round to the
            other side. This affects motion alone: routes and sight end at the edge.
        threads: How many a step may use. By default, one for each core.
        planning_budget: The work that planning may do in a step, in units of about one cell searched.
            Orders wait their turn beyond it. By default it is about a millisecond's worth.
    """

    def __init__(
        self,
        level: Level,
        seed: int = 0,
        edges: Edges = "stop",
        threads: int | None = None,
        *,
        planning_budget: int | None = None,
    ) -> None:
        if not isinstance(edges, str) or edges not in get_args(Edges):
            raise bad_input("edges", f"one of {', '.join(get_args(Edges))}", edges)
        if planning_budget is not None:
            planning_budget = checks.whole(planning_budget, "planning_budget", least=1)
        self._state = State(level, edges == "wrap", thread_count(threads))
        self._version = level.version
        self._planning = Planning(planning_budget)
        self._behaviours = Behaviours(checks.whole(seed, "seed", least=-(2**64), limit=2**64) % (2**61 - 1))
        self._courtesy = Courtesy()
        self._motion = Motion(edges == "bounce")
        self._crossings = Crossings()
        self._perception = Perception()
        self._noises: list[Noise] = []  # made since the last step
        self._surveys: dict[int, Survey] = {}  # by team
        self._claims = Claims()
        self._explorers: dict[int, Explorer] = {}  # by slot
        self._brains: dict[Agent, Brain] = {}
        self._untold: list[Event] = []
        self._stepping = False

    def __repr__(self) -> str:
        return f"<World of {len(self._state.slot_of)} agents at {self.time:g} s>"

    @property
    def level(self) -> Level:
        """The level that it was made with."""
        return self._state.level

    @property
    def time(self) -> float:
        """The seconds that it has been stepped by."""
        return self._state.time

    @property
    def agents(self) -> Group:
        """All who are in it now, in the order of spawning."""
        slots = self._state.slot_of
        return Group(self, np.fromiter(slots.values(), np.int64, len(slots)))

    def agent(self, id: int) -> Agent:
        """The agent with an id."""
        number = checks.whole(id, "id")
        if number >= self._state.next_id:
            raise bad_input("id", f"that of an agent, so under {self._state.next_id}", id)
        if number not in self._state.slot_of:
            raise RemovedError(f"agent {number} has been removed from the world")
        return self._state.handles[self._state.slot_of[number]]

    def group(self, agents: Iterable[Agent]) -> Group:
        """A group of the given agents, in that order."""
        if not isinstance(agents, Iterable):
            raise bad_input("agents", "a collection of agents", agents)
        slots = [self._state.slot_of_agent(agent, "each of agents") for agent in agents]
        return Group(self, np.array(slots, np.int64))

    def agents_within(self, point: PointLike, radius: float, team: Hashable = None) -> Group:
        """Those whose centres are within a radius of a point, nearest first: all, or only one team's."""
        state, bodies = self._state, self._state.tables.bodies
        x, y = state.frame.to_cells(point, "point")
        reach = checks.non_negative(radius, "radius", infinite=True) / state.frame.cell_size
        squared = (bodies["x"] - x) ** 2 + (bodies["y"] - y) ** 2
        slots = np.flatnonzero(bodies["alive"] & (squared <= reach**2))
        if team is not None:
            slots = slots[state.teams.numbers[slots] == state.teams.number_of(team)]
        return Group(self, slots[np.argsort(squared[slots], kind="stable")])

    def spawn(
        self,
        point: PointLike,
        body: Body | None = None,
        senses: Senses | None = None,
        team: Hashable = None,
        facing: float = 0,
        velocity: PointLike = (0, 0),
        *,
        kinematic: bool = False,
        knows_level: bool = True,
    ) -> Agent:
        """Add an agent. If it does not fit at the point, the next step moves it to where it does.

        Args:
            point: Where.
            body: Its size, speed and abilities.
            senses: What it notices. With `None`, nothing.
            team: Any hashable value. It notices other teams, or everyone if it has none.
            facing: Where it looks, in degrees.
            velocity: How it moves at first. With no order, it brakes.
            kinematic: Whether only the game moves it, by setting `position`. Others go round it.
            knows_level: If false, it plans on what it has seen, and takes the rest to be free.
        """
        points = np.array([self._state.frame.locate(point, "point")])
        slots = self._add(points, body, senses, team, facing, velocity, kinematic, knows_level)
        return self._state.handles[slots[0]]

    def spawn_many(
        self,
        points: ArrayLike,
        body: Body | None = None,
        senses: Senses | None = None,
        team: Hashable = None,
        facing: ArrayLike = 0,
        velocity: ArrayLike = (0, 0),
        *,
        kinematic: bool = False,
        knows_level: bool = True,
    ) -> Group:
        """`spawn` at each of (n, 2) points. `facing` and `velocity` may also have a row for each."""
        located = self._state.frame.locate_many(points, "points")
        return Group(self, self._add(located, body, senses, team, facing, velocity, kinematic, knows_level))

    def remove(self, agent: Agent | Iterable[Agent]) -> None:
        """Take an agent out, or every agent of a group or a list. A crossing is aborted."""
        state = self._state
        agents = agent if isinstance(agent, Iterable) else [agent]
        for slot in dict.fromkeys([state.slot_of_agent(each, "agent") for each in agents]):
            state.handles[slot]._last_team = state.teams.of_slot(slot)
            self._crossings.abort(state, slot)
            self._explorers.pop(slot, None)
            self._brains.pop(state.handles[slot], None)
            self._claims.release(state, [slot])
            self._perception.remove(slot, state.handles[slot])
            state.free_slot(slot)

    def make_noise(self, point: PointLike, loudness: float, source: Agent | None = None) -> None:
        """Make a noise, which the next step reports as `Heard` by each agent with senses that it reaches.

        Args:
            point: Where.
            loudness: The walking distance that it carries: round walls and shut doors, but over fences.
            source: Who made it. It does not hear itself, and other teams remember that it was there.
        """
        self._state.frame.locate(point, "point")
        if source is not None:
            self._state.slot_of_agent(source, "source")
        self._noises.append(
            Noise(checks.point(point, "point"), checks.non_negative(loudness, "loudness"), source)
        )

    def fog_of_war(self, team: Hashable, *, walls: bool = False) -> Fog:
        """The cells that a team's members with senses see now, and those that they have ever seen.

        The record of a team starts at the first call for it. From then on every step adds to it.

        Args:
            team: Whose. `None` is those who have no team.
            walls: Whether to add the sight-blocking cells next to those, as a game would draw them.
        """
        with_walls, number = checks.flag(walls, "walls"), self._state.teams.enrol(team)
        if number not in self._surveys:
            self._surveys[number] = Survey(self._state, number)
        return self._surveys[number].fog(self._state, self._perception.sensors, with_walls)

    def step(self, dt: float) -> list[Event]:
        """Let `dt` seconds pass, and return what happened, in order. Brains are updated last.

        A long step is split into short ones. A step of zero changes nothing.
        """
        dt = checks.non_negative(dt, "dt")
        if dt > MAX_STEP:
            raise bad_input("dt", f"at most {MAX_STEP} seconds", dt, LimitError)
        if self._stepping:
            raise WaymindError("step must not be called from a brain or a steering function")
        if dt < _SHORTEST_STEP:
            return []
        self._stepping = True
        try:
            return self._step(dt)
        finally:
            self._stepping = False

    def _step(self, dt: float) -> list[Event]:
        state = self._state
        self._behaviours.call_functions(state, dt)
        if self._version != state.grid.version:
            self._crossings.review(state)
            catch_up(state, self._version)
            self._version = state.grid.version
        if state.has_kinematic:
            infer_kinematic_velocities(state, dt)
        for noise in self._noises:
            sound(state, self._perception, noise)
        self._noises.clear()
        substeps = math.ceil(dt / _LONGEST_SUBSTEP * (1 - 1e-9))
        for _ in range(substeps):
            self._substep(dt / substeps)
        events, state.events = state.events, []
        self._untold += events  # kept for the next step, should a brain raise
        self._think(events, dt)
        events, self._untold = self._untold, []
        return events

    def _substep(self, dt: float) -> None:
        state = self._state
        free_the_misplaced(state)
        # Plan.
        if state.has_immovable:
            watch_for_immovables(state, dt)
        if state.has_requests:
            self._planning.run(state, self._explorers)
        for slot, explorer in self._explorers.items():
            look_around(state, slot, explorer, self._perception.sensors[slot])
        # Steer.
        needs = set_wishes(state, dt)
        count = sort_into_bins(state.tables.bodies, state.bins)
        if self._behaviours.in_use:
            self._behaviours.run(state, dt)
        if needs & WANTS_ROOM:
            self._courtesy.run(state)
        if needs & WANTS_TURN:
            self._crossings.admit(state, dt)
        # Avoid, move and cross.
        self._motion.avoid(state, count, dt)
        self._motion.move(state, dt)
        if self._crossings.runs:
            self._crossings.advance(state, dt)
            free_the_misplaced(state)
        # Report.
        if needs & (HAS_NEWS | WANTS_ROOM) or self._behaviours.in_use:
            reported = len(state.events)
            report_statuses(state)
            self._claims.settle(state, state.events[reported:])
        state.time += dt
        # Sense last, so that what an agent sees is true of the positions that the game draws.
        if self._perception.in_use:
            self._perception.run(state, dt)
            for survey in self._surveys.values():
                survey.keep_up(state, self._perception.sensors)

    def _think(self, events: list[Event], dt: float) -> None:
        if self._brains:
            by_agent = defaultdict(list)
            for event in events:
                by_agent[event.agent].append(event)
            for agent, brain in list(self._brains.items()):
                if self._brains.get(agent) is brain:  # an earlier brain may have removed it
                    brain.update(agent, by_agent[agent], dt)

    def _add(
        self,
        points: Points,
        body: Body | None,
        senses: Senses | None,
        team: Hashable,
        facing: Any,
        velocity: Any,
        kinematic: bool,
        knows_level: bool,
    ) -> Longs:
        state, body, senses = self._state, body_or_default(body), checked_senses(senses)
        explores = not checks.flag(knows_level, "knows_level")
        state.teams.number_of(team)
        first_id = state.next_id
        slots = add_bodies(state, points, body, facing, velocity, kinematic, explores)
        state.teams.assign(slots, team)
        self._perception.add(state, slots, senses)
        for agent_id, slot in enumerate(slots.tolist(), first_id):
            agent = state.handles[slot] = Agent(agent_id, slot)
            agent._world, agent._state, agent._body = self, state, body
            if explores:
                self._explorers[slot] = Explorer(state.grid)
                look_around(state, slot, self._explorers[slot], self._perception.sensors[slot])
        return slots
