"""Fills lanes from arrays and tables, and writes lists from them."""

import operator
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from waymind.core.jit.simd.lanes import BITS, INDEX, LANES, LONG, Lanes, LanesType, as_lanes, packed, shuffled
from waymind.core.jit.simd.operators import define_operators

Rows = TypeVar("Rows")
_BYTE = ir.IntType(8)

# For each set of flags, the numbers of the lanes, those in the set first.
_LISTS = (
    np.argsort(~np.arange(2**LANES)[:, None] >> np.arange(LANES) & 1, kind="stable").astype(np.int32).ravel()
)

_LISTS_TYPE = numba.types.Array(numba.int32, 1, "C")


def _items_at(context: Any, builder: Any, array: Any, kind: Any, indices: list[Any]) -> list[Any]:
    """Unsigned, an index needs no test for counting from the end."""
    get = context.get_function(operator.getitem, kind.dtype(kind, numba.uint64))
    return [get(builder, [array, builder.zext(index, LONG)]) for index in indices]


def _words_of(builder: Any, rows: list[Any], start: int) -> list[Any]:
    """Four 64-bit words of each row, from a byte on, transposed: far less work than a load a field."""
    kind = ir.VectorType(LONG, 4).as_pointer()
    starts = (builder.gep(builder.bitcast(row, _BYTE.as_pointer()), [INDEX(start)]) for row in rows)
    blocks = [builder.load(builder.bitcast(it, kind), align=1) for it in starts]
    a, b, c, d = (shuffled(builder, blocks[row], blocks[row + 4], [*range(LANES)]) for row in range(4))
    words = []
    for word in range(4):
        by_one = [at + (word & 1) for at in (0, 8, 2, 10, 4, 12, 6, 14)]
        by_two = [at + (word & 2) for at in (0, 1, 8, 9, 4, 5, 12, 13)]
        words.append(
            shuffled(builder, shuffled(builder, a, b, by_one), shuffled(builder, c, d, by_one), by_two)
        )
    return words


def _field_in(context: Any, builder: Any, word: Any, byte: int, element: Any) -> Any:
    width = 8 * context.get_abi_sizeof(context.get_data_type(element))
    shift = 8 * byte if sys.byteorder == "little" else 64 - width - 8 * byte
    value = builder.lshr(word, ir.Constant(word.type, [shift] * LANES))
    value = builder.trunc(value, ir.VectorType(ir.IntType(width), LANES))
    if element == numba.boolean:
        return builder.icmp_unsigned("!=", value, ir.Constant(value.type, None))
    return builder.bitcast(value, context.get_value_type(LanesType(element)))


def lane_gatherer(kind: type[Rows]) -> Callable[[Any, Lanes], Rows]:
    """A function for kernels, from a table and lanes of indices to a `kind` of those rows' fields.

    A row must be four 64-bit words or more.
    """
    names = vars(kind)["_fields"]

    def gather(_: Any, table: Any, indices: Any) -> Any:
        define_operators()  # named here so that a kernel's fingerprint covers them
        record, elements = table.dtype, [table.dtype.typeof(name) for name in names]

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            places = [builder.extract_element(arguments[1], INDEX(lane)) for lane in range(LANES)]
            rows, fields = _items_at(context, builder, arguments[0], table, places), []
            words: dict[int, Any] = {}
            for start in [record.size - 32, *range(0, record.size - 32, 32)]:
                words.update(enumerate(_words_of(builder, rows, start), start // 8))
            for name, element in zip(names, elements, strict=True):
                word, byte = divmod(record.offset(name), 8)
                fields.append(_field_in(context, builder, words[word], byte, element))
            return context.make_tuple(builder, signature.return_type, fields)

        return numba.types.NamedTuple([*map(LanesType, elements)], kind)(table, indices), generate

    return cast(Callable[[Any, Lanes], Rows], intrinsic(gather))


def _pointer_to_lanes(context: Any, builder: Any, array: Any, kind: Any, start: Any) -> Any:
    if numba.config.BOUNDSCHECK:
        _items_at(context, builder, array, kind, [start, builder.add(start, LONG(LANES - 1))])
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, context.get_value_type(LanesType(kind.dtype)).as_pointer())


def _lanes_from(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer_to_lanes(context, builder, arguments[0], array, arguments[1]), align=1)

    return LanesType(array.dtype)(array, numba.int64), generate


def _lanes_at(_: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        places = [builder.add(arguments[1], LONG(lane)) for lane in range(LANES)]
        return packed(builder, _items_at(context, builder, arguments[0], array, places))

    return LanesType(array.dtype)(array, numba.int64), generate


def _list_lanes(_: Any, array: Any, at: Any, first: Any, flags: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array_value, place, offset, chosen = arguments
        lists = context.make_constant_array(builder, _LISTS_TYPE, _LISTS)
        start = builder.mul(builder.zext(builder.bitcast(chosen, BITS), LONG), LONG(LANES))
        lanes = builder.load(_pointer_to_lanes(context, builder, lists, _LISTS_TYPE, start), align=1)
        items = builder.add(lanes, as_lanes(context, builder, offset, numba.int64, numba.int32))
        builder.store(items, _pointer_to_lanes(context, builder, array_value, array, place), align=1)
        return builder.add(place, builder.zext(builder.ctpop(builder.bitcast(chosen, BITS)), LONG))

    return numba.int64(array, numba.int64, numba.int64, flags), generate


lanes_from: Callable[[Any, int], Lanes] = intrinsic(_lanes_from)
"""Eight items of an array, from an index on. They must all be there."""

lanes_at: Callable[[Any, int], Lanes] = intrinsic(_lanes_at)
"""The same one by one, which is quicker for indices that have just been written."""

list_lanes: Callable[[Any, int, int, Lanes], int] = intrinsic(_list_lanes)
"""Append `first + lane` for each set flag to `Ints` that hold so many. Returns the new count.

There must be room for eight more, as it may write over those.
"""
