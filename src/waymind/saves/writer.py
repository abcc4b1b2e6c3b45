"""Gathers the members of a save, part by part, and turns the world's handles into values."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Longs
from waymind.level.areas import Area
from waymind.level.level import Level, obstacle_of
from waymind.level.obstacles import Obstacle
from waymind.saves.spans import require, table_of
from waymind.saves.values.encoding import Encoder, Json
from waymind.saves.values.names import Names
from waymind.world.handles.agent import Agent
from waymind.world.handles.group import Group
from waymind.world.handles.memory import Memory
from waymind.world.handles.search import Search
from waymind.world.searches.search import SquadSearch
from waymind.world.world import World

_ELSEWHERE = "it belongs to another world"


class Writer:
    """Agents are listed in the order of their ids."""

    def __init__(self, world: World, names: Names) -> None:
        self.world, self.sim, self.state = world, world._sim, world._sim.state
        self.slots: Longs = np.fromiter(self.state.slot_of.values(), np.int64, len(self.state.slot_of))
        # What only handles lead to, as they come up.
        self.removed_agents: dict[int, Agent] = {}
        self.removed_obstacles: dict[int, Obstacle] = {}
        self.searches: dict[int, SquadSearch] = dict(self.sim._searches._by_key)
        self.names = names
        self.documents: dict[str, Json] = {}  # the members of the parts that have been ended
        self.arrays: dict[str, NDArray[Any]] = {}
        self._sections: dict[str, Json] = {}
        self._tables: dict[str, NDArray[Any]] = {}
        handles = {
            World: lambda other: _tag("$world", None, other is world),
            Level: lambda level: _tag("$level", None, level is world.level),
            Area: lambda area: _tag("$area", area.name, area.level is world.level),
            Group: lambda group: _tag("$group", group.ids.tolist(), group.world is world),
            Memory: lambda memory: {"$memory": self._agent(memory._agent)},
            Agent: self._agent,
            Obstacle: self._obstacle,
            Search: self._search,
        }
        self._encoder = Encoder(world.level, names, handles)

    def section(self, name: str, value: Any) -> None:
        self._sections[name] = self._encoder.encode(value, name)

    def extend_section(self, name: str, values: list[Any]) -> None:
        self._sections.setdefault(name, []).extend(self._encoder.encode(tuple(values), name))

    def table(self, name: str, columns: Mapping[str, Any]) -> None:
        self._tables[name] = table_of(columns)

    def name_of(self, kind: type, base: type) -> str | None:
        """That of a game's own kind of world or level, or `None` for ours."""
        named = None if kind is base else self.names.encode(kind)
        require(kind is base or named, f"the class {kind.__qualname__} must be in `types`")
        return named["$name"] if named else None

    def agent_at(self, slot: int) -> Agent:
        return self.world._roster.agent(int(self.state.tables.bodies["id"][slot]))

    def ids_at(self, slots: Any) -> Longs:
        """-1 for a slot that is free."""
        bodies = self.state.tables.bodies
        return np.where(bodies["alive"][slots], bodies["id"][slots], -1)

    def end_part(self, folder: str) -> None:
        """The values and the bytes of the next part carry on from this one's, so it can refer to them."""
        entries, buffer = self._encoder.take_new()
        self.documents[f"{folder}/index.json"] = self._sections | {"values": entries}
        tables = self._tables | {"bytes": np.frombuffer(buffer, np.uint8)}
        self.arrays |= {f"{folder}/{name}.npy": table for name, table in tables.items()}
        self._sections, self._tables = {}, {}

    def _agent(self, agent: Agent) -> Json:
        require(agent.world is self.world, _ELSEWHERE)
        if agent.removed:
            self.removed_agents[agent.id] = agent
        return {"$agent": agent.id}

    def _obstacle(self, obstacle: Obstacle) -> Json:
        require(obstacle._grid is self.state.grid, _ELSEWHERE)
        if obstacle_of(self.state.level, obstacle.id) is None:
            self.removed_obstacles[obstacle.id] = obstacle
        return {"$obstacle": obstacle.id}

    def _search(self, search: Search) -> Json:
        require(search._sim is self.sim, _ELSEWHERE)
        self.searches[search._search.key] = search._search
        return {"$search": search._search.key}


def _tag(tag: str, value: Json, is_ours: bool) -> Json:
    require(is_ours, _ELSEWHERE)
    return {tag: value}
