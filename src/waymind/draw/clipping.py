"""Cutting shapes to a rectangle, since renderers crawl or overflow on what lies far off the screen."""

import numpy as np

from waymind.draw.canvas import Coordinates


def clipped_segments(segments: Coordinates, low: Coordinates, high: Coordinates) -> Coordinates:
    starts, along = segments[:, 0], segments[:, 1] - segments[:, 0]
    divisor = np.where(along == 0, 1e-30, along)
    to_low, to_high = (low - starts) / divisor, (high - starts) / divisor
    enter = np.minimum(to_low, to_high).max(axis=1, initial=0)
    leave = np.maximum(to_low, to_high).min(axis=1, initial=1)
    shares = np.stack([enter, leave], axis=1)
    return np.asarray((starts[:, None] + shares[..., None] * along[:, None])[enter < leave])


def clipped_outline(outline: Coordinates, low: Coordinates, high: Coordinates) -> Coordinates:
    """Sutherland and Hodgman's method: cut by each side in turn."""
    if (outline >= low).all() and (outline <= high).all():
        return outline
    for axis, bound, inward in (0, low[0], 1), (0, high[0], -1), (1, low[1], 1), (1, high[1], -1):
        depths = (outline[:, axis] - bound) * inward
        next_depths, next_points = np.roll(depths, -1), np.roll(outline, -1, axis=0)
        crosses = (depths < 0) != (next_depths < 0)
        shares = depths / np.where(crosses, depths - next_depths, 1)
        crossings = outline + shares[:, None] * (next_points - outline)
        outline = np.stack([outline, crossings], axis=1)[np.stack([depths >= 0, crosses], axis=1)]
    return outline
