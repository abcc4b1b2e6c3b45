"""The decorators that turn plain functions into machine code.

A `kernel` is called from Python and has the one signature that its annotations spell, so no argument
can start a second compile. It may call any `helper`. Neither allocates: callers pass in outputs and
scratch, which spares every array a reference count. In a kernel, `+ 0` widens a narrow integer to 64 bits,
so that a helper is not compiled once more for its type.
"""

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

from waymind.core.jit.compiling import LazyKernel, register_helper

Function = TypeVar("Function", bound=Callable[..., Any])

_kernels: list[LazyKernel] = []


def kernel(function: Function) -> Function:
    """Compile a function on its first call, or load it from the cache."""
    lazy = LazyKernel(function)
    _kernels.append(lazy)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return (lazy.compiled or lazy.load())(*arguments)

    vars(call)["lazy"] = lazy
    return cast(Function, call)


def machine_code(function: Function) -> Function:
    """A kernel as a built-in function, which may be the first of the calls that are made `atomically`."""
    return cast(Function, vars(function)["lazy"].load())


def trusting(function: Function) -> Function:
    """Spare a kernel's calls the check of their types, which costs about 2 µs for each named tuple.

    It goes under `kernel`. A wrong type would corrupt memory, so this is only for kernels whose every
    array the library makes itself. A `NUMBA_BOUNDSCHECK=1` run still checks.
    """
    vars(function)["trusting"] = True
    return function


def helper(function: Function) -> Function:
    """Let kernels call a function. From Python it stays the plain function that it was."""
    register_helper(function, inline=False)
    return function


def inlined(function: Function) -> Function:
    """A helper that is always inlined: for one in a hot loop that takes many arrays."""
    vars(function)["inlined"] = True  # seen by the fingerprint
    register_helper(function, inline=True)
    return function


def warm_up(*, progress: bool | None = None) -> None:
    """Compile every kernel now, or load it from the cache, so that no later call has to.

    Call it behind a loading screen. It draws a progress bar if `progress` is true, which by default
    it is when standard error is a terminal.
    """
    if progress is None:
        progress = sys.stderr is not None and sys.stderr.isatty()
    kernels: Iterable[LazyKernel] = _kernels
    if progress:
        # Rich is slow to import, and a game in a window never needs it.
        from rich.console import Console
        from rich.progress import track

        title = "Preparing kernels (slow only the first time)"
        kernels = track(_kernels, title, console=Console(stderr=True), transient=True)
    for lazy in kernels:
        lazy.load()
