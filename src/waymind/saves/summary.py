"""What a save holds, read without making a world, and so without the game's classes.

It checks all that it reads, and no more: `load_world` may yet refuse a save that has a summary.
"""

import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from waymind.core import checks
from waymind.core.limits import MAX_AGENTS, MAX_SIDE
from waymind.saves.archive import LASTING, Archive
from waymind.saves.lasting.orders import ORDERS, STATUSES
from waymind.saves.loading import is_exact, refusing
from waymind.saves.reader import index_of
from waymind.saves.records import Fields
from waymind.saves.spans import COUNT, FLAG, MAGNITUDE, TIME, Columns, Span, checked_columns, index_into
from waymind.world.status import CROSSING, AgentStatus
from waymind.world.store.lives import DRIVE, GO, REST, STEER

Plain: TypeAlias = bool | int | float | str | None

_ORDER_NAMES = {REST: "rest", DRIVE: "drive", STEER: "steer", GO: "go"}
_DICTIONARIES = {"$dict", "$ordered_dict", "$counter", "$defaultdict"}


@dataclass(frozen=True)
class LevelSummary:
    columns: int
    rows: int
    cell_size: float
    areas: list[str]
    obstacles: int


@dataclass(frozen=True)
class Team:
    team: Plain
    agents: int


@dataclass(frozen=True)
class AgentsSummary:
    count: int
    by_status: dict[str, int]
    by_order: dict[str, int]
    teams: list[Team]
    other_teams: int  # that are no plain values
    with_senses: int
    with_brains: int


@dataclass(frozen=True)
class Summary:
    release: str
    format_version: int
    is_exact: bool
    bytes: int
    time: float
    level: LevelSummary
    agents: AgentsSummary
    formations: int  # under way, as are the searches
    searches: int
    types: list[str]
    data_keys: list[Plain]
    other_data_keys: int  # that are no plain values


def summary_of(path: str | os.PathLike[str]) -> Summary:
    """A `SaveFileError` names whatever is wrong."""
    with refusing(os.fspath(path)):
        archive = Archive(path)
        index = index_of(archive, LASTING)
        keys = _data_keys_in(index)
        return Summary(
            release=archive.release,
            format_version=archive.format,
            is_exact=is_exact(archive),
            bytes=os.path.getsize(path),
            time=index.record("settings").number("time", TIME),
            level=_level_in(index),
            agents=_agents_in(archive, index),
            formations=sum(
                each.flag("is_under_way") for each in _records(index.record("legs"), "formations")
            ),
            searches=sum(each["ended_at"] == math.inf for each in _records(index, "searches")),
            types=[checks.instance(name, "each of its types", str) for name in index.of("types", list)],
            data_keys=list(filter(_is_plain, keys)),
            other_data_keys=sum(not _is_plain(key) for key in keys),
        )


def _level_in(index: Fields) -> LevelSummary:
    frame, side = index.record("frame"), Span(int, 1, MAX_SIDE)
    return LevelSummary(
        columns=frame.number("columns", side),
        rows=frame.number("rows", side),
        cell_size=frame.number("cell_size", MAGNITUDE),
        areas=[area.of("name", str) for area in _records(index.record("ground"), "areas")],
        obstacles=sum(not obstacle.flag("removed") for obstacle in _records(index, "obstacles")),
    )


def _agents_in(archive: Archive, index: Fields) -> AgentsSummary:
    count = len(archive.array(f"{LASTING}/agents.npy"))
    checks.whole(count, "the number of agents", limit=MAX_AGENTS)

    def table(name: str, spans: Mapping[str, Span]) -> Columns:
        return checked_columns(archive.array(f"{LASTING}/{name}.npy"), spans, name, count)

    teams, senses = (
        [None, *index.record("agents").of("teams", list)],
        index.record("senses").of("senses", list),
    )
    agents = table("agents", {"id": COUNT, "team": index_into(len(teams)), "holds": FLAG})
    orders = table("orders", {"order": ORDERS.span, "status": STATUSES.span})
    has_senses = table("senses", {"senses": index_into(len(senses), or_none=True)})["senses"] >= 0
    crossers = [each.record("agent").number("$agent", COUNT) for each in _records(index, "crossings")]
    statuses = np.where(np.isin(agents["id"], crossers), CROSSING, STATUSES.decode(orders["status"]))
    sizes = sorted(Counter(agents["team"].tolist()).items())
    plain_teams = [Team(teams[number], size) for number, size in sizes if _is_plain(teams[number])]
    return AgentsSummary(
        count=count,
        by_status=_tally(statuses, {status.value: status.name for status in AgentStatus}),
        by_order=_tally(ORDERS.decode(orders["order"])[~agents["holds"]], _ORDER_NAMES)
        | {"hold": int(agents["holds"].sum())},
        teams=plain_teams,
        other_teams=len(sizes) - len(plain_teams),
        with_senses=int(has_senses.sum()),
        with_brains=len(_records(index.record("game"), "brains")),
    )


def _data_keys_in(index: Fields) -> list[Any]:
    """Still as JSON. There are none if the game has never used `world.data`, or has made it no dictionary."""
    data, values = index.record("game").of("world", dict).get("data"), index.of("values", list)
    if not (isinstance(data, dict) and "$ref" in data):
        return []
    entry = Fields(values[index_into(len(values)).one(data["$ref"], "a reference")], "world.data")
    parts = next((entry.of(tag, list) for tag in _DICTIONARIES & entry.keys()), [])
    return parts[:-1:2]  # each key comes before its value, and a `defaultdict` ends with its factory


def _records(fields: Fields, key: str) -> list[Fields]:
    """As `Fields.records`, for JSON that has not been decoded, and so has lists for tuples."""
    return Fields({key: tuple(fields.of(key, list))}, fields.name).records(key)


def _tally(codes: Iterable[int], names: Mapping[int, str]) -> dict[str, int]:
    counts = Counter(codes)
    return {name: counts[code] for code, name in names.items()}


def _is_plain(value: object) -> TypeGuard[Plain]:
    """Whether strict JSON has it as it is."""
    return math.isfinite(value) if isinstance(value, float) else not isinstance(value, list | dict)
