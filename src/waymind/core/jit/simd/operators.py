"""Teaches Numba to apply Python's operators to each lane."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.extending import lower_builtin, type_callable

from waymind.core.jit.intrinsics import call_by_name
from waymind.core.jit.simd.lanes import LANES, Lanes, LanesType, as_lanes

_PLAIN = numba.types.Number, numba.types.Boolean


def _common(*kinds: Any) -> Any:
    """The type of element that Numba would do such arithmetic in."""
    elements = {
        kind.element if isinstance(kind, LanesType) else numba.types.unliteral(kind) for kind in kinds
    }
    if elements in ({numba.boolean}, {numba.float32}):
        return elements.pop()
    return numba.float64 if elements & {numba.float32, numba.float64} else numba.int64


def _call_llvm(name: str, builder: Any, *values: Any) -> Any:
    kind = values[0].type
    return call_by_name(builder, f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}", kind, *values)


def _is_float(value: Any) -> bool:
    return not isinstance(value.type.element, ir.IntType)


def _arithmetic(name: str, builder: Any, *values: Any) -> Any:
    return getattr(builder, "f" * _is_float(values[0]) + name)(*values)


def _compare(sign: str, builder: Any, first: Any, second: Any) -> Any:
    if not _is_float(first):
        return builder.icmp_signed(sign, first, second)
    return (builder.fcmp_unordered if sign == "!=" else builder.fcmp_ordered)(sign, first, second)


def extreme(sign: str, builder: Any, first: Any, second: Any) -> Any:
    return builder.select(_compare(sign, builder, second, first), second, first)


def _invert(_: str, builder: Any, flags: Any) -> Any:
    return builder.xor(flags, ir.Constant(flags.type, [1] * LANES))


def _define(function: Any, arity: int, emit: Callable[..., Any], name: str) -> None:
    def result_of(*kinds: Any) -> Any:
        if all(isinstance(kind, _PLAIN) for kind in kinds):
            return None
        if not all(isinstance(kind, (LanesType, *_PLAIN)) for kind in kinds):
            return None
        return LanesType(numba.boolean if emit is _compare else _common(*kinds))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        element, pairs = _common(*signature.args), zip(arguments, signature.args, strict=True)
        return emit(name, builder, *(as_lanes(context, builder, *pair, element) for pair in pairs))

    if arity == 1:
        type_callable(function)(lambda _: lambda only: result_of(only))
        lower_builtin(function, LanesType)(generate)
    else:
        type_callable(function)(lambda _: lambda first, second: result_of(first, second))
        lower_builtin(function, LanesType, LanesType)(generate)
        for plain in _PLAIN:
            lower_builtin(function, LanesType, plain)(generate)
            lower_builtin(function, plain, LanesType)(generate)


def where(flags: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """`chosen if flags else otherwise`, for lanes or plain numbers. Both are worked out."""
    return chosen if flags else otherwise


def _type_of_where(flags: Any, chosen: Any, otherwise: Any) -> Any:
    element = _common(chosen, otherwise)
    return LanesType(element) if LanesType in map(type, (flags, chosen, otherwise)) else element


def _generate_where(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    flags, *choices = zip(arguments, signature.args, strict=True)
    result = signature.return_type
    if isinstance(result, LanesType):
        return builder.select(flags[0], *(as_lanes(context, builder, *it, result.element) for it in choices))
    return builder.select(flags[0], *(context.cast(builder, *it, result) for it in choices))


def _type_of_lane(lanes: Any, index: Any) -> Any:
    return lanes.element if isinstance(lanes, LanesType) and isinstance(index, numba.types.Integer) else None


@functools.cache
def define_operators() -> None:
    for function, name in (operator.add, "add"), (operator.sub, "sub"), (operator.mul, "mul"):
        _define(function, 2, _arithmetic, name)
    for function, name in (operator.truediv, "div"), (operator.and_, "and_"), (operator.or_, "or_"):
        _define(function, 2, _arithmetic, name)
    for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
        _define(getattr(operator, name), 2, _compare, sign)
    _define(min, 2, extreme, "<")
    _define(max, 2, extreme, ">")
    _define(math.copysign, 2, _call_llvm, "copysign")
    _define(math.sqrt, 1, _call_llvm, "sqrt")
    _define(abs, 1, _call_llvm, "fabs")
    _define(operator.neg, 1, _arithmetic, "neg")
    _define(operator.invert, 1, _invert, "")
    type_callable(where)(lambda _: _type_of_where)
    lower_builtin(where, numba.types.Any, numba.types.Any, numba.types.Any)(_generate_where)
    type_callable(operator.getitem)(lambda _: _type_of_lane)
    lower_builtin(operator.getitem, LanesType, numba.types.Integer)(
        lambda _, builder, __, arguments: builder.extract_element(*arguments)
    )


define_operators()
