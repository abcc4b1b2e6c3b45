"""Each agent's place in the queue at a crossing or a passage. Whether its turn has come is in its life."""

import math

from waymind.core.arrays import Record
from waymind.core.jit import helper

NO_EXIT = -1


class TurnRow(Record):
    queued_at: float  # the earlier goes first; infinite while it is in no queue
    occupant: int  # the slot of one who stands in the lane that it has been granted
    passage_exit: int  # the last portal of the passage that it has asked for
    passage_asked_at: float


@helper
def join_queue(turn: TurnRow, when: float) -> None:
    """One that asks again, with a new route, keeps its place."""
    turn.queued_at = min(turn.queued_at, when)


@helper
def requeue(turn: TurnRow, when: float) -> None:
    turn.queued_at = when


@helper
def leave_queue(turn: TurnRow) -> None:
    turn.queued_at = math.inf


@helper
def note_occupant(turn: TurnRow, occupant: int) -> None:
    turn.occupant = occupant


@helper
def note_passage(turn: TurnRow, exit: int, asked_at: float) -> None:
    turn.passage_exit, turn.passage_asked_at = exit, asked_at
