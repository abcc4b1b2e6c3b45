"""The tables that kernels share. An agent is one slot in each."""

from collections.abc import Callable
from typing import NamedTuple

from waymind.core.arrays import Table, new_table, with_room
from waymind.core.jit import helper, row_gatherer
from waymind.motion.bodies import BodyRow
from waymind.world.store.crossings import CrossingRow
from waymind.world.store.detours import DetourRow
from waymind.world.store.lives import YIELDING, LifeRow
from waymind.world.store.orders import OrderRow
from waymind.world.store.places import OUTSIDE, PlaceRow
from waymind.world.store.progress import ProgressRow
from waymind.world.store.ranges import RangeRow
from waymind.world.store.routes import RouteRow
from waymind.world.store.turns import TurnRow
from waymind.world.store.yields import YieldRow


class Tables(NamedTuple):
    bodies: Table[BodyRow]
    lives: Table[LifeRow]
    orders: Table[OrderRow]
    routes: Table[RouteRow]
    progress: Table[ProgressRow]
    detours: Table[DetourRow]
    turns: Table[TurnRow]
    crossings: Table[CrossingRow]
    yields: Table[YieldRow]
    ranges: Table[RangeRow]
    places: Table[PlaceRow]


class AgentRows(NamedTuple):
    """One slot's row of each table. They are views, and those that a kernel does not use cost it nothing."""

    slot: int
    body: BodyRow
    life: LifeRow
    order: OrderRow
    route: RouteRow
    progress: ProgressRow
    detour: DetourRow
    turn: TurnRow
    crossing: CrossingRow
    yielding: YieldRow
    range: RangeRow
    place: PlaceRow


rows_of: Callable[[Tables, int], AgentRows] = row_gatherer(AgentRows)  # for kernels alone


@helper
def chain_head_of(agent: AgentRows) -> int:
    """The slot that an agent is making way for in the end, or else its own."""
    return agent.yielding.chain_head if agent.life.yielding == YIELDING else agent.slot


@helper
def waits_for_room(agent: AgentRows) -> bool:
    """Whether it takes turns in its range, and its own has not come."""
    return agent.place.kind == OUTSIDE and not agent.order.settles


def empty_tables() -> Tables:
    _, *rows = AgentRows.__annotations__.values()
    return Tables(*(new_table(row, 0) for row in rows))


def with_slots(tables: Tables, slots: int) -> Tables:
    """Tables of at least so many slots, of which the new ones are all zero."""
    return Tables._make(with_room(table, slots) for table in tables)
