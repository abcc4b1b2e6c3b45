"""The pairing of walkers with places, against trying every swap and every permutation."""

from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.paths.twins import seeds
from waymind.core.arrays import Longs, Points
from waymind.core.assignment import uncross
from waymind.core.jit import kernel
from waymind.core.limits import MAX_FORMATION


@kernel
def compiled_uncross(starts: Points, ends: Points, pairing: Longs, count: int) -> None:
    uncross(starts, ends, pairing, count)


def cost_of(starts, ends):
    return ((starts - ends) ** 2).sum()


@settings(max_examples=15)
@given(seeds, st.integers(0, 24), st.integers(0, 3), st.booleans())
def test_the_pairing_is_a_permutation_that_no_swap_improves(seed, count, spare, has_ties):
    rng = np.random.default_rng(seed)
    starts, ends = rng.uniform(0, 4, (2, count + spare, 2)).round(0 if has_ties else 9)
    first = np.append(rng.permutation(count), np.full(spare, -7))
    pairing = first.copy()
    compiled_uncross(starts, ends, pairing, count)
    assert sorted(pairing[:count]) == [*range(count)]
    assert pairing[count:].tolist() == [-7] * spare
    starts, paired = starts[:count], ends[pairing[:count]]
    assert cost_of(starts, paired) <= cost_of(starts, ends[first[:count]])
    for pair in map(list, combinations(range(count), 2)):
        assert cost_of(starts[pair], paired[pair]) <= cost_of(starts[pair], paired[pair[::-1]]) + 1e-8


@settings(max_examples=15)
@given(seeds, st.integers(1, 5))
def test_walkers_in_one_file_get_the_best_pairing_of_all(seed, count):
    rng = np.random.default_rng(seed)
    starts, ends = rng.uniform(0, 9, (count, 1)) * rng.normal(size=2), rng.uniform(0, 9, (count, 2))
    pairing = rng.permutation(count)
    compiled_uncross(starts, ends, pairing, count)
    least = min(cost_of(starts, ends[list(order)]) for order in permutations(range(count)))
    assert cost_of(starts, ends[pairing]) == pytest.approx(least)


@pytest.mark.parametrize("count", [256, MAX_FORMATION])
def test_a_great_crowd_is_paired_much_better_than_by_chance(count):
    rng = np.random.default_rng(count)
    (starts, ends), pairing = rng.uniform(0, 50, (2, count, 2)), np.arange(count)
    compiled_uncross(starts, ends, pairing, count)
    assert sorted(pairing) == [*range(count)]
    assert cost_of(starts, ends[pairing]) < 0.5 * cost_of(starts, ends)
