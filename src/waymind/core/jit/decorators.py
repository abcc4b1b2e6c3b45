"""The decorators that turn plain functions into machine code.

A `kernel` is called from Python and has the one signature that its annotations spell, so no argument
can start a second compile. It may call any `helper`. Neither allocates: callers pass in outputs and
scratch, which spares every array a reference count. In a kernel, `+ 0` widens a narrow integer to 64 bits,
so that a helper is not compiled once more for its type.
"""

import functools
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar, cast

from waymind.core.jit.compiling import LazyKernel, register_helper
from waymind.core.jit.progress import is_at_terminal, with_bar
from waymind.core.jit.workers import when_ready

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

    Call it behind a loading screen. It compiles side by side in other processes where it can, and these
    never run your script. It draws a progress bar if `progress` is true, which by default it is when
    standard error is a terminal.
    """
    if progress is None:
        progress = is_at_terminal()
    with closing(when_ready(list(_kernels))) as kernels:
        for lazy in with_bar(kernels, len(_kernels)) if progress else kernels:
            lazy.load(quietly=True)
