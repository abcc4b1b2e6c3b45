"""Makes several writes as one, so that Ctrl-C cannot fall between them."""

import operator
from itertools import starmap
from typing import Any


def atomically(*calls: tuple[Any, ...]) -> None:
    """Make calls, each given as `(function, *arguments)`, with no Python run from the first to the last.

    A signal's handler runs only between bytecodes. So the functions must be built-in ones, such as
    `setattr`, `operator.setitem` or `list.append`, with arguments that they cannot refuse.
    """
    list(starmap(operator.call, calls))
