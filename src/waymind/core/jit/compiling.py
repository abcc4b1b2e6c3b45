"""Hands kernels and helpers to Numba, one at a time, and out of reach of Ctrl-C and of a fork."""

import contextlib
import gc
import os
import threading
import typing
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from waymind.core.arrays import layout_in
from waymind.core.jit import internals
from waymind.core.jit.progress import notice
from waymind.core.threads import run_beyond_signals

if internals.HAS_LINKING:
    from waymind.core.jit.linking import KernelCompiler, register_link_only
if internals.HAS_CACHING:
    from waymind.core.jit.cache import KernelCache

# NumPy's error model spares each division a branch that raises, which would keep helpers from inlining.
_OPTIONS: dict[str, object] = {"error_model": "numpy"}
if internals.HAS_LEAN_CALLS:
    _OPTIONS |= {"_nrt": False, "no_cfunc_wrapper": True}

_SCALARS = {bool: numba.boolean, int: numba.int64, float: numba.float64}

_new_helpers: list[tuple[Callable[..., Any], dict[str, object]]] = []

# A fork waits for this. Or else the child would inherit Numba's locks, held by a thread that it lacks.
compiler_lock = threading.RLock()


def _wait_for_compiler() -> None:
    """Ctrl-C cannot call a fork off, so it must not end the wait."""
    while True:
        with contextlib.suppress(KeyboardInterrupt):
            compiler_lock.acquire()
            return


if hasattr(os, "register_at_fork"):
    _release = compiler_lock.release
    os.register_at_fork(before=_wait_for_compiler, after_in_parent=_release, after_in_child=_release)


def register_helper(function: Callable[..., Any], *, inline: bool) -> None:
    """Numba is told of it only when something has to be compiled, which spares a start from the cache."""
    _new_helpers.append((function, {"forceinline": inline, **_OPTIONS}))


def _introduce_helpers() -> None:
    while _new_helpers:
        function, options = _new_helpers.pop()
        if internals.HAS_LINKING:
            register_link_only(function, options)
        else:
            register_jitable(**options)(function)


class LazyKernel:
    """A function, and its machine code once that has been asked for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.compiled: Any = None
        self.function = function
        self._dispatcher: Any = None  # it owns the code behind `compiled`

    def load(self, *, quietly: bool = False) -> Any:
        """The machine code. An interrupt ends the wait for it but not the work, which would upset Numba."""
        if self.compiled is None:
            run_beyond_signals(partial(self._load_once, quietly))
        return self.compiled

    def cache_file(self) -> Path:
        """Where it is kept, or would be. It must be called beyond signals."""
        with compiler_lock:
            return self._cache.path

    @cached_property
    def _signature(self) -> tuple[Any, ...]:
        return tuple(_argument_types(self.function))

    @cached_property
    def _cache(self) -> "KernelCache":
        return KernelCache(self.function, self._signature, _OPTIONS)

    def _load_once(self, quietly: bool) -> None:
        if numba.config.DISABLE_JIT:
            raise RuntimeError("waymind's kernels need Numba's compiler: unset NUMBA_DISABLE_JIT")
        with compiler_lock, _no_collection(), contextlib.ExitStack() as until_done:

            def before_compiling() -> None:
                if not quietly:
                    until_done.enter_context(notice())
                _introduce_helpers()

            if self.compiled is None:
                self.compiled = _on_a_roomy_stack(self._compile, before_compiling)

    def _compile(self, before_compiling: Callable[[], None]) -> Any:
        function = self.function
        if not internals.HAS_CACHING:
            before_compiling()
        options = _OPTIONS | {"pipeline_class": KernelCompiler} if internals.HAS_LINKING else _OPTIONS
        if not internals.HAS_LEAN_CALLS:
            return numba.njit([self._signature], **options)(function)
        dispatcher = self._dispatcher = numba.njit(**options)(function)
        if internals.HAS_CACHING:
            dispatcher._cache, self._cache.on_miss = self._cache, before_compiling
        entry_point = dispatcher.compile(self._signature)
        dispatcher.disable_compile()
        return entry_point if "trusting" in vars(function) and not numba.config.BOUNDSCHECK else dispatcher


def _on_a_roomy_stack(work: Callable[[Any], Any], argument: Any) -> Any:
    """Call a function from a frame that is declared huge, and so gets a chunk of stack with room to spare.

    CPython maps its stack 16 kB at a time, and the compiler would spend a tenth of its time on that.
    """
    return work(argument)


_on_a_roomy_stack.__code__ = _on_a_roomy_stack.__code__.replace(co_stacksize=2**16)


@contextlib.contextmanager
def _no_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and would spend a tenth of its time having them scanned."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _argument_types(annotated: Any) -> list[Any]:
    hints = typing.get_type_hints(annotated, include_extras=True)
    return [_numba_type(hint) for name, hint in hints.items() if name != "return"]


@cache
def _numba_type(hint: Any) -> Any:
    if layout := layout_in(hint):
        return numba.types.Array(numba.from_dtype(np.dtype(layout.dtype)), layout.ndim, "C")
    if hint in _SCALARS:
        return _SCALARS[hint]
    return numba.types.BaseTuple.from_types(_argument_types(hint), hint)  # a named tuple
