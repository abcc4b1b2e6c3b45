"""Reports each noise to those whom it carries to."""

from collections import deque

import numpy as np

from waymind.core.arrays import Floats, Longs, new_table
from waymind.core.atomic import atomically
from waymind.core.stateful import Saved, Stateful
from waymind.world.perception.contacts import ContactRow
from waymind.world.perception.sensors import Sensors
from waymind.world.perception.sound import distances_by_air
from waymind.world.perception.system import Perception
from waymind.world.store.reports import Noise, NoiseReport
from waymind.world.store.state import State


class Hearing(Stateful):
    noises: Saved[deque[Noise]]  # made since the last step

    def __init__(self) -> None:
        self.noises = deque()

    def disown(self, ids: set[int]) -> None:
        """Make the noises of some agents nobody's, so that none is remembered by one."""
        self.noises = deque(
            noise._replace(source_id=None) if noise.source_id in ids else noise for noise in self.noises
        )

    def spread_noises(self, state: State, perception: Perception) -> None:
        """Report each noise to all who hear it, and let them remember where its source was."""
        while self.noises:
            noise, ids = self.noises[0], state.tables.bodies["id"]
            x, y = state.frame.to_cells(noise.point, "point")
            source = None if noise.source_id is None else state.slot_of.get(noise.source_id)
            slots, distances = _listeners(state, perception.sensors, x, y, noise.loudness, source)
            if source is not None and len(slots):
                news = new_table(ContactRow, 1)
                news["target"], news["target_id"], news["by_sound"] = source, noise.source_id, True
                news["time"], news["x"], news["y"] = state.time, x, y
                perception.tell(state, slots, news)
            listeners = zip(ids[slots].tolist(), (distances * state.frame.cell_size).tolist(), strict=True)
            atomically((state.reports.append, NoiseReport(noise, list(listeners))), (self.noises.popleft,))


def _listeners(
    state: State, sensors: Sensors, x: float, y: float, loudness: float, source: int | None
) -> tuple[Longs, Floats]:
    """The slots that hear a noise, other than its source's, and how many cells it travels to each."""
    bodies = state.tables.bodies
    reaches = sensors["hearing"][: len(bodies)] * (loudness / state.frame.cell_size)
    if source is not None:
        reaches[source] = 0.0
    may_hear = reaches > 0
    if not state.grid.links["is_instant"].any():
        may_hear &= (bodies["x"] - x) ** 2 + (bodies["y"] - y) ** 2 <= reaches**2
    slots = np.flatnonzero(may_hear)
    if not len(slots):
        return slots, np.zeros(0)
    ears = np.column_stack([bodies["x"][slots], bodies["y"][slots]])
    distances = distances_by_air(state.grid, x, y, ears, float(reaches[slots].max()))
    hears = distances <= reaches[slots]
    return slots[hears], distances[hears]
