"""What names and properties make of a tile or an object: a wall, another obstacle, terrain, or nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from waymind.core import checks
from waymind.core.errors import InputError, bad_input
from waymind.core.names import folded, tidy
from waymind.formats.document import Label, Labels, Piece, properties_in
from waymind.formats.fields import parsed, quoted
from waymind.formats.outlines import Outline
from waymind.level.doors import Door
from waymind.level.shapes import Matter, door_of
from waymind.level.stacks import Terrain
from waymind.level.traversals import Traversal, Traversals

PLAIN_NAMES = ("collision", "collisions", "wall", "walls", "solid", "solids", "collides")

_SOLID_FLAGS = ("solid", "collides")
_MATTER_KEYS = ("traversal", "height", "base", "blocks_movement", "blocks_sight")
_DOOR_KEYS = ("key", "open_time", "close_after", "muffle")
_HINT = ". If it means something else in this game, pass properties=False"

KEYS = (*_MATTER_KEYS, *_DOOR_KEYS, "cost", "speed")  # each after those that give it a meaning
SOLIDITY_KEYS = (*_SOLID_FLAGS, "blocks_movement", "blocks_sight", "height", "base")


class Effect(NamedTuple):
    """Something to lay on the level."""

    filling: Matter | Terrain
    outline: Outline | None
    reason: str
    door_name: str = ""  # for tiles, which are otherwise nameless ground


def names_of(label: Label) -> list[str]:
    """All that `solid=` can call something: its names, and its properties that are true."""
    true = [key for key, value in label.properties.items() if _is_set(key, value)]
    return [name for name in (*label.names, *true) if name]


class Rules:
    """The user's choices. `solid=None` takes what is plainly marked, and no names takes nothing."""

    def __init__(
        self,
        solid: Sequence[str] | None,
        traversals: Mapping[str, Traversal],
        use_properties: bool,
        scale: float,
    ) -> None:
        self.solid = solid
        self._patterns = [_pattern(name) for name in (PLAIN_NAMES if solid is None else solid)]
        built_in = {traversal.name: traversal.name for traversal in Traversals().known[1:]}
        self._traversals: dict[str, str | Traversal | Door] = {**built_in, "door": Door()}
        self._traversals |= {folded(name): traversal for name, traversal in traversals.items()}
        self.use_properties = use_properties
        self._scale = scale

    def matches(self, name: str) -> bool:
        return any(fnmatchcase(folded(name), pattern) for pattern in self._patterns)

    def unmatched(self, names: Sequence[str]) -> list[str]:
        """Those of the user's names that match none of a file's."""
        known = ["", *map(folded, names)]  # so that * matches even a file with no names
        return [own for own in self.solid or () if not any(fnmatchcase(n, _pattern(own)) for n in known)]

    def effects(self, inherited: Labels, piece: Piece) -> Iterator[Effect]:
        """Terrain covers the whole of a piece, and matter only its colliders, if it has any."""
        labels = (*inherited, *piece.labels)
        yield from self._terrain(labels, piece.outline)
        if not piece.colliders:
            yield from self._matter(labels, piece.outline, labels)
        for label, outline in piece.colliders:
            if "cost" in self._properties((label,)):
                yield from self._terrain((*labels, label), outline)
            yield from self._matter((*labels, label), outline, labels)

    def _matter(self, labels: Labels, outline: Outline | None, owner: Labels) -> Iterator[Effect]:
        if not self._patterns:
            return
        solid, reason = self._solidity(labels)
        properties = self._properties(labels)
        given = {key: properties[key] for key in _MATTER_KEYS if key in properties}
        if not solid and not given:
            return
        with _blaming_properties():
            values = {key: self._value(key, properties) for key in given}
            if solid is None:  # the properties alone decide, and this one alone is smoke
                solid = values != {"blocks_sight": True}
            values.setdefault("blocks_movement", solid or "traversal" in values)
            matter = Matter(**values)
        if matter.blocks_movement or matter.blocks_sight:
            name = _nearest_name(owner) if door_of(matter) else ""
            yield Effect(matter, outline, reason or f"the property {next(iter(given))!r}", name)

    def _solidity(self, labels: Labels) -> tuple[bool | None, str]:
        """The verdict of the most particular label that has one, and the reason if that is yes."""
        for label in reversed(labels):
            name = next(filter(self.matches, names_of(label)), None)
            flags = [_truth(value) for key, value in label.properties.items() if folded(key) in _SOLID_FLAGS]
            if False in flags and True not in flags and (name is None or self.solid is None):
                return False, ""
            if name is not None:
                return True, f"the {'name' if name in label.names else 'property'} {quoted(name)}"
        return (True, "solid='*'") if "*" in self._patterns else (None, "")

    def _terrain(self, labels: Labels, outline: Outline | None) -> Iterator[Effect]:
        properties = self._properties(labels)
        if "cost" in properties:
            # It is called after whatever has the cost, or else after the nearest thing that has a name.
            owner = max(index for index, label in enumerate(labels) if "cost" in self._properties((label,)))
            classes = [class_ for key, class_ in labels[owner].defaults.items() if folded(key) == "cost"]
            name = _nearest_name((*labels[: owner + 1], Label(classes))) or "terrain"
            with _blaming_properties():
                cost = checks.positive(parsed(properties["cost"]), "cost", infinite=True)
                speed = checks.positive(parsed(properties.get("speed", 1)), "speed")
            yield Effect(Terrain(name, cost, speed), outline, "the property 'cost'")

    def _properties(self, labels: Labels) -> dict[str, Any]:
        merged = properties_in(labels) if self.use_properties else {}
        if merged.get("traversal") in ("none", "None"):  # an enumeration's way to leave it out
            del merged["traversal"]
        return merged

    def _value(self, key: str, properties: dict[str, Any]) -> Any:
        value = properties[key]
        if key in ("height", "base"):
            return parsed(value)
        if key != "traversal":
            return value if _truth(value) is None else _truth(value)
        if isinstance(value, Traversal | Door):
            return value
        if not isinstance(value, str) or folded(value) not in self._traversals:
            raise bad_input("traversal", f"one of {', '.join(self._traversals)}, or in traversals=", value)
        traversal = self._traversals[folded(value)]
        return self._door(properties) if isinstance(traversal, Door) else traversal

    def _door(self, properties: dict[str, Any]) -> Door:
        given = {key: parsed(properties[key]) for key in _DOOR_KEYS if key in properties}
        key = properties.get("key") or None  # a 0 is what editors leave in a number or a reference
        given["key"] = (tidy(key) or None) if isinstance(key, str) else key
        door = Door(**given)
        return replace(door, muffle=door.muffle and door.muffle * self._scale)


@contextmanager
def _blaming_properties() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"the property {error}{_HINT}") from None


def cause_of(error: InputError) -> str:
    """What is wrong with a property, without the advice."""
    return str(error).removesuffix(_HINT)


def _nearest_name(labels: Labels) -> str:
    return next((tidy(name) for label in reversed(labels) for name in label.names if tidy(name)), "")


def _pattern(name: str) -> str:
    return folded(name).replace("[", "[[]")


def _truth(value: Any) -> bool | None:
    """Yes or no, however the editor saved it: old ones have only text."""
    if not isinstance(value, str | int):
        return None
    return {"true": True, "1": True, "false": False, "0": False}.get(folded(str(value)))


def _is_set(key: str, value: Any) -> bool:
    # A 1 is more often a count than a yes.
    return bool(_truth(value)) and (str(value) != "1" or folded(key) in PLAIN_NAMES)
