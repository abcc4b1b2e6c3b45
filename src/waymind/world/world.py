"""The world, as users see it. It checks input and hands out handles; its `Simulation` does the rest."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import Longs, Points
from waymind.core.errors import LimitError, WaymindError, bad_input, removed_agent
from waymind.core.files import File
from waymind.core.limits import MAX_AGENTS, MAX_STEP
from waymind.core.stateful import Saved, Scratch, Stateful
from waymind.core.threads import thread_count
from waymind.core.vec2 import PointLike
from waymind.level.area_ids import area_id_at
from waymind.level.body import Body, body_or_default
from waymind.level.level import Level
from waymind.world.fog import Fog
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event
from waymind.world.handles.group import Group
from waymind.world.handles.roster import Roster
from waymind.world.senses import Senses, checked_senses
from waymind.world.simulation import EdgeRule, Simulation
from waymind.world.store.reports import Noise
from waymind.world.store.spawns import Spawn

Types: TypeAlias = Iterable[Any] | Mapping[str, Any]
_SHORTEST_STEP_SECONDS = 1e-9


class World(Stateful):
    """Agents on a level. The same seed and the same calls give the same bits, with any number of threads.

    Args:
        level: What they walk on. It may be edited between steps.
        seed: Decides all that is random.
        edges: What a body does at the level's edge: `"stop"`, `"bounce"` or `"wrap"` round to the
            other side. This affects motion alone: routes and sight end at the edge.
        threads: How many a step may use. By default, one for each core.
        planning_budget: The work that planning may do in a step, in units of about one cell searched.
            Orders wait their turn beyond it. By default it is about a millisecond's worth.
        traffic: Whether queues and opposing streams are a cost to an agent's route.
    """

    _sim: Saved[Simulation]
    _roster: Saved[Roster]
    _unreturned_events: Saved[list[Event]]  # they outlast a step only if an exception ends it
    _is_stepping: Scratch[bool]
    _watchers: Scratch[list[Callable[[], None]]]  # one for each `Recorder`
    _save: ClassVar[Callable[["World", File, Types], None]]  # set by `saves`, which lies above the brains

    def __init__(
        self,
        level: Level,
        seed: int = 0,
        edges: EdgeRule = "stop",
        threads: int | None = None,
        *,
        planning_budget: int | None = None,
        traffic: bool = True,
    ) -> None:
        checks.one_of(edges, "edges", get_args(EdgeRule))
        if planning_budget is not None:
            planning_budget = checks.whole(planning_budget, "planning_budget", least=1)
        seed = checks.whole(seed, "seed", least=-(2**64), limit=2**64) % (2**61 - 1)
        self._sim = Simulation(
            level, seed, edges, thread_count(threads), planning_budget, checks.flag(traffic, "traffic")
        )
        self._roster = Roster(self, self._sim)
        self._unreturned_events = []
        self._make_unsaved()

    def _make_unsaved(self) -> None:
        self._is_stepping = False
        self._watchers = []

    def __repr__(self) -> str:
        return f"<World of {len(self._sim.state.slot_of)} agents at {self.time:g} s>"

    @property
    def level(self) -> Level:
        """The level that it was made with."""
        return self._sim.state.level

    @property
    def time(self) -> float:
        """The seconds that it has been stepped by."""
        return self._sim.state.time

    @property
    def agents(self) -> Group:
        """All who are in it now, in the order of spawning."""
        slots = self._sim.state.slot_of
        return Group(self, np.fromiter(slots.values(), np.int64, len(slots)))

    @cached_property
    def data(self) -> dict[Any, Any]:
        """The game's own dictionary, which is saved and copied with the world."""
        return {}

    def agent(self, id: int) -> Agent:
        """The agent with an id."""
        number = checks.whole(id, "id")
        if number >= self._sim.state.next_id:
            raise bad_input("id", f"that of an agent, so under {self._sim.state.next_id}", id)
        if number not in self._sim.state.slot_of:
            raise removed_agent(number)
        return self._roster.agent(number)

    def group(self, agents: Iterable[Agent]) -> Group:
        """A group of the given agents, in that order."""
        return Group(self, self._roster.slots_of(agents, "agents"))

    def agents_within(self, point: PointLike, radius: float, team: Hashable = None) -> Group:
        """Those in a point's area with centres within a radius of it, nearest first: all, or one team's."""
        state, bodies = self._sim.state, self._sim.state.tables.bodies
        x, y = state.frame.to_cells(point, "point")
        reach = checks.non_negative(radius, "radius", infinite=True) / state.frame.cell_size
        squared = (bodies["x"] - x) ** 2 + (bodies["y"] - y) ** 2
        slots = np.flatnonzero(bodies["alive"] & (squared <= reach**2))
        if area := area_id_at(state.grid.area_ids, x, y):
            cells = bodies["y"][slots].astype(np.intp), bodies["x"][slots].astype(np.intp)
            slots = slots[state.grid.area_ids[cells] == area]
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
        points = np.array([self._sim.state.frame.locate(point, "point")])
        slots = self._add(points, body, senses, team, facing, velocity, kinematic, knows_level)
        return self._roster.agent(int(self._sim.state.tables.bodies["id"][slots[0]]))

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
        located = self._sim.state.frame.locate_many(points, "points")
        return Group(self, self._add(located, body, senses, team, facing, velocity, kinematic, knows_level))

    def remove(self, agent: Agent | Iterable[Agent]) -> None:
        """Take an agent out, or every agent of a group or a list. A crossing is aborted."""
        self._roster.remove(list(agent) if checks.is_collection(agent) else [agent])

    def make_noise(self, point: PointLike, loudness: float, source: Agent | None = None) -> None:
        """Make a noise, which the next step reports as `Heard` by each agent with senses that it reaches.

        Args:
            point: Where.
            loudness: The walking distance that it carries: round walls, over fences and by instant links.
                A shut door adds its `muffle`.
            source: Who made it. It does not hear itself, and other teams remember that it was there.
        """
        self._sim.state.frame.locate(point, "point")
        if source is not None:
            self._roster.slot_of(source, "source")
        loudness = checks.non_negative(loudness, "loudness")
        self._sim.make_noise(Noise(checks.point(point, "point"), loudness, source.id if source else None))

    def fog_of_war(self, team: Hashable, *, walls: bool = False) -> Fog:
        """The cells that a team's members with senses see now, and those that they have ever seen.

        The record of a team starts at the first call for it. From then on every step adds to it.

        Args:
            team: Whose. `None` is those who have no team.
            walls: Whether to add the sight-blocking cells next to those, as a game would draw them.
        """
        with_walls = checks.flag(walls, "walls")
        return self._sim.reveal_fog(self._sim.state.teams.enrol(team), with_walls)

    def step(self, dt: float) -> list[Event]:
        """Let `dt` seconds pass, and return what happened, in order. Brains are updated last.

        A long step is split into short ones. A step of zero changes nothing. If an exception such as
        Ctrl-C ends a step early, the world can be stepped on, and the events so far come with the next.
        """
        dt = checks.non_negative(dt, "dt")
        if dt > MAX_STEP:
            raise bad_input("dt", f"at most {MAX_STEP} seconds", dt, LimitError)
        if self._is_stepping:
            raise WaymindError("step must not be called from a brain or a steering function")
        if dt < _SHORTEST_STEP_SECONDS:
            return []
        events = self._unreturned_events
        try:
            self._is_stepping = True
            self._roster.brains.finish_round()
            self._sim.step(dt, self._watchers)
            self._roster.deliver_reports(events)
            self._roster.brains.update(dt)
            self._is_stepping, self._unreturned_events = False, []
            return events
        except BaseException:
            self._is_stepping, self._unreturned_events = False, events
            raise

    def save(self, file: File, types: Types = ()) -> None:
        """Write the world, its level, its brains and its `data`, for `load_world` in this release or a later.

        It changes nothing, and may be called from a brain. A `SaveFileError` names what cannot be saved.

        Args:
            file: A path, whose old file stays whole until the new one is, or a binary file.
            types: The game's classes, functions and enums that the world holds: a list, or a dictionary
                by name.
        """
        World._save(self, file, types)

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
        """Check all that is left to check, then add an agent at each point and return their slots."""
        state, count = self._sim.state, len(points)
        if len(state.slot_of) + count > MAX_AGENTS:
            raise bad_input(
                "the number of agents", f"at most {MAX_AGENTS}", len(state.slot_of) + count, LimitError
            )
        state.teams.number_of(team)  # only to refuse one that cannot be hashed
        velocities = checks.one_or_each(checks.points(velocity, "velocity"), count, "velocity")
        spawn = Spawn(
            points,
            velocities / state.frame.cell_size,
            checks.number_or_each(facing, count, "facing"),
            body_or_default(body),
            checked_senses(senses),
            team,
            checks.flag(kinematic, "kinematic"),
            not checks.flag(knows_level, "knows_level"),
        )
        return self._sim.add(spawn)
