"""The type of lanes, and how to make them in LLVM's terms."""

from typing import Any, TypeAlias

import numba
from llvmlite import ir
from numba.extending import models, register_model

LANES = 8

Lanes: TypeAlias = Any
"""Eight floats, integers or flags. In a helper that serves both, it may be a plain one."""

INDEX = ir.IntType(32)
LONG = ir.IntType(64)
BITS = ir.IntType(LANES)


class LanesType(numba.types.Type):  # type: ignore[misc]
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(f"lanes({element})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager.lookup(kind.element).get_value_type(), LANES))


def shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(INDEX, LANES), order))


def packed(builder: Any, values: list[Any]) -> Any:
    lanes = ir.Constant(ir.VectorType(values[0].type, LANES), None)
    for lane, value in enumerate(values):
        lanes = builder.insert_element(lanes, value, INDEX(lane))
    return lanes


def as_lanes(context: Any, builder: Any, value: Any, kind: Any, element: Any) -> Any:
    wanted = context.get_value_type(LanesType(element))
    if not isinstance(kind, LanesType):
        first = context.cast(builder, value, kind, element)
        value = builder.insert_element(ir.Constant(wanted, None), first, INDEX(0))
        return shuffled(builder, value, value, [0] * LANES)
    if kind.element == element:
        return value
    if isinstance(kind.element, numba.types.Float):
        return builder.fpext(value, wanted)
    is_signed = getattr(kind.element, "signed", False)
    if element == numba.int64:
        return (builder.sext if is_signed else builder.zext)(value, wanted)
    return (builder.sitofp if is_signed else builder.uitofp)(value, wanted)
