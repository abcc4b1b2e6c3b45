"""Lanes against NumPy, to the bit."""

import math
from typing import NamedTuple

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from waymind.core.arrays import Float32, FloatGrid, Floats, Int32, Ints, Record, Table, UInt8, new_table
from waymind.core.jit import inlined, kernel, simd

seeds = st.integers(0, 10**6)


class MixedRow(Record):
    wide: float
    narrow: Float32
    whole: Int32
    unused: int
    more: float
    flag: bool
    byte: UInt8
    last: Float32


class Mixed(NamedTuple):
    wide: simd.Lanes
    narrow: simd.Lanes
    whole: simd.Lanes
    flag: simd.Lanes
    byte: simd.Lanes
    last: simd.Lanes


mixed_at = simd.lane_gatherer(Mixed)


@inlined
def put(lanes, out):
    for lane in range(simd.LANES):
        out[lane] = lanes[lane]


@kernel
def calculate(table: Table[MixedRow], indices: Ints, number: float, out: FloatGrid):
    a, b, whole, flag, byte, c = mixed_at(table, simd.lanes_at(indices, 0))
    put(b * c + b, out[0])
    put((a - b) / c * number, out[1])
    put(math.copysign(math.sqrt(abs(a)), -a), out[2])
    put(min(a, b) - max(number, c), out[3])
    put(simd.where((a < b) & ~flag | (whole >= byte), a, 2), out[4])
    put(simd.where((whole == 0) | (b != c) & (a <= number) & (a > c), whole * 3 + byte, a), out[5])


@kernel
def rearrange(values: Floats, start: int, pattern: int, out: FloatGrid):
    lanes = simd.lanes_from(values, start)
    put(simd.swapped(lanes, pattern), out[0])
    put(simd.shifted_in(7.0, lanes), out[1])
    return simd.greatest(lanes)


@kernel
def list_flags(bits: int, taken: int, out: Ints):
    flags = simd.flags_of(bits) & simd.first_lanes(taken)
    return simd.bits_of(flags), simd.count_of(flags), simd.list_lanes(out, 3, 100, flags)


@given(seeds)
def test_each_lane_gets_what_plain_numbers_would(seed):
    rng, table, out = np.random.default_rng(seed), new_table(MixedRow, 20), np.zeros((6, 8))
    table["wide"], table["narrow"], table["last"] = rng.normal(size=(3, 20))
    table["whole"], table["byte"], table["flag"] = rng.integers([-300, 0, 0], [300, 256, 2], (20, 3)).T
    indices, number = rng.integers(0, 20, 8, np.int32), rng.normal()
    calculate(table, indices, number, out)
    a, b, whole, flag, byte, c = (table[name][indices] for name in Mixed._fields)
    assert np.array_equal(
        out,
        [
            b * c + b,
            (a - b) / c * number,
            np.copysign(np.sqrt(abs(a)), -a),
            np.minimum(a, b) - np.maximum(number, c.astype(float)),
            np.where((a < b) & ~flag | (whole >= byte), a, 2),
            np.where((whole == 0) | (b != c) & (a <= number) & (a > c), whole * 3 + byte, a),
        ],
    )


@given(seeds, st.integers(0, 4), st.integers(0, 7))
def test_lanes_change_places_as_an_array_would(seed, start, pattern):
    values, out = np.random.default_rng(seed).normal(size=12), np.zeros((2, 8))
    lanes = values[start : start + 8]
    assert rearrange(values, start, pattern, out) == lanes.max()
    assert np.array_equal(out, [lanes[np.arange(8) ^ pattern], [7, *lanes[:-1]]])


def test_every_set_of_flags_is_counted_and_listed():
    for bits, taken in np.ndindex(256, 12):
        out, lanes = (
            np.full(11, -1, np.int32),
            [lane for lane in range(8) if bits >> lane & 1 and lane < taken - 2],
        )
        assert list_flags(bits, taken - 2, out) == (sum(1 << it for it in lanes), len(lanes), 3 + len(lanes))
        assert out[: 3 + len(lanes)].tolist() == [-1] * 3 + [100 + lane for lane in lanes]
