"""Numba's compiler, less the work that changes nothing in a function that never allocates."""

import copy
from collections.abc import Callable
from functools import partial
from types import CodeType
from typing import Any

import numba
from numba.core import compiler

# By name, so that one that Numba renames is just run again.
_IDLE = {"annotate_types", "inline_overloads", "nopython_rewrites"}  # for inspection and array expressions
_FOR_CLOSURES = {"inline_closure_likes"}

_PLAIN = numba.types.Number, numba.types.Boolean, numba.types.Array
_arithmetic: dict[object, object] = {}
_sizes: dict[str, int] = {}


class ShortCompiler(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        shared = self.state.typingctx
        self.state.typingctx = copy.copy(shared)  # a game may use Numba too
        self.state.typingctx.resolve_function_type = partial(_signature_of, shared)
        target = self.state.targetctx  # which is a copy already
        target.get_abi_sizeof = partial(_size_of, target.get_abi_sizeof)

    def define_pipelines(self) -> Any:
        has_closure = any(isinstance(each, CodeType) for each in self.state.func_id.code.co_consts)
        skipped = _IDLE if has_closure else _IDLE | _FOR_CLOSURES
        pipelines = super().define_pipelines()
        for pipeline in pipelines:
            pipeline.passes = [step for step in pipeline.passes if step[0].name() not in skipped]
        return pipelines


def _signature_of(context: Any, function: Any, arguments: Any, keywords: Any) -> Any:
    """Numba tries all its overloads of an operator at each use, and again in each round of inference."""
    is_operator = getattr(getattr(function, "typing_key", function), "__module__", "") == "_operator"
    if not is_operator or not all(isinstance(kind, _PLAIN) for kind in arguments):
        return context.resolve_function_type(function, arguments, keywords)
    key = function, *arguments
    if key not in _arithmetic:
        _arithmetic[key] = context.resolve_function_type(function, arguments, keywords)
    return _arithmetic[key]


def _size_of(measure: Callable[[Any], int], kind: Any) -> int:
    """Numba has LLVM parse a module to measure each variable."""
    if (name := str(kind)) not in _sizes:
        _sizes[name] = measure(kind)
    return _sizes[name]
