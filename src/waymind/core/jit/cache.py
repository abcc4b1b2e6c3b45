"""Where compiled kernels are kept between runs.

Numba's own cache looks at one source file, so it misses an edit to a callee in another, and it hands
unchecked code to a `NUMBA_BOUNDSCHECK=1` run. Here a kernel's file is named by a hash of all that
goes into it. The hash reads bytecode, so it also works in a frozen game that ships no source.
"""

import contextlib
import enum
import hashlib
import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import caching
from numba.misc.appdirs import AppDirs

_CUT_OFF = (EOFError, pickle.UnpicklingError)  # as a crash or a full disk leaves a file


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR` if that is set, or else the user's cache folder."""
    if numba.config.CACHE_DIR:
        return Path(numba.config.CACHE_DIR, "waymind")
    return Path(AppDirs("waymind", appauthor=False).user_cache_dir)


def fingerprint(function: Any, signature: tuple[Any, ...], settings: object) -> str:
    """A hash of a function, of everything it refers to, and of how it is compiled."""
    machine = (numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    text = "\n".join([repr((machine, settings)), *_describe_types(signature), *_describe(function, set())])
    return hashlib.sha256(text.encode()).hexdigest()[:20]


def _describe_types(kinds: Iterable[Any]) -> Iterator[str]:
    """Numba's name for a named tuple leaves out its module and the names of its fields."""
    for kind in kinds:
        yield repr(kind)
        if isinstance(kind, numba.types.BaseNamedTuple):
            yield from _describe(kind.instance_class, set())
            yield from _describe_types(kind)


def _describe(value: Any, seen: set[FunctionType]) -> Iterator[str]:
    if isinstance(value, FunctionType):
        yield f"{value.__module__}.{value.__qualname__}"  # loading a cached kernel imports it
        if value not in seen:
            seen.add(value)
            yield repr((value.__defaults__, vars(value)))
            yield from _describe_code(value.__code__, value.__globals__, seen)
    elif isinstance(value, np.ndarray):
        yield repr(value.tolist())
    elif isinstance(value, enum.EnumType):
        yield repr(value.__members__)
    elif isinstance(value, type | ModuleType):
        yield repr((vars(value).get("__module__"), value.__name__, vars(value).get("_fields")))
    else:
        yield repr(value)


def _describe_code(code: CodeType, scope: dict[str, Any], seen: set[FunctionType]) -> Iterator[str]:
    yield repr((code.co_code, code.co_names))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _describe_code(constant, scope, seen)
        else:
            yield repr(constant)
    for name in code.co_names:
        if name in scope:
            yield from _describe(scope[name], seen)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, under a name of our choosing. It need not be writable."""

    def __init__(self, function: Any, key: str) -> None:
        class Locator(caching._CacheLocator):  # type: ignore[misc]
            _py_file = function.__code__.co_filename

            @classmethod
            def from_function(cls, *_: object) -> "Locator":
                return cls()

            def get_cache_path(self) -> str:
                return str(cache_folder())

            def get_source_stamp(self) -> str:
                return key

            get_disambiguator = get_source_stamp

        class Storage(caching.CompileResultCacheImpl):  # type: ignore[misc]
            _locator_classes = (Locator,)

        self._impl_class = Storage
        super().__init__(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own first readies the whole compiler, which takes longer than loading every kernel."""
        try:
            return self._load_overload(signature, context)
        except OSError:
            return None
        except _CUT_OFF:
            self.flush()  # so that the kernel is compiled and saved anew
            return None

    def _guard_against_spurious_io_errors(self) -> contextlib.suppress:
        return contextlib.suppress(OSError, *_CUT_OFF)
