"""The points and agents that users give a tactical query, as eyes in cell units."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from waymind.core import checks
from waymind.core.arrays import FloatGrid
from waymind.core.vec2 import PointLike, Vec2
from waymind.level.body import STANDING_HEIGHT
from waymind.level.frame import Frame


class Observer(Protocol):
    """What a query needs of an `Agent`, which belongs to a layer above."""

    @property
    def position(self) -> Vec2: ...
    @property
    def eye_height(self) -> float: ...


Observers: TypeAlias = ArrayLike | Observer | Iterable[PointLike | Observer]


def eyes_of(frame: Frame, observers: Any, name: str) -> FloatGrid:
    """Rows of x, y and height, for `None`, a point, an agent, or a collection of points and agents."""
    if observers is None:
        return np.empty((0, 3))
    listed = list(observers) if checks.is_collection(observers) else None
    if listed is None or (listed and isinstance(listed[0], Real)):
        return np.array([_eye_of(frame, listed or observers, name)])
    return np.reshape([_eye_of(frame, each, f"{name}[{i}]") for i, each in enumerate(listed)], (-1, 3))


def _eye_of(frame: Frame, observer: Any, name: str) -> tuple[float, float, float]:
    if not (hasattr(observer, "eye_height") and hasattr(observer, "position")):
        return *frame.locate(observer, name), STANDING_HEIGHT
    height = checks.non_negative(observer.eye_height, f"the eye_height of {name}")
    return *frame.locate(observer.position, name), height
