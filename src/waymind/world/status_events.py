"""Turns changes of status into events."""

import numpy as np

from waymind.world.handles.events import Arrived, Stuck, Unreachable
from waymind.world.store.state import State
from waymind.world.store.tables import ARRIVED, STUCK, UNREACHABLE

_EVENTS: dict[int, type[Arrived | Stuck | Unreachable]] = {
    ARRIVED: Arrived,
    STUCK: Stuck,
    UNREACHABLE: Unreachable,
}


def report_statuses(state: State) -> None:
    status, reported = state.tables.orders["status"], state.tables.orders["reported"]
    changed = np.flatnonzero(status != reported)
    if len(changed):
        new = reported[changed] = status[changed]
        for slot, value in zip(changed.tolist(), new.tolist(), strict=True):
            if value in _EVENTS:
                state.events.append(_EVENTS[value](state.handles[slot]))
