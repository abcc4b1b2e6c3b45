"""What names and properties make of a tile or an object: a wall, another obstacle, terrain, or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.formats.document import Item, Label, Piece
from waymind.formats.fields import parsed, quoted
from waymind.formats.outlines import Outline
from waymind.level.shapes import Matter
from waymind.level.stacks import Terrain
from waymind.level.traversals import Traversal, Traversals

PLAIN_NAMES = ("collision", "collisions", "wall", "walls", "solid", "solids", "collides")

_SOLID_FLAGS = ("solid", "collides")
_MATTER_KEYS = ("traversal", "height", "base", "blocks_movement", "blocks_sight")


class Effect(NamedTuple):
    """Something to lay on the level."""

    filling: Matter | Terrain
    outline: Outline | None
    reason: str


def names_of(label: Label) -> list[str]:
    """All that `solid=` can call something: its names, and its properties that are true."""
    true = [key for key, value in label.properties.items() if _is_set(key, value)]
    return [name for name in (*label.names, *true) if name]


class Rules:
    """The user's choices. `solid=None` takes what is plainly marked, and no names takes nothing."""

    def __init__(
        self, solid: Sequence[str] | None, traversals: Mapping[str, Traversal], use_properties: bool
    ) -> None:
        self.solid = solid
        self._patterns = [_pattern(name) for name in (PLAIN_NAMES if solid is None else solid)]
        built_in = {traversal.name: traversal.name for traversal in Traversals().known[1:]}
        self._traversals: dict[str, str | Traversal] = {**built_in}
        self._traversals |= {name.casefold(): traversal for name, traversal in traversals.items()}
        self._use_properties = use_properties

    def matches(self, name: str) -> bool:
        return any(fnmatchcase(name.casefold(), pattern) for pattern in self._patterns)

    def unmatched(self, names: Sequence[str]) -> list[str]:
        """Those of the user's names that match none of a file's."""
        folded = ["", *map(str.casefold, names)]  # so that * matches even a file with no names
        return [own for own in self.solid or () if not any(fnmatchcase(n, _pattern(own)) for n in folded)]

    def effects(self, inherited: tuple[Label, ...], piece: Piece | Item) -> Iterator[Effect]:
        """Terrain covers the whole of a piece, and matter only its colliders, if it has any."""
        labels = (*inherited, *piece.labels)
        yield from self._terrain(labels, piece.outline)
        if not piece.colliders:
            yield from self._matter(labels, piece.outline)
        for label, outline in piece.colliders:
            if "cost" in self._properties((label,)):
                yield from self._terrain((*labels, label), outline)
            yield from self._matter((*labels, label), outline)

    def _matter(self, labels: tuple[Label, ...], outline: Outline | None) -> Iterator[Effect]:
        if not self._patterns:
            return
        solid, reason = self._solidity(labels)
        properties = self._properties(labels)
        given = {key: properties[key] for key in _MATTER_KEYS if key in properties}
        if not solid and not given:
            return
        with _blaming_properties():
            values = {key: self._value(key, value) for key, value in given.items()}
            if solid is None:  # the properties alone decide, and this one alone is smoke
                solid = values != {"blocks_sight": True}
            values.setdefault("blocks_movement", solid or "traversal" in values)
            matter = Matter(**values)
        if matter.blocks_movement or matter.blocks_sight:
            yield Effect(matter, outline, reason or f"the property {next(iter(given))!r}")

    def _solidity(self, labels: tuple[Label, ...]) -> tuple[bool | None, str]:
        """The verdict of the most particular label that has one, and the reason if that is yes."""
        for label in reversed(labels):
            name = next(filter(self.matches, names_of(label)), None)
            flags = [
                _truth(value) for key, value in label.properties.items() if key.casefold() in _SOLID_FLAGS
            ]
            if False in flags and True not in flags and (name is None or self.solid is None):
                return False, ""
            if name is not None:
                return True, f"the {'name' if name in label.names else 'property'} {quoted(name)}"
        return (True, "solid='*'") if "*" in self._patterns else (None, "")

    def _terrain(self, labels: tuple[Label, ...], outline: Outline | None) -> Iterator[Effect]:
        properties = self._properties(labels)
        if "cost" in properties:
            # It is called after whatever has the cost, or else after the nearest thing that has a name.
            owner = max(index for index, label in enumerate(labels) if "cost" in self._properties((label,)))
            names = [name for label in labels[owner::-1] for name in label.names if name]
            with _blaming_properties():
                cost = checks.positive(parsed(properties["cost"]), "cost", infinite=True)
                speed = checks.positive(parsed(properties.get("speed", 1)), "speed")
            yield Effect(
                Terrain(names[0] if names else "terrain", cost, speed), outline, "the property 'cost'"
            )

    def _properties(self, labels: tuple[Label, ...]) -> dict[str, Any]:
        """The properties that are filled in, of which the most particular wins."""
        merged = {
            key.casefold(): value
            for label in (labels if self._use_properties else ())
            for key, value in label.properties.items()
            if value is not None and value != ""
        }
        if merged.get("traversal") in ("none", "None"):  # an enumeration's way to leave it out
            del merged["traversal"]
        return merged

    def _value(self, key: str, value: Any) -> Any:
        if key in ("height", "base"):
            return parsed(value)
        if key != "traversal":
            return value if _truth(value) is None else _truth(value)
        if isinstance(value, Traversal):
            return value
        if not isinstance(value, str) or value.casefold() not in self._traversals:
            raise bad_input("traversal", f"one of {', '.join(self._traversals)}, or in traversals=", value)
        return self._traversals[value.casefold()]


@contextmanager
def _blaming_properties() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        hint = "If it means something else in this game, pass properties=False"
        raise InputError(f"the property {error}. {hint}") from None


def _pattern(name: str) -> str:
    return name.casefold().replace("[", "[[]")


def _truth(value: Any) -> bool | None:
    """Yes or no, however the editor saved it: old ones have only text."""
    if not isinstance(value, str | int):
        return None
    return {"true": True, "1": True, "false": False, "0": False}.get(str(value).casefold())


def _is_set(key: str, value: Any) -> bool:
    # A 1 is more often a count than a yes.
    return bool(_truth(value)) and (str(value) != "1" or key.casefold() in PLAIN_NAMES)
