"""Two ways to keep Ctrl-C from leaving a change half made."""

import operator
from collections.abc import Callable
from itertools import starmap
from typing import Any

from waymind.core.errors import WaymindError


def atomically(*calls: tuple[Any, ...]) -> None:
    """Make calls, each given as `(function, *arguments)`, with no Python run from the first to the last.

    A signal's handler runs only between bytecodes. So the functions must be built-in ones, such as
    `setattr`, `operator.setitem` or `list.append`, with arguments that they cannot refuse. One that runs
    Python before it writes, as a dictionary does to hash a dataclass, must come first.
    """
    list(starmap(operator.call, calls))


def see_through(change: Callable[[], object]) -> None:
    """Make a change that may be repeated from any point, and repeat it if it is cut short.

    It may refuse with one of our errors, but only before it has changed anything.
    """
    try:
        change()
    except WaymindError:
        raise
    except BaseException:
        change()
        raise
