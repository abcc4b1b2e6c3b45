"""Machine operations that kernels need and Numba does not offer, made with its public extension API."""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba.extending import intrinsic

Rows = TypeVar("Rows")

_POINTER = ir.IntType(8).as_pointer()
_NULL = ir.Constant(_POINTER, None)


def call_by_name(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Emit a call of a function of CPython's C API, or of one of LLVM's own."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(
        builder.module.globals.get(name) or ir.Function(builder.module, kind, name), arguments
    )


def _release_gil_if(_: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if numba.config.BOUNDSCHECK:  # an IndexError needs the GIL to be raised
            return _NULL
        before = builder.block
        with builder.if_then(arguments[0]):
            released, inside = call_by_name(builder, "PyEval_SaveThread", _POINTER), builder.block
        state = builder.phi(_POINTER)
        state.add_incoming(_NULL, before)
        state.add_incoming(released, inside)
        return state

    return numba.types.voidptr(numba.boolean), generate


def _retake_gil(_: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.if_then(builder.icmp_unsigned("!=", arguments[0], _NULL)):
            call_by_name(builder, "PyEval_RestoreThread", ir.VoidType(), arguments[0])
        return _NULL

    return numba.types.voidptr(numba.types.voidptr), generate


def _trailing_zeros(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), False))

    return numba.int64(numba.int64), generate


def row_gatherer(kind: type[Rows]) -> Callable[[Any, int], Rows]:
    """A function for kernels, from a tuple of tables and an index to a `kind` of that index and its rows.

    No helper could do it, as Numba cannot return a tuple that holds rows.
    """

    def gather(_: Any, tables: Any, index: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            fields = [arguments[1]]
            for place, table in enumerate(tables):
                # Unsigned, an index needs no test for counting from the end.
                get_row = context.get_function(operator.getitem, table.dtype(table, numba.uint64))
                fields.append(get_row(builder, [builder.extract_value(arguments[0], place), arguments[1]]))
            return context.make_tuple(builder, signature.return_type, fields)

        result = numba.types.NamedTuple([numba.int64, *(table.dtype for table in tables)], kind)
        return result(tables, numba.int64), generate

    return cast(Callable[[Any, int], Rows], intrinsic(gather))


release_gil_if: Callable[[bool], object] = intrinsic(_release_gil_if)
"""Release the GIL if the work is long, and return what `retake_gil` needs, on every way out.

For short work it does not pay: beside a busy thread, taking it back costs a switch interval of 5 ms.
"""

retake_gil: Callable[[object], object] = intrinsic(_retake_gil)

trailing_zeros: Callable[[Any], int] = intrinsic(_trailing_zeros)
"""The index of the lowest set bit of a word, or 64 if there is none."""
