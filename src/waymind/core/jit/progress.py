"""Tells whoever is at a terminal why nothing seems to happen."""

import contextlib
import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

_counter = itertools.count(1)


def is_at_terminal() -> bool:
    try:
        return bool(sys.stderr.isatty())
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False


def with_bar(items: Iterable[Item], count: int) -> Iterable[Item]:
    # Rich is slow to import, and a game in a window never needs it.
    from rich.console import Console
    from rich.progress import track

    title = "Preparing kernels (slow only the first time)"
    return track(items, title, total=count, console=Console(stderr=True), transient=True)


@contextlib.contextmanager
def notice() -> Iterator[None]:
    """A few words for as long as one kernel takes. Backspaces rub them out and nothing else."""
    text = f"waymind: compiling kernel {next(_counter)} for its first use..."
    _show(text)
    try:
        yield
    finally:
        _show("\b" * len(text) + " " * len(text) + "\b" * len(text))


def _show(text: str) -> None:
    if is_at_terminal():
        with contextlib.suppress(OSError):
            sys.stderr.write(text)
            sys.stderr.flush()
