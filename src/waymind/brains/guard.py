"""A guard for a stealth game."""

import math
from collections.abc import Sequence

from numpy.typing import ArrayLike

from waymind.brains.guard_tracking import exit_of_link_taken, is_better_watched, nearest_stop
from waymind.brains.machine import State, StateMachine
from waymind.core import checks
from waymind.core.vec2 import PointLike, Vec2
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event, Heard, SearchEnded, Suspicious
from waymind.world.status import AgentStatus

_PATIENCE = 5.0  # seconds of being held up before it makes do with where it is
_RETHINK = 0.25  # seconds between choices of cover or of how to chase, and checks of what it has been told
_STARE = 1.0  # seconds for which it looks at what it has glimpsed, before it goes to see
_SWEEP = 120.0  # degrees to either side, when it looks round


class Guard(StateMachine):
    """A brain for an agent with senses. Its `state` is one of:

    - `"patrol"`: it walks its round.
    - `"suspicious"`: it stops and looks at what it has glimpsed, if its senses have a `suspicion`.
    - `"investigate"`: it goes there, or to a noise that no teammate made, and looks round.
    - `"chase"`: it runs at an enemy whom it sees. What happens when it catches up is the game's to say.
      If there is no way there, it keeps watch from where it can see.
    - `"cover"`: it hides from an enemy whom it `fears`, or because `take_cover` was called.
    - `"search"`: it goes to where an enemy was last seen, by itself or by one who told it, and looks round.
      If it saw the enemy take a link, it goes to the other end. With a `search_radius`, it combs the ground.
    - `"return"`: it walks back to the nearest point of its round.

    Args:
        patrol: The (n, 2) points of its round. With none, it keeps the post and the facing that it has.
        pause: The seconds that it waits at each of them.
        patrol_speed: Its top speed on the round. By default, the agent's own.
        search_time: The seconds for which it looks round, after a noise or a chase.
        cover_time: The seconds for which it stays in cover once it sees no one whom it fears.
        call_radius: Teammates this near are told what it knows, when a chase begins and when it ends.
        search_radius: If above 0, it searches so far from there by foot, in one search with its teammates.
    """

    def __init__(
        self,
        patrol: ArrayLike = (),
        *,
        pause: float = 1.0,
        patrol_speed: float | None = None,
        search_time: float = 4.0,
        cover_time: float = 3.0,
        call_radius: float = 0.0,
        search_radius: float = 0.0,
    ) -> None:
        self._round = [Vec2(*point) for point in checks.points(patrol, "patrol").tolist()]
        self._pause = checks.non_negative(pause, "pause")
        self._patrol_speed = None if patrol_speed is None else checks.positive(patrol_speed, "patrol_speed")
        self._search_time = checks.non_negative(search_time, "search_time")
        self._cover_time = checks.non_negative(cover_time, "cover_time")
        self._call_radius = checks.non_negative(call_radius, "call_radius", infinite=True)
        self._search_radius = checks.non_negative(search_radius, "search_radius", infinite=True)
        self._stop = 0  # the point of the round that it is bound for
        self._post_facing: float | None = None
        self._own_speed = 0.0
        self._target: Agent | None = None
        self._lead: Vec2 | None = None  # where the trouble was last known to be
        self._heading: float | None = None  # and which way it went
        self._informed_at = -math.inf  # it has acted on all that was sensed until then
        self._recalled_at = -math.inf
        self._keeps_watch = False
        self._stood = self._held_up = self._unthreatened = self._since_choice = 0.0
        alone, in_squad = State(self._look_round, self._follow_lead), State(self._comb, self._join_search)
        super().__init__(
            {
                "patrol": State(self._patrol, self._begin_patrol, self._end_patrol),
                "suspicious": State(self._stare, Agent.stop),
                "investigate": State(self._investigate, self._follow_lead),
                "chase": State(self._chase, self._begin_chase, self._call),
                "cover": State(self._hide, self._begin_hiding),
                "search": in_squad if self._search_radius else alone,
                "return": State(self._return, self._begin_return),
            }
        )

    @property
    def target(self) -> Agent | None:
        """The enemy that it chases, hides from or searches for, or `None`."""
        return None if self._target is None or self._target.removed else self._target

    def is_enemy(self, agent: Agent, other: Agent) -> bool:
        """Whether it minds another. By default it minds all but its own team. Override it to spare some."""
        return agent.team is None or other.team != agent.team

    def fears(self, agent: Agent, other: Agent) -> bool:
        """Whether it hides from an enemy instead of chasing. By default never. Override it."""
        return False

    def take_cover(self, threat: PointLike | Agent) -> None:
        """Hide from a point or an agent after the next step, as when it has been shot at."""
        if isinstance(threat, Agent):
            self._lead, self._target = threat.position, threat
        else:
            if self._agent is not None:
                self._agent.world.level.cell_at(threat)  # refuses one off the level now, and not in the step
            self._lead, self._target = checks.point(threat, "threat"), None
        self._heading = None
        self.switch("cover")

    def _begin_patrol(self, agent: Agent) -> None:
        if not self._round:
            self._round, self._post_facing = [agent.position], agent.facing
        if self._patrol_speed is not None:
            self._own_speed, agent.max_speed = agent.max_speed, self._patrol_speed
        self._walk(agent, self._round[self._stop])

    def _end_patrol(self, agent: Agent) -> None:
        if self._patrol_speed is not None:
            agent.max_speed = self._own_speed

    def _patrol(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        if alarm := self._alarm(agent, events):
            return alarm
        if agent.status is AgentStatus.IDLE:  # the game has moved it off its post
            self._walk(agent, self._round[self._stop])
        elif self._is_there(agent, dt):
            if self._post_facing is not None:
                agent.face(self._post_facing)
            elif self._stood >= self._pause:
                self._stop = (self._stop + 1) % len(self._round)
                self._walk(agent, self._round[self._stop])
        return None

    def _begin_chase(self, agent: Agent) -> None:
        self._since_choice = math.inf
        self._call(agent)

    def _chase(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        target = self._sighted(agent)
        if target is None:
            if self.target and self._lead and (exit := exit_of_link_taken(self.target, self._lead)):
                self._lead, self._heading = exit, None
            return "search"
        if self.fears(agent, target):
            return "cover"
        self._since_choice += dt
        if self._since_choice >= _RETHINK:
            self._since_choice, self._keeps_watch = 0.0, is_better_watched(agent, target)
        if self._keeps_watch:
            agent.stop()
        else:
            agent.go_to(target, partial=True)
        agent.face((target.position - agent.position).angle)
        return None

    def _call(self, agent: Agent) -> None:
        if self._call_radius and agent.team is not None:
            agent.memory.share(agent.world.agents_within(agent.position, self._call_radius, agent.team))

    def _begin_hiding(self, agent: Agent) -> None:
        self._unthreatened = 0.0
        self._choose_cover(agent)

    def _choose_cover(self, agent: Agent) -> None:
        self._since_choice = 0.0
        threats: Sequence[Agent | Vec2] = self._enemies(agent) or ([self._lead] if self._lead else [])
        if agent.take_cover(threats) is None:
            agent.stop()

    def _hide(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        target = self._sighted(agent)
        is_afraid = target is not None and self.fears(agent, target)
        self._since_choice += dt
        if agent.status not in (AgentStatus.MOVING, AgentStatus.CROSSING):
            self._unthreatened = 0.0 if is_afraid else self._unthreatened + dt
            if self._unthreatened > self._cover_time:
                return "search" if target is None else "chase"
            if target is not None and self._since_choice >= _RETHINK:
                self._choose_cover(agent)
            elif self._lead:
                agent.face((self._lead - agent.position).angle)
        return None

    def _stare(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        alarm = self._alarm(agent, events)
        if alarm not in (None, "suspicious"):
            return alarm
        if self._lead:
            agent.face((self._lead - agent.position).angle)
        return "investigate" if self.elapsed >= _STARE else None

    def _investigate(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        following = self._look_round(agent, events, dt)
        was_searching = self._search_radius and self.target
        return "search" if following == "return" and was_searching else following

    def _follow_lead(self, agent: Agent) -> None:
        self._walk(agent, self._lead or agent.position, within=2 * agent.radius)

    def _look_round(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        if alarm := self._alarm(agent, events):
            return alarm
        if not self._is_there(agent, dt):
            return None
        if self._stood >= self._search_time:
            return "return"
        if self._heading is None:
            self._heading = agent.facing
        agent.face(self._heading + _SWEEP * math.sin(math.tau * self._stood / self._search_time))
        return None

    def _join_search(self, agent: Agent) -> None:
        """If it knows better than those who are searching, it brings them all into a new search."""
        lead, fellows = self._lead or agent.position, self._fellow_searchers(agent)
        for fellow in fellows:
            if fellow.searches[0].time >= self._informed_at:
                agent.search(fellow.searches[0])
                return
        squad = agent.world.group([agent, *fellows])
        squad.stop()  # or a search from the same point would be a repeat of the last
        squad.search(lead, radius=self._search_radius, target=self.target)

    def _fellow_searchers(self, agent: Agent) -> list[Agent]:
        """The guards of its team who search for its target, or near its lead."""
        world, lead = agent.world, self._lead or agent.position
        return [
            other
            for search in world.agents.searches
            for other in map(world.agent, search.ids.tolist())
            if isinstance(other.brain, Guard) and other.brain.state == "search"
            if other is agent or (agent.team is not None and other.team == agent.team)
            if (self.target and other.brain.target is self.target)
            or search.point.distance_to(lead) <= self._search_radius
        ]

    def _comb(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        if alarm := self._alarm(agent, events):
            return alarm
        for found in (event.target for event in events if isinstance(event, SearchEnded)):
            if found and not found.removed and self.is_enemy(agent, found):
                self._note(found, found.position, found.velocity, agent.world.time)
                return "search"
        return None if agent.searches else "return"

    def _begin_return(self, agent: Agent) -> None:
        self._target, self._stop = None, nearest_stop(agent, self._round)
        self._walk(agent, self._round[self._stop])

    def _return(self, agent: Agent, events: list[Event], dt: float) -> str | None:
        return self._alarm(agent, events) or ("patrol" if self._is_there(agent, dt) else None)

    def _alarm(self, agent: Agent, events: list[Event]) -> str | None:
        """The state that its senses call for, if any: for a sighting, a glimpse, a noise or hearsay."""
        if target := self._sighted(agent):
            return "cover" if self.fears(agent, target) else "chase"
        for event in events:
            if isinstance(event, Suspicious) and self._minds(agent, event.target):
                self._lead, self._heading = event.point, None
                return "suspicious"
        noises = [event for event in events if isinstance(event, Heard) and self._minds(agent, event.source)]
        if noises:
            self._lead, self._heading = min(noises, key=lambda noise: noise.distance).point, None
            return "search" if self.state == "search" and not self._search_radius else "investigate"
        return self._hearsay(agent)

    def _hearsay(self, agent: Agent) -> str | None:
        if agent.world.time < self._recalled_at + _RETHINK:
            return None
        self._recalled_at = agent.world.time
        for known in agent.memory.values():
            if known.time <= self._informed_at:
                break
            if known.shared and self.is_enemy(agent, known.agent):
                self._note(known.agent, known.position, known.velocity, known.time)
                return "search"
        return None

    def _minds(self, agent: Agent, other: Agent | None) -> bool:
        return other is None or other.removed or self.is_enemy(agent, other)

    def _enemies(self, agent: Agent) -> list[Agent]:
        return [other for other in agent.seen if self.is_enemy(agent, other)]

    def _sighted(self, agent: Agent) -> Agent | None:
        """Its target if that is still in sight, or else the nearest enemy who is."""
        enemies = self._enemies(agent)
        if not enemies:
            return None
        target = self._target if self._target in enemies else enemies[0]
        self._note(target, target.position, target.velocity, agent.world.time)
        return target

    def _note(self, target: Agent, position: Vec2, velocity: Vec2, time: float) -> None:
        self._target, self._lead, self._informed_at = target, position, time
        self._heading = velocity.angle if velocity.length else None

    def _walk(self, agent: Agent, goal: Vec2, within: float = 0.0) -> None:
        self._stood = self._held_up = 0.0
        agent.go_to(goal, within, partial=True)

    def _is_there(self, agent: Agent, dt: float) -> bool:
        """Whether the walk is over, or is as far as it will get. It counts the seconds since."""
        status = agent.status
        if status in (AgentStatus.WAITING, AgentStatus.STUCK):
            self._held_up += dt
        is_over = status in (AgentStatus.ARRIVED, AgentStatus.UNREACHABLE, AgentStatus.IDLE)
        if is_over or self._held_up > _PATIENCE:
            self._stood += dt
        return self._stood > 0
