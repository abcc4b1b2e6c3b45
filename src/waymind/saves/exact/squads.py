"""Where each member of a formation is in its corridor, and the errand of each member of a search."""

import numpy as np

from waymind.core.arrays import new_table
from waymind.level.body import keys_of
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.saves.exact.tables import exact_columns, lay_over, spans_for
from waymind.saves.reader import Cast
from waymind.saves.records import Fields, Record
from waymind.saves.spans import ID_OR_NONE, index_into, require, table_of
from waymind.saves.writer import Writer
from waymind.world.searches.ground import rect_of
from waymind.world.searches.search import SquadSearch
from waymind.world.searches.searchers import SEEKING, SearcherRow
from waymind.world.store.formations import Formation, SectionRow
from waymind.world.store.state import State


def formation_record(formation: Formation, state: State) -> Record:
    return Record(
        members=table_of(exact_columns(formation.members, state)),
        corridor=formation.corridor,
        is_edited=bool(state.grid.changes_since(formation.version, formation.profile.keys)),
    )


def read_formation(formation: Formation, fields: Fields, state: State) -> None:
    members = formation.members
    corridor = formation.corridor = new_table(SectionRow, len(fields.of("corridor", np.ndarray)))
    lay_over(corridor, fields.table("corridor", spans_for(corridor, state)))
    lay_over(members, fields.table("members", spans_for(members, state), len(members)))
    require(np.diff(corridor["along"]) > 0, "a corridor must lead onward")
    is_inside = np.maximum(members["station"], members["section"]) < len(corridor)
    require(is_inside | (members["station"] < 0), "a station must be in its corridor")
    formation.version = BEFORE_ANY_EDIT if fields.flag("is_edited") else state.grid.version


def search_record(search: SquadSearch, out: Writer) -> Record:
    searchers = search._searchers
    return Record(
        searchers=table_of(exact_columns(searchers, out.state) | {"agent": out.ids_at(searchers["slot"])}),
        next_up=search._next_up,
        is_edited=bool(out.state.grid.changes_since(search._level_version, keys_of(search._walker))),
    )


def read_search(search: SquadSearch, fields: Fields, cast: Cast) -> None:
    """Unlike its members, its searchers include those who have left."""
    spans = spans_for(search._searchers, cast.state) | {"agent": ID_OR_NONE}
    columns, members = fields.table("searchers", spans), search.members(cast.state)
    columns["slot"] = cast.slots_or_free(columns.pop("agent"))
    searchers = search._searchers = new_table(SearcherRow, len(columns["slot"]))
    lay_over(searchers, columns)
    require(np.array_equal(search.members(cast.state), members), "each member of a search must be a searcher")
    seekers, (left, top, right, bottom) = searchers[searchers["stage"] == SEEKING], rect_of(search._ground)
    x, y = seekers["x"], seekers["y"]
    require((left <= x) & (x < right) & (top <= y) & (y < bottom), "an errand must be on the search's ground")
    search._next_up = fields.number("next_up", index_into(len(searchers), or_none=True))
    search._level_version = BEFORE_ANY_EDIT if fields.flag("is_edited") else cast.state.grid.version
