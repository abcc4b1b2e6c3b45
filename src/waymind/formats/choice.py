"""Which levels of a file that has several are read."""

from collections.abc import Sequence
from itertools import chain

from waymind.core import checks
from waymind.core.errors import InputError
from waymind.core.limits import MAX_WORLD_MAPS
from waymind.core.names import folded
from waymind.formats.fields import listed, quoted

EVERY_LEVEL = "*"


def chosen(aliases: Sequence[Sequence[str]], choice: str | int | None) -> int:
    """The index of a level, from all that each is called. Its first name is its best."""
    if isinstance(choice, str):
        by_index = [(str(index),) for index in range(len(aliases))]
        for index, names in chain(enumerate(aliases), enumerate(by_index)):
            if folded(choice) in map(folded, names):
                return index
    elif (choice or 0) < len(aliases):
        return choice or 0
    levels = listed(names[0] for names in aliases)
    raise InputError(f"there is no level {quoted(choice)}. The levels are {levels}")


def check_count(maps: int) -> None:
    checks.whole(maps, "the number of maps in a world", limit=MAX_WORLD_MAPS)
