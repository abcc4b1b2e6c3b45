"""The rays of a scan, by what each has met."""

import numpy as np

from waymind.draw.palette import GREY, MINT, RED, faded
from waymind.draw.pen import Key, Pen
from waymind.world.handles.scans import NOTHING, WALL, Scan

TO_NOTHING = Key("ray", "line", faded(GREY, 0.5))
TO_WALL = Key("ray to a wall", "line", faded(MINT, 0.6))
TO_AGENT = Key("ray to an agent", "line", RED)


def draw_scan(pen: Pen, scan: Scan) -> None:
    """A line for each ray, with a dot where it has met something."""
    is_here = pen.holds(scan.starts)
    ends, ids = scan.ends[is_here], scan.ids[is_here]
    rays = np.stack(np.broadcast_arrays(scan.starts[is_here, None], ends), axis=2)
    for key, is_such in (TO_NOTHING, ids == NOTHING), (TO_WALL, ids == WALL), (TO_AGENT, ids >= 0):
        if is_such.any():
            pen.segments(rays[is_such], key.color)
            pen.explain(key)
            if key is not TO_NOTHING:
                pen.discs(ends[is_such], pen.pixels(2), key.color)
