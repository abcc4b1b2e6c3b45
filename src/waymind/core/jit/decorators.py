"""The decorators that turn plain functions into machine code.

A `kernel` is called from Python and has the one signature that its annotations spell, so no argument
can start a second compile. It may call any `helper`. Neither allocates: callers pass in outputs and
scratch, which spares every array a reference count. Both must name other helpers and constants
directly, not through their modules, for the cache to notice edits to them. In a kernel, `+ 0` widens a narrow
integer to 64 bits, so that a helper is not compiled once more for its type.
"""

import contextlib
import functools
import gc
import sys
import threading
import typing
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

import numba
import numpy as np

from waymind.core.arrays import Layout
from waymind.core.jit.cache import KernelCache, fingerprint
from waymind.core.jit.linking import register_helper

Function = TypeVar("Function", bound=Callable[..., Any])

# NumPy's error model spares each division a branch that raises, which would keep helpers from inlining.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {bool: numba.boolean, int: numba.int64, float: numba.float64}

_loaders: list[Callable[[], object]] = []
_dispatchers: list[object] = []  # they own the code behind their entry points
_loading = threading.RLock()


def kernel(function: Function) -> Function:
    """Compile a function on its first call, or load it from the cache."""
    return _lazily_compiled(function, nogil=False)


def long_kernel(function: Function) -> Function:
    """A kernel that always releases the GIL. One whose work may be short uses `gil.release_if`."""
    return _lazily_compiled(function, nogil=True)


def trusting(function: Function) -> Function:
    """Spare a kernel's calls the check of their types, which costs about 2 µs for each named tuple.

    It goes under `kernel` or `long_kernel`. A wrong type would corrupt memory, so this is only for kernels
    whose every array the library makes itself. A `NUMBA_BOUNDSCHECK=1` run still checks.
    """
    vars(function)["trusting"] = True
    return function


def helper(function: Function) -> Function:
    """Let kernels call a function. From Python it stays the plain function that it was."""
    register_helper(function, {"forceinline": False, **_OPTIONS})
    return function


def inlined(function: Function) -> Function:
    """A helper that is always inlined: for one in a hot loop that takes many arrays."""
    vars(function)["inlined"] = True  # seen by the fingerprint
    register_helper(function, {"forceinline": True, **_OPTIONS})
    return function


def warm_up(*, progress: bool | None = None) -> None:
    """Compile every kernel now, or load it from the cache, so that no later call has to.

    Call it behind a loading screen. It draws a progress bar if `progress` is true, which by default
    it is when standard error is a terminal.
    """
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    loaders: typing.Iterable[Callable[[], object]] = _loaders
    if progress:
        # Rich is slow to import, and a game in a window never needs it.
        from rich.console import Console
        from rich.progress import track

        title = "Preparing kernels (slow only the first time)"
        loaders = track(_loaders, title, console=Console(stderr=True), transient=True)
    for load in loaders:
        load()


def _lazily_compiled(function: Function, *, nogil: bool) -> Function:
    compiled = None

    def load() -> Any:
        nonlocal compiled
        with _loading:
            if compiled is None:
                compiled = _compile(function, nogil)
        return compiled

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return (compiled or load())(*arguments)

    _loaders.append(load)
    return cast(Function, call)


def _compile(function: Callable[..., Any], nogil: bool) -> Any:
    if numba.config.DISABLE_JIT:
        raise RuntimeError("waymind's kernels need Numba's compiler: unset NUMBA_DISABLE_JIT")
    signature = tuple(_argument_types(function))
    dispatcher = numba.njit(nogil=nogil, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function, fingerprint(function, signature, (nogil, _OPTIONS)))
    with _no_collection():
        entry_point = dispatcher.compile(signature)
    dispatcher.disable_compile()
    _dispatchers.append(dispatcher)
    return entry_point if "trusting" in vars(function) and not numba.config.BOUNDSCHECK else dispatcher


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


def _numba_type(hint: Any) -> Any:
    if typing.get_origin(hint) is typing.Annotated:
        layout: Layout = hint.__metadata__[-1]
        return numba.types.Array(numba.from_dtype(np.dtype(layout.dtype)), layout.ndim, "C")
    if hint in _SCALARS:
        return _SCALARS[hint]
    return numba.types.BaseTuple.from_types(_argument_types(hint), hint)  # a named tuple
