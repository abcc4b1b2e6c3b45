"""The Moving AI maps and their queries."""

import numpy as np

import waymind as wm

GAME_MAPS = ["den520d", "brc202d", "Aftershock", "Boston_0_512"]
HARD_MAPS = ["8room_000", "random512-10-0"]


class Maps:
    def __init__(self, folder):
        self.folder = folder

    def level(self, name):
        return wm.load_level(self.folder / f"{name}.map")

    def queries(self, name, count=100):
        """Evenly spaced rows, each a start cell, a goal cell and the published optimum."""
        rows = [
            line.split() for line in (self.folder / f"{name}.map.scen").read_text().splitlines()[1:] if line
        ]
        picked = [rows[index] for index in np.linspace(0, len(rows) - 1, count).astype(int)]
        return [((int(r[4]), int(r[5])), (int(r[6]), int(r[7])), float(r[8])) for r in picked]


def free_points(level, count, rng):
    return rng.choice(np.argwhere(level.cell_states == 0), count, replace=False)[:, ::-1] + 0.5
