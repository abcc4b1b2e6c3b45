"""Game characters that see, plan and move on one grid model of the level."""

from waymind import formats, paths, sight
from waymind.core.errors import (
    InputError,
    LevelFileError,
    LimitError,
    OffLevelError,
    RemovedError,
    WaymindError,
)
from waymind.core.kernels import warm_up
from waymind.core.vec2 import Vec2
from waymind.formats import *  # noqa: F403
from waymind.level.body import Body
from waymind.level.level import Level
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Box, Circle, Link, Marker, Polygon
from waymind.level.traversals import Phase, Traversal
from waymind.paths import *  # noqa: F403
from waymind.sight import *  # noqa: F403

__all__ = [
    "Body",
    "Box",
    "Circle",
    "InputError",
    "Level",
    "LevelFileError",
    "LimitError",
    "Link",
    "Marker",
    "Obstacle",
    "OffLevelError",
    "Phase",
    "Polygon",
    "RemovedError",
    "Traversal",
    "Vec2",
    "WaymindError",
    "warm_up",
]
__all__ += formats.__all__
__all__ += paths.__all__
__all__ += sight.__all__
