"""One search: its ground, its members, and the orders that it gives them."""

import math

import numpy as np

from waymind.core.arrays import FloatGrid, Longs, joined
from waymind.core.atomic import atomically, see_through
from waymind.core.jit import kernel, trusting
from waymind.core.stateful import Saved, Stateful
from waymind.level.body import Body, keys_of
from waymind.motion.bodies import NOBODY
from waymind.paths.planner import WALKING_RULES
from waymind.world import lifecycle
from waymind.world.navigation.orders import give_order
from waymind.world.perception.sensors import Sensors
from waymind.world.searches.errands import choose_errand
from waymind.world.searches.ground import Ground, likelihood_of, no_ground, with_walks
from waymind.world.searches.searchers import (
    ALERTED,
    Errand,
    Searchers,
    begin_errand,
    give_up,
    new_searchers,
)
from waymind.world.searches.watch import Squad
from waymind.world.store.lives import GO, REST
from waymind.world.store.orders import Order, SearchTerms
from waymind.world.store.reports import SearchReport
from waymind.world.store.state import State
from waymind.world.store.tables import Tables, rows_of

# An errand is a miss once it has taken so many times its walk, and so many seconds more.
_SLOWEST_WALK, _SPARE_SECONDS = 3.0, 5.0


class SquadSearch(Stateful):
    key: Saved[int]  # which its members' orders bear, even after its end
    terms: Saved[SearchTerms]
    began_at: Saved[float]
    ended_at: Saved[float]  # infinite until then
    _walker: Saved[Body]  # what the target is taken to be
    _level_version: Saved[int]  # that the ground was walked on
    _ground: Saved[Ground]
    _searchers: Saved[Searchers]
    _next_up: Saved[int]  # the searcher who gets an errand in the next step

    def __init__(self, state: State, key: int, terms: SearchTerms, walker: Body) -> None:
        self.key, self.terms, self._walker = key, terms, walker
        self.began_at, self.ended_at = state.time, math.inf
        self._ground = no_ground(int(terms.x), int(terms.y))
        self._searchers, self._next_up = new_searchers(np.zeros(0, np.int64), state.time), NOBODY
        self._walk_ground(state)

    @property
    def has_ended(self) -> bool:
        return self.ended_at < math.inf

    @property
    def squad(self) -> Squad:
        return Squad(self.key, self.terms.target_id, self._searchers, self._ground)

    def members(self, state: State) -> Longs:
        slots = self._searchers["slot"]
        return slots.compress(state.tables.orders["search"][slots] == self.key)

    def likelihood(self, state: State) -> FloatGrid:
        return likelihood_of(self._ground, state.grid.states, self._front(state), state.frame.cells_per_tile)

    def enlist(self, state: State, slots: Longs) -> None:
        """Give the order to those who do not have it."""
        keys = state.tables.orders["search"]
        slots = slots[keys[slots] != self.key]
        if not len(slots):
            return
        kept = self._searchers[keys[self._searchers["slot"]] == self.key]
        searchers = joined(kept, new_searchers(np.unique(slots), state.time))

        def change() -> None:
            self._searchers, self._next_up = searchers, NOBODY
            give_order(state, slots, Order(REST, search=self.key))
            _stop_to_look(state.tables, slots, state.time)

        see_through(change)

    def catch_up_with_level(self, state: State) -> None:
        if self._level_version != state.grid.version:
            if state.grid.changes_since(self._level_version, keys_of(self._walker)):
                self._walk_ground(state)
            self._level_version = state.grid.version

    def call_next(self, index: int) -> None:
        self._next_up = index

    def send_next(self, state: State, sensors: Sensors) -> None:
        """Give one member an errand. A choice takes a flood, so there is at most one in a step."""
        index, self._next_up = self._next_up, NOBODY
        if index == NOBODY:
            return
        slot = int(self._searchers[index]["slot"])
        if state.tables.orders[slot]["search"] != self.key:
            return
        errand = self._errand_for(state, sensors, index)
        if errand is None:
            _give_up(self._searchers, index)
            return
        lookout = np.array([[errand.lookout_x, errand.lookout_y]])
        give_order(state, np.array([slot]), Order(GO, search=self.key, afresh=True), lookout)
        _begin_errand(state.tables, self._searchers, index, errand, state.time)

    def end(self, state: State, spotted_id: int) -> None:
        slots = self.members(state)
        give_order(state, slots, Order(REST, search=self.key, afresh=True))
        report = SearchReport(
            state.tables.bodies["id"][slots].tolist(), None if spotted_id == NOBODY else spotted_id
        )
        atomically((setattr, self, "ended_at", state.time), (state.reports.append, report))

    def _errand_for(self, state: State, sensors: Sensors, index: int) -> Errand | None:
        searchers, searcher = self._searchers, self._searchers[index]
        slot = int(searcher["slot"])
        if searcher["stage"] == ALERTED:
            body, focus = state.tables.bodies[slot], (float(searcher["x"]), float(searcher["y"]))
            return Errand(*focus, *focus, math.dist(focus, (body["x"], body["y"])))
        is_member = state.tables.orders["search"][searchers["slot"]] == self.key
        bound = searchers[is_member & searchers["has_focus"]]
        taken = np.column_stack([bound["x"], bound["y"]])
        return choose_errand(state, sensors, slot, self._ground, self._front(state), taken)

    def _front(self, state: State) -> float:
        """How far the target may have walked."""
        seconds = min(state.time, self.ended_at) - self.began_at
        return self.terms.target_speed * seconds if seconds else 0.0

    def _walk_ground(self, state: State) -> None:
        planner, (x, y, radius, speed, _, _) = state.plan_options.planner, self.terms
        lattice = planner.lattice(planner.profile(self._walker))  # as a rule the members', and so at hand
        if not (lattice.uniform and lattice.least_cost == 1.0):
            lattice = planner.lattice(planner.profile(self._walker, ignores_terrain=True))
        limit = radius if speed else 0.0
        nodes, walks, _, _ = planner.flood(lattice, WALKING_RULES, (x, y), limit)
        if not len(nodes) and (free := _free_point_near(state, x, y)):
            nodes, walks, _, _ = planner.flood(lattice, WALKING_RULES, free, limit)
        rows, columns = np.divmod(nodes, lattice.columns)
        self._ground = with_walks(self._ground, columns, rows, walks, self._front(state))
        self._level_version = state.grid.version


def _free_point_near(state: State, x: float, y: float) -> tuple[float, float] | None:
    """For a target that was last seen on a fence, or in a doorway that is now shut."""
    point = state.level.nearest_free(state.frame.to_world(x, y))
    return None if point is None else state.frame.to_cells(point, "point")


@kernel
@trusting
def _stop_to_look(tables: Tables, slots: Longs, now: float) -> None:
    for slot in slots:
        lifecycle.stop_to_look(rows_of(tables, slot), now)


@kernel
@trusting
def _begin_errand(tables: Tables, searchers: Searchers, index: int, errand: Errand, now: float) -> None:
    speed = tables.bodies[searchers[index].slot].max_speed
    seconds = _SLOWEST_WALK * errand.cost / speed if speed > 0.0 else 0.0
    begin_errand(searchers[index], errand.x, errand.y, now + seconds + _SPARE_SECONDS)


@kernel
@trusting
def _give_up(searchers: Searchers, index: int) -> None:
    give_up(searchers[index])
