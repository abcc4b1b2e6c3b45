"""A hash of all that goes into a compiled kernel.

Numba's own cache looks at one source file, so it misses an edit to a callee in another, and it hands
unchecked code to a `NUMBA_BOUNDSCHECK=1` run. This hash follows every name that a kernel uses. It reads
bytecode, so it also works in a frozen game that ships no source.
"""

import enum
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np

_KNOWN_BY_VERSION = {"llvmlite", "math", "numba", "numpy", "operator"}


def fingerprint(function: Any, signature: tuple[Any, ...], settings: object) -> str:
    """Twenty hex digits, which change with a function, with all that it refers to, and with the compiler."""
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    lines = repr((versions, numba.config.BOUNDSCHECK, settings)), *_describe_types(signature)
    text = "\n".join([*lines, *_describe(function, set())])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def bytecode_sizes(function: Any) -> dict[object, int]:
    """Of a function, and of each that it calls, however indirectly."""
    seen: set[FunctionType] = set()
    list(_describe(function, seen))
    return {each: len(each.__code__.co_code) for each in seen}


def _describe_types(kinds: Iterable[Any]) -> Iterator[str]:
    """Numba's name for a named tuple leaves out its module and the names of its fields."""
    for kind in kinds:
        yield repr(kind)
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield from _describe(kind.instance_class, set())
            yield from _describe_types(kind)


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[str]:
    if isinstance(value, FunctionType | MethodType):
        yield f"{value.__module__}.{value.__qualname__}"  # loading a cached kernel imports it
        if isinstance(value, FunctionType) and value not in seen and not _is_known(value.__module__):
            seen.add(value)
            yield repr((value.__defaults__, vars(value)))
            enclosed = (cell.cell_contents for cell in value.__closure__ or ())
            scope = value.__globals__ | dict(zip(value.__code__.co_freevars, enclosed, strict=True))
            yield from _describe_code(value.__code__, scope, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.tolist()))
    elif isinstance(value, enum.EnumType):
        yield repr(value.__members__)
    elif isinstance(value, type | ModuleType):
        yield repr((vars(value).get("__module__"), value.__name__, vars(value).get("_fields")))
    elif hasattr(value, "__wrapped__"):  # an intrinsic
        yield from _describe(inspect.unwrap(value), seen)
    else:
        yield repr(value)


def _is_known(module: str | None) -> bool:
    return str(module).partition(".")[0] in _KNOWN_BY_VERSION


def _describe_code(code: CodeType, scope: dict[str, Any], seen: set[FunctionType]) -> Iterator[str]:
    yield repr((code.co_code, code.co_names))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, scope, seen)
        else:
            yield repr(constant)
    for value in _named(code.co_names + code.co_freevars, scope, set()):
        yield from _describe(value, seen)


def _named(names: tuple[str, ...], scope: dict[str, Any], entered: set[ModuleType]) -> Iterator[Any]:
    """What some names mean in a scope, and as attributes of the modules among them: `module.CONSTANT`."""
    for value in (scope[name] for name in names if name in scope):
        yield value
        if isinstance(value, ModuleType) and value not in entered:
            entered.add(value)
            if not _is_known(value.__name__):
                yield from _named(names, vars(value), entered)
