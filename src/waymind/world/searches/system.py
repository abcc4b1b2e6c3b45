"""Starts searches, tells a repeated order from a new one, and steps those that are under way."""

import numpy as np

from waymind.core.arrays import Longs
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import DEFAULT_BODY, Body, radius_in_cells
from waymind.motion.bodies import NOBODY
from waymind.world.navigation.orders import DRIFT_CELLS
from waymind.world.perception.system import Perception
from waymind.world.searches.looking import scenery_of
from waymind.world.searches.search import SquadSearch
from waymind.world.searches.watch import Awareness, end_walks, keep_watch
from waymind.world.store.orders import NO_SEARCH, SearchTerms
from waymind.world.store.state import State

_ROUNDING = 1e-9


class Searches(Stateful):
    running: Saved[list[SquadSearch]]
    _by_key: Saved[dict[int, SquadSearch]]  # also those that have ended, while an order may be repeated
    _last_key: Saved[int]

    def __init__(self) -> None:
        self.running, self._by_key, self._last_key = [], {}, NO_SEARCH

    def order(self, state: State, slots: Longs, terms: SearchTerms) -> SquadSearch:
        """If some have this order already, the rest join them. A search that has ended takes in nobody."""
        keys = state.tables.orders["search"][slots]
        for search in self._with_keys(keys):
            if search.terms.is_like(terms, DRIFT_CELLS):
                if not search.has_ended or (keys == search.key).all():
                    search.enlist(state, slots)
                    return search
        self._last_key += 1
        new = SquadSearch(state, self._last_key, terms, _walker_for(state, slots))
        kept = *self.running, *self._with_keys(state.tables.orders["search"])
        self._by_key = {search.key: search for search in (*kept, new)}
        self.running.append(new)
        new.enlist(state, slots)
        return new

    def running_for(self, state: State, slots: Longs) -> list[SquadSearch]:
        searches = self._with_keys(state.tables.orders["search"][slots]) if self.running else []
        return [search for search in searches if not search.has_ended]

    def end_walks(self, state: State) -> None:
        """Call it before statuses are reported."""
        for search in self.running:
            end_walks(state.tables, search.squad, state.time)

    def advance(self, state: State, perception: Perception, dt: float) -> None:
        """Call it after sensing, so that a cell is cleared by the same look that would find someone there."""
        awareness, scenery = Awareness(perception.sensors, *perception.all_contacts), scenery_of(state.grid)
        for search in self.running:
            if search.has_ended:
                continue
            search.catch_up_with_level(state)
            search.send_next(state, perception.sensors)
            spotted_id, next_up, searching = keep_watch(
                state.tables, search.squad, awareness, scenery, state.time, dt
            )
            search.call_next(next_up)
            is_late = state.time + _ROUNDING >= search.began_at + search.terms.timeout
            if spotted_id != NOBODY or not searching or is_late:
                search.end(state, spotted_id)
        self.running = [search for search in self.running if not search.has_ended]

    def _with_keys(self, keys: Longs) -> list[SquadSearch]:
        return [self._by_key[key] for key in np.unique(keys).tolist() if key != NO_SEARCH]


def _walker_for(state: State, slots: Longs) -> Body:
    """The target is taken to go wherever an ordinary body can, or any member."""
    options_ids = np.unique(state.tables.routes["body_options_id"][slots]).tolist()
    keys = {key for options_id in options_ids for key in state.plan_options[options_id].body.keys}
    radius = state.tables.bodies["radius"][slots].min(initial=radius_in_cells(DEFAULT_BODY, state.frame))
    return Body(float(radius) * state.frame.cell_size, keys=keys)
