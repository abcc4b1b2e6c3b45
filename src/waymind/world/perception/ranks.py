"""Picks the nearest of many, in linear time."""

from typing import TypeAlias

from waymind.core.arrays import Record, Table
from waymind.core.jit import helper
from waymind.motion.bodies import BodyRow


class RankRow(Record):
    distance: float  # or anything that grows with it
    agent_id: int  # which settles a tie


Ranks: TypeAlias = Table[RankRow]
Rank: TypeAlias = tuple[float, int]


@helper
def squared_distance(one: BodyRow, other: BodyRow) -> float:
    return (one.x - other.x) * (one.x - other.x) + (one.y - other.y) * (one.y - other.y)


@helper
def is_ahead(distance: float, agent_id: int, other: Rank) -> bool:
    return (distance < other[0]) | ((distance == other[0]) & (agent_id < other[1]))


@helper
def rank_at(ranks: Ranks, count: int, place: int) -> Rank:
    """What would be at a place if the first `count` rows were sorted. It shuffles them: Hoare's selection."""
    low, high, dice = 0, count - 1, count
    while low < high:
        dice = (dice * 48271 + 1) % 2147483647  # a fixed pivot would be slow on a line of agents
        row = ranks[low + dice % (high - low + 1)]
        pivot, left, right = (row.distance, row.agent_id), low, high
        while left <= right:
            one, other = ranks[left], ranks[right]
            if is_ahead(one.distance, one.agent_id, pivot):
                left += 1
            elif is_ahead(pivot[0], pivot[1], (other.distance, other.agent_id)):
                right -= 1
            else:
                one.distance, other.distance = other.distance, one.distance
                one.agent_id, other.agent_id = other.agent_id, one.agent_id
                left, right = left + 1, right - 1
        if right < place:
            low = left
        if place < left:
            high = right
    return ranks[place].distance, ranks[place].agent_id
