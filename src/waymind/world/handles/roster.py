"""The one handle of each agent and search, and the way from a user's handle back to its slot."""

from typing import TYPE_CHECKING, Any

import numpy as np

from waymind.core import checks
from waymind.core.arrays import Longs
from waymind.core.atomic import atomically
from waymind.core.errors import bad_input, removed_agent
from waymind.core.stateful import Saved, Stateful
from waymind.world.handles.agent import Agent
from waymind.world.handles.brains import Brains
from waymind.world.handles.events import Event, events_in
from waymind.world.handles.search import Search
from waymind.world.simulation import Simulation, SquadSearch

if TYPE_CHECKING:
    from waymind.world.world import World


class Roster(Stateful):
    world: Saved["World"]
    sim: Saved[Simulation]
    brains: Saved[Brains]
    _agents: Saved[dict[int, Agent]]  # by id: made on first use, and kept while a report may name them
    _departed: Saved[list[int]]
    _searches: Saved[dict[int, Search]]  # by key

    def __init__(self, world: "World", sim: Simulation) -> None:
        self.world, self.sim, self.brains = world, sim, Brains()
        self._agents, self._departed, self._searches = {}, [], {}

    def agent(self, agent_id: int) -> Agent:
        """The handle of a living agent, or of one that was removed since events were last made."""
        agent = self._agents.get(agent_id)
        if agent is None:
            agent = self._agents[agent_id] = Agent(agent_id, self.sim.state.slot_of[agent_id], self)
        return agent

    def search(self, search: SquadSearch) -> Search:
        """The one handle of a search, which is kept for as long as anyone has that order."""
        if search.key not in self._searches:
            kept = {key: handle for key, handle in self._searches.items() if len(handle.ids)}
            self._searches = kept | {search.key: Search(self.sim, search)}
        return self._searches[search.key]

    def slot_of(self, agent: object, name: str) -> int:
        """The slot of a user's argument, which must be a living agent of this world."""
        if not isinstance(agent, Agent) or agent.world is not self.world:
            raise bad_input(name, "an agent of this world", agent)
        if agent.removed:
            raise removed_agent(agent.id)
        return self.sim.state.slot_of[agent.id]

    def slots_of(self, agents: object, name: str) -> Longs:
        if not checks.is_collection(agents):
            raise bad_input(name, "a collection of agents", agents)
        # Listed first, since a generator may remove one that it has given.
        return np.array([self.slot_of(agent, f"each of {name}") for agent in list(agents)], np.int64)

    def remove(self, agents: list[Any]) -> None:
        """Take out all of some agents, or none if one is not a living agent of this world."""
        slots = dict.fromkeys([self.slot_of(agent, "agent") for agent in agents])
        for agent in agents:
            agent._last_team = agent.team  # noqa: SLF001
        self._departed += [agent.id for agent in agents]
        self.sim.remove(list(slots))
        for agent in agents:
            self.brains.assign(agent, None)

    def deliver_reports(self, events: list[Event]) -> None:
        """Add an event for all that the simulation has reported, and pass them to the brains."""
        state = self.sim.state
        if state.reports:
            new = [event for report in state.reports for event in events_in(report, self.agent)]
            atomically((events.extend, new), (self.brains.unsorted.extend, new), (state.reports.clear,))
        if self._departed:
            self._drop_the_departed()

    def _drop_the_departed(self) -> None:
        named = [agent_id for agent_id in self._departed if self.sim.may_name(agent_id)]
        for agent_id in set(self._departed).difference(named):
            if agent_id not in self.sim.state.slot_of:  # or else its removal was cut short
                self._agents.pop(agent_id, None)
        self._departed = named
