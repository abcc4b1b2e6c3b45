"""The vector operations equal NumPy's."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from waymind.core.jit import kernel
from waymind.core.jit.simd.rows import LANE_MAX, ROW_LANES, LaneRows, raise_row, widest_gap


@kernel
def gap_then_raise(table: LaneRows, row: int, other: int, drop: int) -> tuple[int, int]:
    return widest_gap(table, row, other), raise_row(table, row, other, drop)


@given(arrays(np.uint16, (3, ROW_LANES)), st.integers(0, 2), st.integers(0, 2), st.integers(0, LANE_MAX))
def test_rows_are_compared_and_raised_lane_by_lane(table, row, other, drop):
    old, expected = table.astype(int), table.astype(int)
    expected[row] = np.maximum(old[row], old[other] - drop)
    risen = sum(1 << lane for lane in np.flatnonzero(expected[row] > old[row]).tolist())
    assert gap_then_raise(table, row, other, drop) == (abs(old[row] - old[other]).max(), risen)
    assert table.tolist() == expected.tolist()
