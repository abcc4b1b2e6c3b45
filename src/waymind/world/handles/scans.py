"""What `Group.scan` returns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import FloatGrid
from waymind.level.frame import Frame
from waymind.world.fans import NOTHING, Fan, Readings, ray_angles


class _Pair(NamedTuple):
    distances: NDArray[np.float64]
    ids: NDArray[np.int64]


class Scan(_Pair):
    """A fan of rays from each of a group. It unpacks as `distances, ids`, and `waymind.draw` shows it.

    Attributes:
        distances: (n, rays): from the agent's centre to what each ray met, or else the scan's radius.
        ids: (n, rays): the id of the agent that it met, -2 for a wall, or -1 for nothing.
    """

    _frame: Frame
    _fov: float
    _poses: FloatGrid

    @property
    def starts(self) -> NDArray[np.float64]:
        """The (n, 2) points that the agents scanned from."""
        return self._frame.many_to_world(self._poses[:, :2])

    @property
    def ends(self) -> NDArray[np.float64]:
        """The (n, rays, 2) points at which the rays ended."""
        angles = np.radians(self._poses[:, 2:] + ray_angles(self.ids.shape[1], self._fov))
        directions = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        return np.asarray(self.starts[:, None] + directions * self.distances[..., None])


def scan_of(readings: Readings, fan: Fan, radius: float, frame: Frame) -> Scan:
    distances, ids, poses = readings
    if frame.cell_size != 1.0:
        distances *= frame.cell_size
        distances[ids == NOTHING] = radius  # to the bit, as it was given
    scan = Scan(distances, ids)
    vars(scan).update(_frame=frame, _fov=fan.fov, _poses=poses)
    return scan
