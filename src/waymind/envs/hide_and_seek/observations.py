"""What a player of hide and seek observes, from its own point of view."""

import math
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import FloatGrid, Floats, Layout, LongGrid, Longs
from waymind.core.jit import inlined, kernel, release_gil_if, retake_gil, trusting
from waymind.core.planar import turned
from waymind.core.threads import run_in_parts
from waymind.envs.hide_and_seek.rules import Poses, Setting, faces_crossing
from waymind.world.handles.scans import Scan

RAYS = 32
_GRAIN = 800  # agents that are worth a thread

# Where each part of an observation starts.
_DISTANCES, _KINDS, _OWN, _OPPONENTS = 0, RAYS, 2 * RAYS, 2 * RAYS + 6
_AN_OPPONENT = 3  # numbers

_Rows: TypeAlias = Annotated[NDArray[np.float32], Layout(np.float32, 2)]
_Row: TypeAlias = NDArray[np.float32]


def observation_size(opponents: int) -> int:
    return _OPPONENTS + _AN_OPPONENT * opponents


def observations_of(
    setting: Setting, poses: Poses, scan: Scan, steps: Longs, threads: int
) -> NDArray[np.float32]:
    out = np.empty((len(poses.sees), observation_size(poses.sees.shape[1])), np.float32)
    run_in_parts(
        lambda _, start, stop: _write(setting, poses, *scan, steps, start, stop, out),
        len(out),
        threads,
        _GRAIN,
    )
    return out.reshape(len(steps), setting.players, -1)


@kernel
@trusting
def _write(
    setting: Setting,
    poses: Poses,
    distances: FloatGrid,
    ids: LongGrid,
    steps: Longs,
    start: int,
    stop: int,
    out: _Rows,
) -> None:
    gil = release_gil_if(stop - start >= _GRAIN)
    for row in range(start, stop):
        arena, player = divmod(row, setting.players)
        is_seeker, first_seeker = player >= setting.hiders, row - player + setting.hiders
        _write_scan(distances[row], ids[row], 1.0 / setting.sight, first_seeker, is_seeker, out[row])
        out[row, _OWN] = is_seeker
        out[row, _OWN + 1] = poses.is_crouching[row]
        out[row, _OWN + 2] = poses.is_crossing[row]
        out[row, _OWN + 3] = not poses.is_crossing[row] and faces_crossing(setting, poses, row)
        out[row, _OWN + 4] = max(setting.head_start - steps[arena], 0) / max(setting.head_start, 1)
        out[row, _OWN + 5] = 1.0 - steps[arena] / setting.max_cycles
        _write_opponents(setting, poses, row, out[row])
    retake_gil(gil)


@inlined
def _write_scan(
    distances: Floats, ids: Longs, scale: float, first_seeker: int, is_seeker: bool, out: _Row
) -> None:
    seeker = -1.0 if is_seeker else 1.0  # the kind of one: 1 is an opponent
    for ray in range(RAYS):
        out[_DISTANCES + ray] = distances[ray] * scale
    for ray in range(RAYS):
        out[_KINDS + ray] = seeker if ids[ray] >= first_seeker else -seeker if ids[ray] >= 0 else 0.0


@inlined
def _write_opponents(setting: Setting, poses: Poses, row: int, out: _Row) -> None:
    for index in range(poses.sees.shape[1]):
        first, ahead, aside = _OPPONENTS + _AN_OPPONENT * index, 0.0, 0.0
        if poses.sees[row, index]:
            other = setting.opponents[row, index]
            x = (poses.positions[other, 0] - poses.positions[row, 0]) / setting.sight
            y = (poses.positions[other, 1] - poses.positions[row, 1]) / setting.sight
            ahead, aside = turned(x, y, -math.radians(poses.facings[row]))
        out[first], out[first + 1], out[first + 2] = poses.sees[row, index], ahead, aside
