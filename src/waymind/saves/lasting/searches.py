"""A squad's search: its terms, its members and the ground that they have cleared. Errands are chosen anew."""

import math

import numpy as np

from waymind.level.body import Body
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.motion.bodies import NOBODY
from waymind.saves.lasting.formations import KEY
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record, rect_record
from waymind.saves.spans import COUNT, FLAG, ID_OR_NONE, MAGNITUDE_OR_INFINITY, TIME, require
from waymind.saves.writer import Writer
from waymind.world.handles.search import Search
from waymind.world.searches.ground import Ground, rect_of
from waymind.world.searches.search import SquadSearch
from waymind.world.searches.searchers import new_searchers
from waymind.world.store.orders import NO_SEARCH, SearchTerms

_LENGTHS = "radius", "target_speed", "timeout"


def search_record(search: SquadSearch, out: Writer) -> Record:
    terms, ground = search.terms, search._ground
    return Record(
        {name: getattr(terms, name) for name in _LENGTHS},
        key=search.key,
        point=terms[:2],
        target_id=terms.target_id,
        began_at=search.began_at,
        ended_at=search.ended_at,
        members=out.ids_at(search.members(out.state)),
        walker=search._walker,
        rect=rect_record(rect_of(ground)),
        walks=ground.walks,
        cleared=ground.cleared,
        glimpsed=ground.glimpsed,
    )


def read_searches(part: Reader) -> None:
    cast = part.cast
    system, orders = cast.sim._searches, cast.state.tables.orders
    searches = [_search_in(fields, cast) for fields in part.records("searches")]
    for search in sorted(searches, key=lambda each: each.key):
        slots = search._searchers["slot"]
        is_apart = search.key not in system._by_key and (orders["search"][slots] == NO_SEARCH).all()
        require(is_apart and not orders["is_leg"][slots].any(), "a search must have its own key and members")
        orders["search"][slots] = system._last_key = search.key
        system._by_key[search.key] = search
        system.running += [] if search.has_ended else [search]
        handle = cast.world._roster._searches[search.key] = cast.search(search.key)
        Search.__init__(handle, cast.sim, search)


def _search_in(fields: Fields, cast: Cast) -> SquadSearch:
    state, search = cast.state, object.__new__(SquadSearch)
    search.key, search._walker = fields.number("key", KEY), fields.of("walker", Body)
    state.plan_options.planner.profile(search._walker)  # only to refuse a body that does not suit the level
    x, y = fields.point("point", cast.extent.x, cast.extent.y)
    radius, speed, timeout = (fields.number(name, MAGNITUDE_OR_INFINITY) for name in _LENGTHS)
    search.terms = SearchTerms(x, y, radius, speed, timeout, fields.number("target_id", ID_OR_NONE))
    search.began_at = fields.number("began_at", TIME._replace(high=state.time))
    search.ended_at = fields.number("ended_at", TIME._replace(low=search.began_at, high=math.inf))
    rect = fields.rect("rect", state.frame)
    require(min(rect.shape) > 0, "a search must have some ground")
    grids = ("walks", MAGNITUDE_OR_INFINITY), ("cleared", FLAG), ("glimpsed", FLAG)
    search._ground = Ground(
        rect.left, rect.top, *(fields.array(name, span, rect.shape) for name, span in grids)
    )
    slots = cast.slots_of(fields.array("members", COUNT, (None,)), f"{fields.name}.members")
    require(len(np.unique(slots)) == len(slots), "a search must list each member once")
    search._searchers, search._next_up = new_searchers(slots, state.time), NOBODY
    search._level_version = BEFORE_ANY_EDIT
    return search
