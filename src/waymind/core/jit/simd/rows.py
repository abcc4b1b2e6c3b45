"""Operations on whole rows of sixteen unsigned 16-bit numbers, each of which is a few vector instructions.

LLVM does not find these in a loop, as it cannot tell that two rows of one table never overlap.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from waymind.core.arrays import Layout
from waymind.core.jit.intrinsics import call_by_name

ROW_LANES = 16
LANE_MAX = 2**16 - 1

LaneRows: TypeAlias = Annotated[NDArray[np.uint16], Layout(np.uint16, 2)]  # (n, ROW_LANES)

_LANE = ir.IntType(16)
_ROW = ir.VectorType(_LANE, ROW_LANES)


def _row_pointer(context: Any, builder: Any, kind: Any, table: Any, index: Any) -> Any:
    if numba.config.BOUNDSCHECK:
        get_row = context.get_function(operator.getitem, kind.copy(ndim=1)(kind, numba.uint64))
        get_row(builder, [table, index])
    rows = builder.bitcast(context.make_array(kind)(context, builder, table).data, _ROW.as_pointer())
    return builder.gep(rows, [index])


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    return call_by_name(builder, f"llvm.{name}.v{ROW_LANES}i16", result, *arguments)


def _raise_row(_: Any, table: Any, row: Any, other: Any, drop: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        own, others = (_row_pointer(context, builder, table, arguments[0], at) for at in arguments[1:3])
        first = ir.IntType(32)(0)
        drops = builder.insert_element(_ROW(None), builder.trunc(arguments[3], _LANE), first)
        drops = builder.shuffle_vector(drops, drops, ir.VectorType(first.type, ROW_LANES)(None))
        old = builder.load(own, align=2)
        offers = _call(builder, "usub.sat", _ROW, builder.load(others, align=2), drops)
        builder.store(_call(builder, "umax", _ROW, old, offers), own, align=2)
        raised = builder.bitcast(builder.icmp_unsigned(">", offers, old), _LANE)
        return builder.zext(raised, ir.IntType(64))

    return numba.int64(table, numba.int64, numba.int64, numba.int64), generate


def _widest_gap(_: Any, table: Any, row: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b = (
            builder.load(_row_pointer(context, builder, table, arguments[0], at), align=2)
            for at in arguments[1:]
        )
        gaps = builder.sub(_call(builder, "umax", _ROW, a, b), _call(builder, "umin", _ROW, a, b))
        return builder.zext(_call(builder, "vector.reduce.umax", _LANE, gaps), ir.IntType(64))

    return numba.int64(table, numba.int64, numba.int64), generate


raise_row: Callable[[LaneRows, int, int, int], int] = intrinsic(_raise_row)
"""Raise each number of a row to that of another row less a drop, which must be from 0 to `LANE_MAX`.

Returns a bit for each lane that has risen.
"""

widest_gap: Callable[[LaneRows, int, int], int] = intrinsic(_widest_gap)
"""The greatest difference between two rows in any one lane."""
