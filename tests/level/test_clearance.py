import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from waymind.level.clearance import disc_fits, sweep_is_clear

randoms = st.integers(0, 2**32).map(np.random.default_rng)


def clearance_of(states, start, end):
    """The least distance from a segment to a solid cell. It is convex in the share, so thirds find it."""
    cells = np.argwhere(np.pad(states, 1, constant_values=1))[:, ::-1] - 1

    def distances(shares):
        points = start + shares[:, None] * (end - start)
        return np.hypot(*(points - points.clip(cells, cells + 1)).T)

    low, high = np.zeros(len(cells)), np.ones(len(cells))
    for _ in range(70):
        first, second = low + (high - low) / 3, high - (high - low) / 3
        is_before = distances(first) < distances(second)
        low, high = np.where(is_before, low, first), np.where(is_before, second, high)
    return distances(low).min()


@given(randoms, st.sampled_from([2, 4, 2**20]))
def test_a_disc_fits_and_slides_just_while_it_is_no_wider_than_the_clearance(random, steps):
    states = random.choice(np.uint8([0, 1, 2]), (12, 14), p=[0.94, 0.04, 0.02])
    for _ in range(4):
        start, end = random.integers(0, (14 * steps, 12 * steps), (2, 2)) / steps
        here, along = clearance_of(states, start, start), clearance_of(states, start, end)
        assert not disc_fits(states, *start, here + 1e-6)
        assert not sweep_is_clear(states, *start, *end, along + 1e-6)
        assert here < 1e-6 or disc_fits(states, *start, here)
        assert here < 1e-6 or sweep_is_clear(states, *start, *start, here)
        assert along < 1e-6 or sweep_is_clear(states, *start, *end, along)


@pytest.mark.parametrize(("x", "fits"), [(0.0, True), (1.0, False), (-0.5, False)])
def test_a_disc_of_no_size_fits_in_any_free_cell(x, fits):
    assert disc_fits(np.uint8([[0, 1]]), x, 0.5, 0.0) is fits
