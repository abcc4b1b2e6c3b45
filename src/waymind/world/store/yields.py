"""Whom each agent is making way for, and how its own requests have fared. Whether it is, is in its life."""

from waymind.core.arrays import Int32, Longs, Record, Table
from waymind.core.jit import helper
from waymind.motion.bodies import can_hand_on

NEVER_YIELDED = -1.0
_MOST_EVICTIONS = 5


class YieldRow(Record):
    swaps: bool  # whether its route to the pocket leads through the one that it yields to
    evictions: Int32  # how often that same one has sent it away, to get home or in vain
    yielded_at: float  # when it was asked aside or last nudged, or `NEVER_YIELDED`
    rank: int  # what it has borrowed to yield with
    yield_to: int  # a slot
    yield_to_id: int
    chain_head: int  # the slot that all the yielding is for
    gate_x: float  # where it leaves the other's route
    gate_y: float
    next_ask_at: float
    refused_at: float  # when it last met a body that could not make way
    cornered_until: float  # having found no pocket, it is not counted on to make way


@helper
def start_yield(yielding: YieldRow, slot: int, agent_id: int, is_eviction: bool, now: float) -> None:
    yielding.evictions = yielding.evictions + is_eviction if yielding.yield_to_id == agent_id else 0
    yielding.yield_to, yielding.yield_to_id, yielding.yielded_at = slot, agent_id, now


@helper
def has_lost_to(yielding: YieldRow, agent_id: int) -> bool:
    """Whether it must leave another be, since the two would otherwise turn each other out for ever."""
    return yielding.evictions > _MOST_EVICTIONS and yielding.yield_to_id == agent_id


def victors_over(yields: Table[YieldRow]) -> Longs:
    """The slots of those whom some agents have lost to."""
    slots: Longs = yields["yield_to"][yields["evictions"] > _MOST_EVICTIONS]
    return slots


@helper
def borrow_rank(yielding: YieldRow, rank: int, chain_head: int, swaps: bool) -> None:
    """Take the next rank under another's. To swap, it must outrank even that one until it is out."""
    yielding.rank = rank + 4 if swaps else rank - can_hand_on(rank)
    yielding.chain_head, yielding.swaps = chain_head, swaps


@helper
def set_gate(yielding: YieldRow, x: float, y: float) -> None:
    yielding.gate_x, yielding.gate_y = x, y


@helper
def note_yield(yielding: YieldRow, when: float) -> None:
    """Say when it last made way. `NEVER_YIELDED` forgets that it has."""
    yielding.yielded_at = when


@helper
def forget_evictions(yielding: YieldRow) -> None:
    yielding.evictions = 0


@helper
def schedule_ask(yielding: YieldRow, when: float) -> None:
    yielding.next_ask_at = when


@helper
def note_cornered(yielding: YieldRow, until: float) -> None:
    yielding.cornered_until = until


@helper
def note_refusal(yielding: YieldRow, when: float) -> None:
    """Say when a body last could not make way for it. Minus infinity forgets that."""
    yielding.refused_at = when
