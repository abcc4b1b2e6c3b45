"""Support for frozen data that checks and tidies its own fields."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

Value = TypeVar("Value")


def set_fields(frozen: object, **values: object) -> None:
    """Store checked values on a frozen dataclass, from its `__post_init__`."""
    for name, value in values.items():
        object.__setattr__(frozen, name, value)


class FrozenMapping(Mapping[str, Value]):
    """A read-only dictionary that, unlike a mapping proxy, can be hashed and pickled."""

    def __init__(self, items: Mapping[str, Value]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: str) -> Value:
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items))

    def __repr__(self) -> str:
        return repr(self._items)
