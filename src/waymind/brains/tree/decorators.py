"""Nodes with one child, whose place is the next after their own."""

from typing import Any

from waymind.brains.tree.node import Function, Node, Walk
from waymind.brains.tree.tick import FAILURE, RUNNING, SUCCESS, Status
from waymind.core import checks


class When(Node):
    """Runs its child while `test(tick)` is true, and otherwise fails.

    The test is checked in every tick. Turning false, it interrupts the child. Turning true, it interrupts
    a later sibling in a `Selector`.
    """

    def __init__(self, test: Function, child: Node, *, name: str | None = None) -> None:
        super().__init__([child], name)
        self._test = self._checked_function(test, "the test")

    def _tick(self, walk: Walk, place: int) -> Status:
        if self._passes(self._test, walk.tick):
            return walk.visit(self._children[0], place + 1)
        if place in walk.running:
            walk.abort(place)
        return FAILURE


class Repeat(Node):
    """Runs its child until that has succeeded `times` times, or for ever, and fails if the child does.

    Each round begins in the tick after the last one ended, so an instant child runs once a tick.
    """

    def __init__(self, child: Node, times: int | None = None, *, name: str | None = None) -> None:
        super().__init__([child], name)
        self._times = None if times is None else checks.whole(times, f"the times of {self!r}")

    def _tick(self, walk: Walk, place: int) -> Status:
        if self._times == 0:
            return SUCCESS
        status = walk.visit(self._children[0], place + 1)
        if status is FAILURE:
            return FAILURE
        rounds = walk.running[place] = walk.running.get(place, 0) + (status is SUCCESS)
        return SUCCESS if rounds == self._times else RUNNING


class Cooldown(Node):
    """Runs its child, and then fails for `seconds` from when that ended or was interrupted.

    A child that fails in the tick that it starts has not had its turn, and starts no cooldown.
    """

    def __init__(self, seconds: float, child: Node, *, name: str | None = None) -> None:
        super().__init__([child], name)
        self._seconds = checks.non_negative(seconds, f"the seconds of {self!r}", infinite=True)

    def _tick(self, walk: Walk, place: int) -> Status:
        if not walk.has_reached(walk.cooldowns.get(place, 0.0)):
            return FAILURE
        status = walk.visit(self._children[0], place + 1)
        if status is SUCCESS or (status is FAILURE and place in walk.running):
            walk.cooldowns[place] = walk.now + self._seconds
        return status

    def _abort(self, walk: Walk, place: int, memo: Any) -> None:
        walk.cooldowns[place] = walk.now + self._seconds


class Timeout(Node):
    """Runs its child. If that is still running after `seconds`, it interrupts it and fails."""

    def __init__(self, seconds: float, child: Node, *, name: str | None = None) -> None:
        super().__init__([child], name)
        self._seconds = checks.non_negative(seconds, f"the seconds of {self!r}", infinite=True)

    def _tick(self, walk: Walk, place: int) -> Status:
        if place not in walk.running:
            walk.running[place] = walk.now + self._seconds
        elif walk.has_reached(walk.running[place]):
            walk.abort(place)
            return FAILURE
        return walk.visit(self._children[0], place + 1)


class Invert(Node):
    """Fails when its child succeeds, and succeeds when it fails."""

    def __init__(self, child: Node, *, name: str | None = None) -> None:
        super().__init__([child], name)

    def _tick(self, walk: Walk, place: int) -> Status:
        status = walk.visit(self._children[0], place + 1)
        return FAILURE if status is SUCCESS else SUCCESS if status is FAILURE else RUNNING
