"""Lets a kernel ask for a row some time before it needs it, where the processor could not guess which."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

from waymind.core.jit.intrinsics import call_by_name

_NAME = "llvm.prefetch.p0"
_LINE_BYTES = 64
_WORD = ir.IntType(32)
_FOR_READING, _KEEP_CLOSE, _DATA = _WORD(0), _WORD(3), _WORD(1)


def _prefetcher(most_bytes: int | None) -> Callable[[Any], None]:
    def fetch_row(_: Any, row: Any) -> Any:
        size = most_bytes or row.size

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            start = builder.bitcast(arguments[0], ir.IntType(8).as_pointer())
            for offset in [*range(0, size, _LINE_BYTES), size - 1]:
                line = builder.gep(start, [_WORD(offset)])
                call_by_name(builder, _NAME, ir.VoidType(), line, _FOR_READING, _KEEP_CLOSE, _DATA)
            return context.get_dummy_value()

        return numba.void(row), generate

    return cast(Callable[[Any], None], intrinsic(fetch_row))


prefetch = _prefetcher(None)
"""Start to bring a row of a table into the cache."""

prefetch_start = _prefetcher(_LINE_BYTES)
"""The same for its first 64 bytes."""
