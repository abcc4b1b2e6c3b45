"""Cells on slanted ground. A canvas can only stretch a grid upright, so it is given one of its own pixels."""

import numpy as np
from numpy.typing import NDArray

from waymind.draw.canvas import Coordinates
from waymind.draw.pen import Pen
from waymind.level.rects import bounds_of_true

_BAND = 2**15  # samples that are taken at once, which fit in the processor's cache


def draw_slanted(pen: Pen, colors: NDArray[np.uint8], ends: Coordinates, side: float) -> None:
    """Lay a `[y, x]` grid of squares on the ground from one corner, and cut it off at the opposite one."""
    # Most overlays are clear but for a patch, and only the pixels round that are sampled.
    painted = bounds_of_true(colors[..., 3] > 0)
    if not all(painted.shape):
        return
    colors = colors[painted.slices]
    first = ends[0] + np.multiply((painted.left, painted.top), side)
    last = np.minimum(first + np.multiply(colors.shape[1::-1], side), ends[1])
    corners = pen.lens.to_pixels([first, (last[0], first[1]), last, (first[0], last[1])])
    low = np.floor(corners.min(axis=0)).clip(0, pen.canvas.size)
    high = np.ceil(corners.max(axis=0)).clip(0, pen.canvas.size)
    if (low >= high).any():
        return
    fineness = getattr(pen.canvas, "oversampling", 1)  # Pillow's draws large, to smooth its edges
    start, right, below = (
        np.subtract(pen.lens.to_ground(low + np.divide(sample, fineness)), first) / side
        for sample in ((0.5, 0.5), (1.5, 0.5), (0.5, 1.5))
    )
    width, height = ((high - low) * fineness).astype(int).tolist()
    across = np.outer(right - start, np.arange(width))
    down = np.outer(below - start, np.arange(height)) + start[:, None]
    pen.canvas.grid(_sampled(colors, across, down, (last - first) / side), (*low.tolist(), *high.tolist()))


def _sampled(
    colors: NDArray[np.uint8], across: Coordinates, down: Coordinates, size: Coordinates
) -> NDArray[np.uint8]:
    """For each `[y, x]`, the colour at `down[:, y] + across[:, x]`, in cells. It is clear outside `size`."""
    packed = np.ascontiguousarray(colors).view(np.uint32)[..., 0]
    samples = np.empty((down.shape[1], across.shape[1]), np.uint32)
    steps, starts = across.astype(np.float32)[:, None], down.astype(np.float32)[..., None]
    (last_x, last_y), rows = size.tolist(), max(_BAND // samples.shape[1], 1)
    for top in range(0, len(samples), rows):
        x, y = starts[:, top : top + rows] + steps
        is_inside = (x >= 0) & (x < last_x) & (y >= 0) & (y < last_y)
        cells = y.astype(np.int32) * packed.shape[1] + x.astype(np.int32)
        np.multiply(packed.take(cells, mode="clip"), is_inside, out=samples[top : top + rows])
    return samples[..., None].view(np.uint8)
