"""Operations that go from one lane to another, or between lanes and one number."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from waymind.core.jit.simd.lanes import BITS, INDEX, LANES, LONG, Lanes, LanesType, as_lanes, packed, shuffled
from waymind.core.jit.simd.operators import extreme


def _bits_of(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], BITS), LONG)

    return numba.int64(flags), generate


def _flags_of(_: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.trunc(arguments[0], BITS), ir.VectorType(ir.IntType(1), LANES))

    return LanesType(numba.boolean)(numba.int64), generate


def _first_lanes(_: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts = as_lanes(context, builder, arguments[0], numba.int64, numba.int64)
        return builder.icmp_signed("<", ir.Constant(counts.type, list(range(LANES))), counts)

    return LanesType(numba.boolean)(numba.int64), generate


def _count_of(_: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.zext(builder.ctpop(builder.bitcast(arguments[0], BITS)), LONG)

    return numba.int64(flags), generate


def _greatest(_: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0]
        for step in range(LANES.bit_length() - 1):
            swapped = shuffled(builder, value, value, [lane ^ 1 << step for lane in range(LANES)])
            value = extreme(">", builder, value, swapped)
        return builder.extract_element(value, INDEX(0))

    return lanes.element(lanes), generate


def _shifted_in(_: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        new = as_lanes(context, builder, arguments[0], first, lanes.element)
        return shuffled(builder, arguments[1], new, [LANES, *range(LANES - 1)])

    return lanes(first, lanes), generate


def _swapped(_: Any, lanes: Any, pattern: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        partners = (builder.xor(arguments[1], LONG(lane)) for lane in range(LANES))
        return packed(builder, [builder.extract_element(arguments[0], partner) for partner in partners])

    return lanes(lanes, numba.int64), generate


bits_of: Callable[[Lanes], int] = intrinsic(_bits_of)
"""Flags as a number, the first lane's in the lowest bit."""

flags_of: Callable[[int], Lanes] = intrinsic(_flags_of)
"""The reverse of `bits_of`."""

first_lanes: Callable[[int], Lanes] = intrinsic(_first_lanes)
"""Flags of which so many are set."""

count_of: Callable[[Lanes], int] = intrinsic(_count_of)
"""How many flags are set."""

greatest: Callable[[Lanes], float] = intrinsic(_greatest)

shifted_in: Callable[[Any, Lanes], Lanes] = intrinsic(_shifted_in)
"""A new first lane, followed by all but the last of the old."""

swapped: Callable[[Lanes, int], Lanes] = intrinsic(_swapped)
"""Each lane trades with that whose number differs in the bits of a pattern, which had best be a constant."""
