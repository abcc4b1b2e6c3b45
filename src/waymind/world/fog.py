"""The fog of war, as users get it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Fog(NamedTuple):
    """A team's fog of war, as two new boolean `[y, x]` grids.

    Attributes:
        visible: The cells where one of its members would now see someone standing.
        explored: The cells that have been visible at some time.
    """

    visible: NDArray[np.bool_]
    explored: NDArray[np.bool_]
