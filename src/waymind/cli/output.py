"""What commands print. Reports go to standard output, and all else to standard error."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import track
from rich.table import Column, Table

Item = TypeVar("Item")


def console(*, stderr: bool = False) -> Console:
    """One that takes names from files as they are, and not as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(line: str, *, stderr: bool = False) -> None:
    console(stderr=stderr).print(line, soft_wrap=True)


def say_saved(path: Path) -> None:
    say(f"Saved {path.resolve()}")


def say_how_many_more(count: int, *, stderr: bool = False) -> None:
    if count > 0:
        say(f"and {count} more, which --json lists", stderr=stderr)


def print_json(report: Mapping[str, Any]) -> None:
    print(json.dumps(report, allow_nan=False))


def print_facts(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        say(f"{name:{width}}  {value}")


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(header, overflow="fold") for header in headers), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    if table.row_count:
        console().print()
        console().print(table)


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A bar on a terminal, and nothing in a log. Items that have no length need a `total`."""
    errors = console(stderr=True)
    return track(items, description, total, console=errors, transient=True) if errors.is_terminal else items


def point_text(point: Iterable[float]) -> str:
    """A point as the commands take one."""
    return ",".join(f"{value:.7g}" for value in point)
