"""Whether those outside a full range rest against those in it, directly or by way of others who do."""

from waymind.core.arrays import Ints
from waymind.core.jit import helper, inlined
from waymind.core.planar import norm
from waymind.level.clearance import line_is_clear
from waymind.motion.bodies import BodyRow
from waymind.world import lifecycle
from waymind.world.navigation.place_queries import (
    CLOSE_GOALS,
    TOUCHING_RADII,
    are_alike,
    are_goals_close,
    is_at_place,
    shares_range,
)
from waymind.world.places.index import (
    NO_CLAIM,
    WITHDRAWN,
    ClaimIndex,
    ClaimRow,
    begin_search,
    find_claims,
    is_visited,
    visit,
)
from waymind.world.places.packing import Site, count_work
from waymind.world.status import ARRIVED
from waymind.world.store.places import ON_POINT, OUTSIDE, forget_setbacks, want_place
from waymind.world.store.tables import AgentRows, Tables, rows_of

_AT_PLACE_RADII = 0.25


@helper
def review_support(site: Site, tables: Tables, members: Ints, count: int, queue: Ints, now: float) -> None:
    """Those who have parked, and do, have arrived. Those who have arrived, and do not, need another place."""
    index, has_parked, has_settled = site.lookup, False, False
    for at in range(count):
        agent = rows_of(tables, members[at])
        has_parked |= _awaits_support(site, agent)
        has_settled |= _has_settled(site, agent)
    if has_settled:
        _flood(site, tables, queue, False)
        for at in range(count):
            agent = rows_of(tables, members[at])
            if _has_settled(site, agent) and _is_flooded(index, agent):
                lifecycle.arrive(agent, OUTSIDE, agent.place.x, agent.place.y, now)
            elif _has_settled(site, agent):
                if site.packing.state[0].fillers == 0:  # those who shut it out have gone
                    forget_setbacks(agent.place)
                want_place(agent.place)
    if has_parked and _is_filled(site, tables):
        _flood(site, tables, queue, True)
        for at in range(count):
            agent = rows_of(tables, members[at])
            if _awaits_support(site, agent) and _is_flooded(index, agent):
                lifecycle.arrive(agent, OUTSIDE, agent.place.x, agent.place.y, now)


@inlined
def _awaits_support(site: Site, agent: AgentRows) -> bool:
    return _rests_outside(site, agent) and agent.life.status != ARRIVED


@inlined
def _has_settled(site: Site, agent: AgentRows) -> bool:
    return _rests_outside(site, agent) and agent.life.status == ARRIVED


@helper
def _rests_outside(site: Site, agent: AgentRows) -> bool:
    is_outside = agent.place.kind == OUTSIDE and agent.order.settles and not agent.place.wanted
    is_there = is_at_place(agent) and _is_near(agent.body, agent.place.x, agent.place.y)
    return is_outside and is_there and are_alike(site.agent, agent)


@inlined
def _is_near(body: BodyRow, x: float, y: float) -> bool:
    return norm(body.x - x, body.y - y) <= _AT_PLACE_RADII * body.radius


@inlined
def _is_flooded(index: ClaimIndex, agent: AgentRows) -> bool:
    return index.claim_of[agent.slot] != NO_CLAIM and is_visited(index, index.claim_of[agent.slot] + 0)


@helper
def _is_filled(site: Site, tables: Tables) -> bool:
    """Whether all who have claimed the range are there."""
    for at in range(site.packing.state[0].fillers):
        if not _is_there(tables, site.lookup.claims[site.packing.fillers[at]]):
            return False
    return True


@helper
def _is_there(tables: Tables, claim: ClaimRow) -> bool:
    if claim.kind == WITHDRAWN:
        return True
    agent = rows_of(tables, claim.slot)
    return _is_near(agent.body, claim.x, claim.y) and agent.route.count == 0


@helper
def _is_fellow_outside(site: Site, tables: Tables, claim: ClaimRow) -> bool:
    """One who is shut out keeps others from the rim, but must rest against someone itself."""
    if claim.kind == WITHDRAWN:
        return False
    agent = rows_of(tables, claim.slot)
    return agent.place.kind == OUTSIDE and shares_range(site.agent, agent)


@helper
def _list_roots(site: Site, tables: Tables, queue: Ints, only_present: bool) -> int:
    """Visit and count the claims of those who fill the range, or who stand on other points close to it."""
    index, nearby, agent, count = site.lookup, site.packing.nearby, site.agent, 0
    for at in range(site.packing.state[0].fillers):
        if not _is_fellow_outside(site, tables, index.claims[site.packing.fillers[at]]):
            queue[count] = site.packing.fillers[at]
            visit(index, queue[count] + 0, 0.0)
            count += 1
    x, y = agent.order.x, agent.order.y
    for at in range(find_claims(index, x, y, agent.body.radius, CLOSE_GOALS, nearby)):
        claim = index.claims[nearby[at]]
        other = rows_of(tables, claim.slot)
        if (
            other.place.kind == ON_POINT
            and are_goals_close(agent, other)
            and not is_visited(index, nearby[at] + 0)
        ):
            is_on_this_side = line_is_clear(site.where.ground.states, x, y, claim.x, claim.y)
            if is_on_this_side and (_is_there(tables, claim) or not only_present):
                queue[count] = nearby[at]
                visit(index, nearby[at] + 0, 0.0)
                count += 1
    return count


@helper
def _flood(site: Site, tables: Tables, queue: Ints, only_present: bool) -> None:
    """Visit the claims that are joined to the range's by touch: all, or those whose bodies are there."""
    index, nearby = site.lookup, site.packing.nearby
    begin_search(index)
    count = _list_roots(site, tables, queue, only_present)
    done = 0
    while done < count:
        claim, done = index.claims[queue[done]], done + 1
        for at in range(
            find_claims(index, claim.x, claim.y, claim.radius, 1.0 + 0.5 * TOUCHING_RADII, nearby)
        ):
            other = index.claims[nearby[at]]
            if is_visited(index, nearby[at] + 0) or (only_present and not _is_there(tables, other)):
                continue
            if line_is_clear(site.where.ground.states, claim.x, claim.y, other.x, other.y):
                visit(index, nearby[at] + 0, 0.0)
                queue[count] = nearby[at]
                count += 1
    count_work(site.packing, count)
