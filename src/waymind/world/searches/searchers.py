"""A row for each member of a search, and the stages of its errands.

Every errand clears a cell, checks one that was never checked, or is a miss. There are only so many cells, and
a member gives up after a few misses in a row. That is why a search ends.
"""

from typing import NamedTuple, TypeAlias

from waymind.core.arrays import Longs, Record, Table, UInt8, new_table
from waymind.core.jit import helper

# It waits for an errand; has one to see a cell; has glimpsed someone; goes to see who; has given up.
READY, SEEKING, ALERTED, CHECKING, DONE = range(5)

_MOST_MISSES = 3


class SearcherRow(Record):
    slot: int
    stage: UInt8
    misses: UInt8  # errands in a row that ended with their cell unseen
    has_focus: bool
    x: float  # its focus: what it wants to see
    y: float
    due_at: float  # when its errand has taken too long, or since when it has waited for one
    awareness: float  # of whoever it was most aware of at the last step


Searchers: TypeAlias = Table[SearcherRow]


class Errand(NamedTuple):
    """To see a point by walking to a lookout. As a rule they are in one cell."""

    x: float
    y: float
    lookout_x: float
    lookout_y: float
    cost: float


def new_searchers(slots: Longs, now: float) -> Searchers:
    searchers = new_table(SearcherRow, len(slots))
    searchers["slot"], searchers["due_at"], searchers["awareness"] = slots, now, 1.0
    return searchers


@helper
def begin_errand(searcher: SearcherRow, x: float, y: float, due_at: float) -> None:
    searcher.stage = CHECKING if searcher.stage == ALERTED else SEEKING
    searcher.has_focus, searcher.due_at = True, due_at
    searcher.x, searcher.y = x, y


@helper
def end_errand(searcher: SearcherRow, has_seen: bool, now: float) -> None:
    searcher.has_focus = not has_seen  # so that after a miss it tries somewhere else
    searcher.misses = 0 if has_seen else searcher.misses + 1
    searcher.stage, searcher.due_at = READY if searcher.misses < _MOST_MISSES else DONE, now


@helper
def alert(searcher: SearcherRow, x: float, y: float, now: float) -> None:
    searcher.stage, searcher.due_at = ALERTED, now
    searcher.x, searcher.y = x, y


@helper
def give_up(searcher: SearcherRow) -> None:
    searcher.stage, searcher.has_focus = DONE, False


@helper
def note_awareness(searcher: SearcherRow, awareness: float) -> None:
    searcher.awareness = awareness
