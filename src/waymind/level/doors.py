"""Doors, as frozen data, and who can open them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.frozen import set_fields
from waymind.level.frame import Frame

Keys: TypeAlias = frozenset[Hashable] | None  # `None` for a body that opens no doors at all
NO_KEYS: frozenset[Hashable] = frozenset()

_DEFAULT_MUFFLE = 4.0  # tiles


@dataclass(frozen=True)
class Door:
    """The `traversal` of a shape or an instant link that agents open. Its obstacle is enabled while shut.

    Attributes:
        key: What a body needs among its `keys`: any hashable value. With `None`, it is not locked.
        open_time: The seconds that an agent stands before it.
        close_after: It shuts so many seconds after its doorway is clear. With `None`, it stays open.
        muffle: What it adds, while shut, to the distance of a sound. By default 4 tiles. It may be infinite.
    """

    key: Hashable = None
    open_time: float = 0.3
    close_after: float | None = None
    muffle: float | None = None

    def __post_init__(self) -> None:
        check_key(self.key, "key")
        set_fields(self, open_time=checks.non_negative(self.open_time, "open_time"))
        if self.close_after is not None:
            set_fields(self, close_after=checks.non_negative(self.close_after, "close_after"))
        if self.muffle is not None:
            set_fields(self, muffle=checks.non_negative(self.muffle, "muffle", infinite=True))


class Swing(NamedTuple):
    """An edit that only opens or shuts a door. It changes no route of those who can open that."""

    door: Door
    opens: bool


def check_key(key: object, name: str) -> None:
    try:
        hash(key)
    except TypeError:
        raise bad_input(name, "a hashable value, such as a string", key) from None


def can_open(door: Door, keys: Keys) -> bool:
    return keys is not None and (door.key is None or door.key in keys)


def muffle_in_cells(door: Door, frame: Frame) -> float:
    return _DEFAULT_MUFFLE * frame.cells_per_tile if door.muffle is None else door.muffle / frame.cell_size
