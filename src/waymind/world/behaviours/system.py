"""The steering pass. It keeps the rows of behaviours, and feeds in the velocities that Python computes."""

import numpy as np

from waymind.core import checks
from waymind.core.arrays import ByteGrid, Flags, Longs, Points, are_equal
from waymind.core.stateful import Saved, Stateful
from waymind.core.threads import run_in_parts
from waymind.level.directions import DX, DY
from waymind.motion.bodies import Bodies
from waymind.motion.spatial_hash import new_found
from waymind.paths.records import NO_HEADING
from waymind.steering.behaviours import Steered
from waymind.world.behaviours import blend
from waymind.world.behaviours.blend import BehaviourRow, PointRow, Setting
from waymind.world.behaviours.drafting import Draft, Feed
from waymind.world.behaviours.repeats import find_repeats
from waymind.world.store.arena import Arena
from waymind.world.store.lives import STEER
from waymind.world.store.orders import Order
from waymind.world.store.state import State

_STEPS = np.zeros((256, 2))  # to the next cell, for each of a field's headings
_STEPS[:8] = np.column_stack([DX, DY])


class Behaviours(Stateful):
    in_use: Saved[bool]
    feeds: Saved[dict[int, Feed]]  # by the key that their rows hold
    _seed: Saved[int]
    _rows: Saved[Arena[BehaviourRow]]
    _points: Saved[Arena[PointRow]]
    _last_key: Saved[int]

    def __init__(self, seed: int) -> None:
        self.in_use = False
        self.feeds = {}
        self._seed = seed
        self._rows, self._points = Arena(BehaviourRow), Arena(PointRow)
        self._last_key = 0

    def store(self, state: State, draft: Draft) -> Order:
        """Keep a draft's rows, and return the order that refers to them. It must be given next."""
        rows, width = draft.rows, draft.rows.shape[1]
        # Rows that no step writes to, and that are the same for all, are stored once.
        is_shared = not (draft.paths or draft.feeds) and (len(rows) == 1 or are_equal(rows[1:], rows[:-1]))
        rows = rows[:1] if is_shared else rows
        self._rows.reserve(rows.size, state.tables.orders)
        self._points.reserve(sum(map(len, draft.paths.values())), self._rows.rows)
        for offset, points in draft.paths.items():
            rows["first"][:, offset], rows["count"][:, offset] = self._points.append(points), len(points)
        for feed in draft.feeds:
            self._last_key = self._last_key % (2**31 - 1) + 1
            self.feeds[self._last_key] = feed
            rows["feed"][:, feed.offset] = self._last_key
        self.in_use = True
        first = self._rows.append(rows.ravel())
        return Order(STEER, first=first, behaviours=width, stride=0 if is_shared else width)

    def carry_over(self, state: State, slots: Longs, order: Order) -> Flags:
        """Which agents are steered by a blend like the one just stored. They go on where they were in it."""
        is_same = np.zeros(len(slots), np.bool_)
        find_repeats(
            state.tables.lives, state.tables.orders, self._rows.rows, self._points.rows, slots, order, is_same
        )
        return is_same

    def call_functions(self, state: State, dt: float) -> None:
        """Ask users' functions. This comes first, so that an error in one leaves no half step."""
        for key, feed in list(self.feeds.items()):
            if feed.function is not None and len(slots := self._prune(state, key, feed)):
                name, result = "a steering function's result", feed.function(_as_steered(state, slots, dt))
                velocities = checks.one_or_each(checks.points(result, name), len(slots), name)
                # The function may have given orders or removed agents, so only now are the rows looked up.
                is_fed = self._are_fed_by(state, slots, key, feed)
                velocities = np.broadcast_to(velocities / state.frame.cell_size, (len(slots), 2))
                self._write_velocities(state, slots[is_fed], feed, velocities[is_fed])

    def steer(self, state: State, dt: float) -> None:
        """Set the desired velocity of every steered agent."""
        tables, behaviours = state.tables, self._rows.rows
        for key, feed in list(self.feeds.items()):
            if feed.headings is not None:
                slots = self._prune(state, key, feed)
                self._write_velocities(
                    state, slots, feed, _down_the_field(feed.headings, tables.bodies[slots])
                )
        setting = Setting(state.bins, state.walls, self._points.rows, self._seed, state.time, dt)

        def work(_: int, start: int, stop: int) -> None:
            found = new_found()
            blend.steer(tables.bodies, tables.lives, tables.orders, behaviours, setting, found, start, stop)

        run_in_parts(work, int(state.bins.summary["count"][0]), state.threads, blend.GRAIN)

    def _are_fed_by(self, state: State, slots: Longs, key: int, feed: Feed) -> Flags:
        """Which slots still have the order that a feed came with."""
        orders = state.tables.orders
        is_fed: Flags = orders["count"][slots] > feed.offset
        is_fed[is_fed] = self._rows.rows["feed"][orders["first"][slots[is_fed]] + feed.offset] == key
        return is_fed

    def _prune(self, state: State, key: int, feed: Feed) -> Longs:
        """Drop the slots that have had other orders, and the feed with the last. Returns those left."""
        feed.slots = feed.slots[self._are_fed_by(state, feed.slots, key, feed)]
        if not len(feed.slots):
            del self.feeds[key]
        return feed.slots

    def _write_velocities(self, state: State, slots: Longs, feed: Feed, velocities: Points) -> None:
        rows, at = self._rows.rows, state.tables.orders["first"][slots] + feed.offset
        rows["x"][at], rows["y"][at] = velocities.T


def _as_steered(state: State, slots: Longs, dt: float) -> Steered:
    bodies, frame = state.tables.bodies[slots], state.frame
    positions = frame.many_to_world(np.column_stack([bodies["x"], bodies["y"]]))
    velocities = np.column_stack([bodies["vx"], bodies["vy"]]) * frame.cell_size
    return Steered(
        bodies["id"].copy(), positions, velocities, bodies["max_speed"] * frame.cell_size, state.time, dt
    )


def _down_the_field(headings: ByteGrid, bodies: Bodies) -> Points:
    """Velocities that head for the middle of the next cell, and ease into that of a goal."""
    positions = np.column_stack([bodies["x"], bodies["y"]])
    cells = positions.astype(np.intp)
    heading = headings[cells[:, 1], cells[:, 0]]
    offsets = (cells + 0.5 + _STEPS[heading] - positions) * (heading != NO_HEADING)[:, None]
    return np.asarray(offsets * (bodies["top_speed"] / np.hypot(*offsets.T).clip(0.5))[:, None])
