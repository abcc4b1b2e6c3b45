"""Nodes with several children."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from waymind.brains.tree.decorators import When
from waymind.brains.tree.node import Function, Node, Walk
from waymind.brains.tree.tick import FAILURE, RUNNING, SUCCESS, Status, Tick
from waymind.core.errors import bad_input

_NO_CHOICE = (-1, ())


class Sequence(Node):
    """Runs its children in turn, and fails as soon as one does. A running child is resumed."""

    def __init__(self, *children: Node, name: str | None = None) -> None:
        super().__init__(children, name)

    def _tick(self, walk: Walk, place: int) -> Status:
        for index in range(walk.running.get(place, 0), len(self._children)):
            if place in walk.running:  # now, since the child may save the world
                walk.running[place] = index
            status = walk.visit(self._children[index], place + self._offsets[index])
            if status is not SUCCESS:
                walk.running[place] = index
                return status
        return SUCCESS


class Parallel(Node):
    """Runs all its children at once, until each has succeeded. If one fails, it interrupts the rest."""

    def __init__(self, *children: Node, name: str | None = None) -> None:
        super().__init__(children, name)

    def _tick(self, walk: Walk, place: int) -> Status:
        is_starting, outcome = place not in walk.running, SUCCESS
        for child, offset in zip(self._children, self._offsets, strict=True):
            if is_starting or place + offset in walk.running:
                status = walk.visit(child, place + offset)
                if status is FAILURE:
                    walk.abort(place)
                    return FAILURE
                if status is RUNNING:
                    outcome = RUNNING
        return outcome


class _Choice(Node):
    """Tries children in some order until one does not fail. One before the running child is its rival.

    A rival displaces the running child only when it acts, so one that fails on a test or a cooldown
    disturbs nothing. One that acted and failed at once in the last tick is likely to again, and would
    starve the running child: it displaces that only once it has not failed.

    The memo is the running child's index, and the indices of such rivals.
    """

    def _order(self, tick: Tick, current: int) -> Iterable[int]:
        """The indices of the children to try. `current` is that of the running one, or -1."""
        raise NotImplementedError

    def _tick(self, walk: Walk, place: int) -> Status:
        current, misfired = walk.running.get(place, _NO_CHOICE)
        incumbent = place + self._offsets[current] if current >= 0 else None
        misfiring: tuple[int, ...] = ()
        for index in self._order(walk.tick, current):
            is_rival, acts = index != current and incumbent in walk.running, walk.acts
            if is_rival and index not in misfired:
                walk.displaced = incumbent
            status = walk.visit(self._children[index], place + self._offsets[index])
            if is_rival:
                walk.displaced = None
            if status is not FAILURE:
                if is_rival and incumbent is not None:
                    walk.abort(incumbent)
                walk.running[place] = index, misfiring
                return status
            if walk.acts > acts and index != current:
                misfiring += (index,)
        return FAILURE


class Selector(_Choice):
    """Tries its children in turn, and succeeds as soon as one does.

    A running child is resumed, but each `When` before it is tried first in every tick, and may interrupt it.
    """

    def __init__(self, *children: Node, name: str | None = None) -> None:
        super().__init__(children, name)
        self._whens = tuple(index for index, child in enumerate(children) if isinstance(child, When))

    def _order(self, tick: Tick, current: int) -> Iterable[int]:
        earlier = self._whens[: bisect_left(self._whens, current)]
        return (*earlier, *range(max(current, 0), len(self._children)))


class Utility(_Choice):
    """Scores its children in every tick, and runs the highest that does not fail.

    A better one interrupts the running child. A tie goes to the running child, or else to the first.

    Args:
        choices: Each is `(score, child)`, where `score(tick)` returns a number.
    """

    def __init__(self, *choices: tuple[Function, Node], name: str | None = None) -> None:
        for number, choice in enumerate(choices, 1):
            if not isinstance(choice, tuple | list) or len(choice) != 2:
                label = f"choice {number} of Utility" + (f" {name!r}" if name else "")
                raise bad_input(label, "a pair (score, child)", choice)
        super().__init__((child for _, child in choices), name)
        self._scores = tuple(
            self._checked_function(score, f"score {number}") for number, (score, _) in enumerate(choices, 1)
        )

    def _order(self, tick: Tick, current: int) -> Iterable[int]:
        ranks = []
        for index, score in enumerate(self._scores):
            value = score(tick)
            if not _is_number(value):
                raise bad_input(f"the score for {self._children[index]!r} in {self!r}", "a number", value)
            ranks.append((-float(value), index != current, index))
        ranks.sort()
        return [rank[2] for rank in ranks]


def _is_number(value: Any) -> bool:
    try:
        return not math.isnan(value)
    except (TypeError, ValueError, OverflowError):
        return False
