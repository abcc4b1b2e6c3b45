"""Hands out the checked members of a save, and keeps the world that is being made from them."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.arrays import Longs
from waymind.core.errors import bad_input
from waymind.level.level import Level, grid_of
from waymind.level.obstacles import Obstacle
from waymind.saves.archive import Archive
from waymind.saves.records import Fields
from waymind.saves.spans import COUNT, Columns, Extent, Span, checked_columns, extent_of, index_into, require
from waymind.saves.values.decoding import Decoder
from waymind.saves.values.names import Names
from waymind.world.handles.agent import Agent
from waymind.world.handles.group import Group
from waymind.world.handles.memory import Memory
from waymind.world.handles.search import Search
from waymind.world.simulation import Simulation
from waymind.world.store.state import State
from waymind.world.world import World


class Cast:
    """What handles refer to. Each attribute is set as soon as there is such a thing."""

    world: World
    ids: Longs  # of the agents, ascending
    slots: Longs  # in the same order

    def __init__(self, level: Level) -> None:
        self.level = level
        # These are blank until their turn, since a team or a key may hold any handle.
        self._obstacles: dict[int, Obstacle] = {}
        self._searches: dict[int, Search] = {}

    @property
    def sim(self) -> Simulation:
        return self.world._sim

    @property
    def state(self) -> State:
        return self.world._sim.state

    @cached_property
    def extent(self) -> Extent:
        return extent_of(grid_of(self.level).frame)

    def agent(self, agent_id: Any) -> Agent:
        """One that is not among the living has been removed."""
        roster = self.world._roster
        if COUNT.one(agent_id, "an agent's id") not in self.state.slot_of and agent_id not in roster._agents:
            index_into(self.state.next_id).one(agent_id, "an agent's id")
            roster._agents[agent_id] = Agent(agent_id, 0, roster)
            roster._agents[agent_id]._last_team = None
            roster._departed.append(agent_id)
        return roster.agent(agent_id)

    def obstacle(self, obstacle_id: Any) -> Obstacle:
        return self._obstacles.setdefault(
            COUNT.one(obstacle_id, "an obstacle's id"), object.__new__(Obstacle)
        )

    def search(self, key: Any) -> Search:
        return self._searches.setdefault(COUNT.one(key, "a search's key"), object.__new__(Search))

    def check_that_none_is_blank(self) -> None:
        require(all(hasattr(each, "id") for each in self._obstacles.values()), "it must list every obstacle")
        require(self._searches.keys() == self.sim._searches._by_key.keys(), "it must list every search, too")

    def slot_of(self, fields: Fields, key: str = "agent") -> int:
        return self.world._roster.slot_of(fields[key], f"{fields.name}.{key}")

    def slots_of(self, ids: NDArray[Any], name: str, otherwise: Any = None) -> Longs:
        """Those who are not among the living are refused, or get the slots in `otherwise`."""
        at = self.ids.searchsorted(ids)
        is_alive = np.append(self.ids, -2)[at] == ids
        if otherwise is None and not is_alive.all():
            raise bad_input(f"each of {name}", "the id of a living agent", int(ids[~is_alive][0]))
        return np.where(is_alive, np.append(self.slots, 0)[at], 0 if otherwise is None else otherwise)

    def slots_or_free(self, ids: NDArray[Any]) -> Longs:
        """For members: one that has been removed becomes a free slot, which has no order."""
        slots = self.slots_of(ids, "", next(iter(self.state._free_slots), -1))
        require(slots >= 0, "a member that has been removed must have left a free slot")
        return slots

    def handles(self) -> dict[str, Any]:
        return {
            "$world": lambda _: self.world,
            "$level": lambda _: self.level,
            "$area": lambda name: self.level.areas[checks.one_of(name, "an area", self.level.areas)],
            "$group": lambda ids: Group(self.world, self.slots_of(np.array(ids, np.int64), "a group")),
            "$memory": lambda agent: Memory(checks.instance(agent, "the owner of a memory", Agent)),
            "$agent": self.agent,
            "$obstacle": self.obstacle,
            "$search": self.search,
        }


class Reader:
    """One part of a save."""

    def __init__(self, archive: Archive, folder: str, decoder: Decoder, cast: Cast) -> None:
        self.cast, self._archive, self._folder, self._decoder = cast, archive, folder, decoder
        self._document = index_of(archive, folder)

    def section(self, name: str) -> Fields:
        return Fields(self._decoder.decode(self._document[name]), name)

    def records(self, name: str) -> list[Fields]:
        """Of a section that is a list."""
        return Fields({name: self._decoder.decode(self._document[name])}, self._folder).records(name)

    def table(self, name: str, spans: Mapping[str, Span], rows: int | None = None) -> Columns:
        return checked_columns(self._archive.array(f"{self._folder}/{name}.npy"), spans, name, rows)

    def rows(self, name: str) -> int:
        return len(self._archive.array(f"{self._folder}/{name}.npy"))

    def agent_table(self, name: str, spans: Mapping[str, Span]) -> Columns:
        """One with a row for each agent."""
        return self.table(name, spans, len(self.cast.ids))

    def runs(self, name: str, spans: Mapping[str, Span], counts: NDArray[Any]) -> Columns:
        """A table of runs of rows, one after another."""
        require(counts <= self.rows(name), f"{name} must have a row for each that is counted")
        return self.table(name, spans, int(counts.sum()))


def readers_of(archive: Archive, folders: list[str], names: Names, cast: Cast) -> list[Reader]:
    """They share their values, as a later part may refer to those of an earlier."""
    entries = [entry for folder in folders for entry in index_of(archive, folder).of("values", list)]
    buffer = np.concatenate([archive.array(f"{folder}/bytes.npy").view(np.uint8) for folder in folders])
    decoder = Decoder(entries, buffer, names, cast.handles(), cast.level)
    return [Reader(archive, folder, decoder, cast) for folder in folders]


def index_of(archive: Archive, folder: str) -> Fields:
    """The sections of a part, as JSON."""
    return Fields(archive.document(f"{folder}/index.json"), f"{folder}/index.json")
