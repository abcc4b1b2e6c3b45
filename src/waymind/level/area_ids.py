"""Which area each cell is in, as kernels see it: to them, areas that are open to each other are one.

The grid is empty on a level that has no areas.
"""

from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waymind.core.arrays import Layout
from waymind.core.jit import inlined

AreaIds: TypeAlias = Annotated[NDArray[np.uint16], Layout(np.uint16, 2)]

NO_AREA = 0  # between areas, off the level, and everywhere on a level that has none
NO_AREAS: AreaIds = np.zeros((0, 0), np.uint16)


@inlined
def area_id_at(area_ids: AreaIds, x: float, y: float) -> int:
    rows, columns = area_ids.shape
    return int(area_ids[int(y), int(x)]) + 0 if 0 <= x < columns and 0 <= y < rows else NO_AREA


@inlined
def is_in_area(area_ids: AreaIds, area: int, x: float, y: float) -> bool:
    """What is in no area is kept to none."""
    return area == NO_AREA or area_id_at(area_ids, x, y) == area
