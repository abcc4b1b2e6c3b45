"""Keeps the trajectories of a world's agents, as a table with a row for each agent in each frame."""

import contextlib
import math
import os
from pathlib import Path

import numpy as np

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.limits import MAX_MAGNITUDE
from waymind.core.parquet import Columns, write_parquet
from waymind.world.world import World

_SHORTEST_INTERVAL = 1e-9  # seconds, so that a frame's number fits in 64 bits
_ROUNDING = 1e-6  # frames: six steps of 1/60 add up to just under 0.1


class Recorder:
    """Records every agent of a world as it is stepped, from now until `stop`.

    Frame 0 is the world as it is now, and frame n the first moment at which `n * every` seconds have passed.
    It changes nothing in the world, and is no part of a copy.

    Args:
        world: What to record.
        every: The seconds from one frame to the next, in the world's time.
    """

    def __init__(self, world: World, every: float = 0.1) -> None:
        self._world = checks.instance(world, "world", World)
        self._every = checks.between(every, "every", _SHORTEST_INTERVAL, MAX_MAGNITUDE)
        self._start = world.time
        self._frames = [(0, self._snapshot(0))]
        world._watchers.append(self._watch)  # noqa: SLF001

    def __repr__(self) -> str:
        return f"<Recorder of {len(self._frames)} frames, every {self._every:g} s>"

    @property
    def frame_rate(self) -> float:
        """Frames a second, as PedPy asks for it."""
        return 1 / self._every

    def stop(self) -> None:
        """Record no more. What it has stays."""
        with contextlib.suppress(ValueError):  # it has stopped already
            self._world._watchers.remove(self._watch)  # noqa: SLF001

    def columns(self) -> Columns:
        """New arrays by name, in order of frame and then of id, for `pandas.DataFrame` and the like.

        They are `frame`, `time`, `id`, `x`, `y`, `vx`, `vy`, `facing` and `status`, which holds the values of
        `AgentStatus`.
        """
        frames = [frame for _, frame in self._frames]
        return {name: np.concatenate([frame[name] for frame in frames]) for name in frames[0]}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the columns to a `.parquet` file, which takes the place of any old one in one move."""
        if not isinstance(path, str | os.PathLike) or Path(path).suffix.lower() != ".parquet":
            raise bad_input("path", "that of a .parquet file", path)
        if not Path(path).parent.is_dir():
            raise bad_input("path", "in a folder that exists", os.fspath(path))
        write_parquet(path, [self.columns()], {"frame_rate": str(self.frame_rate)})

    def _watch(self) -> None:
        number = math.floor((self._world.time - self._start) / self._every + _ROUNDING)
        if number > self._frames[-1][0]:
            self._frames.append((number, self._snapshot(number)))

    def _snapshot(self, number: int) -> Columns:
        agents = self._world.agents
        (x, y), (vx, vy) = agents.positions.T, agents.velocities.T
        return {
            "frame": np.full(len(agents), number, np.int64),
            "time": np.full(len(agents), self._world.time),
            "id": agents.ids,
            "x": x,
            "y": y,
            "vx": vx,
            "vy": vy,
            "facing": agents.facings,
            "status": agents.status_codes,
        }
