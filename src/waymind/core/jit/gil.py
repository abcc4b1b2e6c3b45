"""Lets a kernel release the GIL only when its work is long.

Beside a busy Python thread, taking the GIL back costs a whole switch interval of 5 ms.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic


def _release_if(_: Any, wanted: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        state = cgutils.alloca_once_value(builder, cgutils.voidptr_t(None))
        if not numba.config.BOUNDSCHECK:  # an IndexError needs the GIL to be raised
            with builder.if_then(arguments[0]):
                builder.store(context.get_python_api(builder).save_thread(), state)
        return builder.load(state)

    return numba.types.voidptr(numba.boolean), generate


def _retake(_: Any, state: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.if_then(cgutils.is_not_null(builder, arguments[0])):
            context.get_python_api(builder).restore_thread(arguments[0])
        return context.get_dummy_value()

    return numba.types.none(numba.types.voidptr), generate


release_if: Callable[[bool], object] = intrinsic(_release_if)
"""Returns what `retake` needs, which the kernel must call on every way out."""

retake: Callable[[object], None] = intrinsic(_retake)
