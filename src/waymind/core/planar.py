"""Vector arithmetic for kernels, on bare numbers."""

import math

from waymind.core.jit import helper

Pair = tuple[float, float]


@helper
def norm(x: float, y: float) -> float:
    # Several times as fast as hypot, whose care against overflow the input limits make needless.
    return math.sqrt(x * x + y * y)


@helper
def with_length(x: float, y: float, length: float) -> Pair:
    """The same direction at another length. The zero vector stays zero."""
    old = norm(x, y)
    return (x / old * length, y / old * length) if old > 0.0 else (0.0, 0.0)


@helper
def capped(x: float, y: float, limit: float) -> Pair:
    return with_length(x, y, limit) if x * x + y * y > limit * limit else (x, y)


@helper
def turned(x: float, y: float, radians: float) -> Pair:
    cos, sin = math.cos(radians), math.sin(radians)
    return x * cos - y * sin, x * sin + y * cos
