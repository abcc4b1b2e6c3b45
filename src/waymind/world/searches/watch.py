"""What members do in every step: they look, notice whom they glimpse or spot, and finish errands."""

import math
from typing import NamedTuple

from waymind.core.jit import helper, kernel, trusting
from waymind.motion import controls
from waymind.motion.bodies import NOBODY
from waymind.world import lifecycle
from waymind.world.perception.contacts import Contacts, Runs
from waymind.world.perception.sensors import Sensors
from waymind.world.searches.ground import Ground, holds
from waymind.world.searches.looking import Scenery, bearing_of, clear_view, sweep_toward
from waymind.world.searches.searchers import (
    ALERTED,
    CHECKING,
    DONE,
    READY,
    SEEKING,
    SearcherRow,
    Searchers,
    alert,
    end_errand,
    note_awareness,
)
from waymind.world.status import ARRIVED, STUCK, UNREACHABLE
from waymind.world.store.lives import GO
from waymind.world.store.tables import AgentRows, Tables, rows_of


class Squad(NamedTuple):
    """A searcher is a member for as long as its order bears the search's key."""

    key: int
    target_id: int
    searchers: Searchers
    ground: Ground


class Awareness(NamedTuple):
    sensors: Sensors
    contacts: Contacts
    runs: Runs


@kernel
@trusting
def end_walks(tables: Tables, squad: Squad, now: float) -> None:
    """Have those stand who will get no farther. The game gave no goal, so it hears of no arrival."""
    for searcher in squad.searchers:
        agent = rows_of(tables, searcher.slot)
        status = agent.life.status
        if agent.order.search == squad.key and agent.life.order == GO:
            if status in (ARRIVED, UNREACHABLE, STUCK) or searcher.stage == DONE:
                lifecycle.stop_to_look(agent, now)


@kernel
@trusting
def keep_watch(
    tables: Tables, squad: Squad, awareness: Awareness, scenery: Scenery, now: float, dt: float
) -> tuple[int, int, int]:
    """Returns the id of one who is spotted, the searcher next due an errand, and how many still search."""
    spotted_id, next_up, since, searching = NOBODY, NOBODY, math.inf, 0
    for index in range(len(squad.searchers)):
        searcher = squad.searchers[index]
        agent, sensor = rows_of(tables, searcher.slot), awareness.sensors[searcher.slot]
        if agent.order.search != squad.key or not sensor.looks:
            continue
        bearing = clear_view(squad.ground, scenery, agent.body, sensor)
        _review_errand(searcher, squad.ground, agent.life.order != GO and math.isnan(bearing), now)
        other, how_aware, is_seen = _most_noticed(tables, squad, awareness, searcher.slot)
        if is_seen:
            spotted_id = tables.bodies[other].id
        elif how_aware > searcher.awareness:  # which only rises for one who is in view
            _glimpse(searcher, squad.ground, tables.bodies[other].x, tables.bodies[other].y, now)
        note_awareness(searcher, how_aware)
        _turn_head(agent, searcher, bearing, dt)
        searching += searcher.stage != DONE
        if searcher.stage in (READY, ALERTED) and searcher.due_at < since:
            next_up, since = index, searcher.due_at
    return spotted_id, next_up, searching


@helper
def _review_errand(searcher: SearcherRow, ground: Ground, has_looked_round: bool, now: float) -> None:
    is_over = has_looked_round or now > searcher.due_at
    if searcher.stage == SEEKING:
        is_cleared = ground.cleared[int(searcher.y) - ground.top, int(searcher.x) - ground.left]
        if is_cleared or is_over:
            end_errand(searcher, is_cleared, now)
    elif searcher.stage == CHECKING and is_over:
        end_errand(searcher, True, now)


@helper
def _most_noticed(tables: Tables, squad: Squad, awareness: Awareness, slot: int) -> tuple[int, float, bool]:
    """Of those whom the squad is after: the slot that a member is most aware of, how much, and if seen."""
    run, found, most = awareness.runs[slot], NOBODY, 0.0
    for contact in awareness.contacts[run.first : run.first + run.count]:
        is_fellow = tables.orders[contact.target].search == squad.key  # those with no team notice each other
        if squad.target_id in (NOBODY, contact.target_id) and not is_fellow:
            if contact.seen:
                return int(contact.target), 1.0, True
            if contact.awareness > most:
                found, most = int(contact.target), contact.awareness
    return found, most, False


@helper
def _glimpse(searcher: SearcherRow, ground: Ground, x: float, y: float, now: float) -> None:
    """A glance clears a cell, but spotting takes time. So a member goes to see what it half saw."""
    cell = int(y) - ground.top, int(x) - ground.left
    if holds(ground, int(x), int(y)) and not ground.glimpsed[cell]:
        ground.glimpsed[cell] = True
        alert(searcher, x, y, now)


@helper
def _turn_head(agent: AgentRows, searcher: SearcherRow, bearing: float, dt: float) -> None:
    body, is_walking = agent.body, agent.life.order == GO
    if is_walking and not body.strafes:
        controls.aim_facing(body, math.nan)
    elif searcher.stage == ALERTED or (searcher.stage == CHECKING and is_walking):
        controls.aim_facing(body, bearing_of(searcher.x - body.x, searcher.y - body.y))
    else:
        sweep_toward(body, bearing, dt)
