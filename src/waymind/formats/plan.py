"""A document with the rules applied to it: what each layer does to the level."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TypeVar

from waymind.core.affine import ZERO
from waymind.core.errors import InputError
from waymind.core.names import folded
from waymind.formats.document import Item, Label, Labels, Layer, Piece
from waymind.formats.fields import quoted, within
from waymind.formats.lamps import LAMP_KEYS, is_lamp, lamp_of
from waymind.formats.outlines import Outline, filling
from waymind.formats.rules import KEYS, SOLIDITY_KEYS, Effect, Rules, cause_of
from waymind.level.lamps import Lamp
from waymind.level.shapes import Matter

Result = TypeVar("Result")
_Default = tuple[Label, str]
_Without = Callable[[Label], Label]


@dataclass(frozen=True)
class Plan:
    layer: Layer
    tiles: dict[Effect, list[int]] = field(default_factory=dict)  # the tile numbers that have each effect
    objects: list[tuple[Item, Effect]] = field(default_factory=list)
    markers: list[Item] = field(default_factory=list)
    lamps: list[Lamp] = field(default_factory=list)
    tile_lamps: list[tuple[Lamp, list[int]]] = field(default_factory=list)  # from the corner of a cell
    notes: dict[str, None] = field(default_factory=dict)  # of what is skipped

    def effects(self) -> Iterator[Effect]:
        yield from self.tiles
        yield from (effect for _, effect in self.objects)


def plan_of(layer: Layer, rules: Rules) -> Plan:
    planner = _Planner(layer, rules)
    numbers: defaultdict[Piece, list[int]] = defaultdict(list)
    for number, piece in layer.tiles.kinds.items() if layer.tiles else ():
        numbers[piece].append(number)
    with within("layer", layer.name):
        for piece, alike in numbers.items():
            planner.add_tile(piece, alike)
        for item in layer.items:
            with within("object", item.name or item.id):
                planner.add_item(item)
    return planner.plan


class _Planner:
    def __init__(self, layer: Layer, rules: Rules) -> None:
        self.plan, self._layer, self._rules = Plan(layer), layer, rules
        self._cell = filling("box", ZERO, layer.tiles.size if layer.tiles else ZERO)

    def add_tile(self, piece: Piece, numbers: list[int]) -> None:
        effects = self._effects(piece)
        for effect in effects:
            self.plan.tiles.setdefault(effect, []).extend(numbers)
        names = [name for label in piece.labels for name in label.names]
        if is_lamp(*names) and (lamp := self._lamp(names[0], piece.labels, self._cell, effects)):
            self.plan.tile_lamps.append((lamp, numbers))

    def add_item(self, item: Item) -> None:
        effects = [] if item.is_note or item.outline.kind == "point" else self._effects(item)
        self.plan.objects.extend((item, effect) for effect in effects)
        if not _is_solid(effects):
            self.plan.markers.append(item)
        if is_lamp(item.name, item.class_):
            if lamp := self._lamp(item.name or item.class_, item.labels, item.outline, effects):
                self.plan.lamps.append(lamp)

    def _effects(self, piece: Piece | Item) -> list[Effect]:
        def judge(without: _Without) -> list[Effect]:
            colliders = [(without(label), outline) for label, outline in piece.colliders]
            own = Piece(tuple(map(without, piece.labels)), piece.outline, colliders)
            return list(self._rules.effects(tuple(map(without, self._layer.labels)), own))

        labels = (*self._layer.labels, *piece.labels, *(label for label, _ in piece.colliders))
        return self._minding_blanks(judge, labels)

    def _minding_blanks(self, judge: Callable[[_Without], list[Effect]], labels: Labels) -> list[Effect]:
        """A new member of a class holds 0 or false, so such a default may be meant as no value at all."""
        effects = self._with_usable_defaults(judge, labels, KEYS)
        values = {(label, key): label.properties[key] for label, key in _defaults_in(labels, SOLIDITY_KEYS)}
        blanks = [default for default, value in values.items() if value == 0]
        plain = self._with_usable_defaults(judge, labels, KEYS, ignored=blanks) if blanks else effects
        if _is_solid(plain) == _is_solid(effects):
            return effects
        if flag := next((default for default in blanks if values[default] is False), None):
            self._note(flag, f"is false, which makes {'an' if _is_solid(effects) else 'no'} obstacle")
            return effects
        self._note(blanks[0], "is skipped: a 0 alone makes no obstacle")
        return plain

    def _lamp(self, name: str, labels: Labels, outline: Outline, effects: list[Effect]) -> Lamp | None:
        """A game may mean something else by a lamp, so a fault in one is no reason to refuse its file."""
        if not self._rules.use_properties:
            return None
        try:
            lamp = self._with_usable_defaults(
                lambda without: lamp_of(name, tuple(map(without, labels)), outline), labels, LAMP_KEYS
            )
            if lamp and _is_solid(effects):
                raise InputError(f"it is solid, by {effects[-1].reason}")
        except InputError as error:
            self.plan.notes[f"the lamp {quoted(name)} is skipped: {error}"] = None
            return None
        return lamp

    def _with_usable_defaults(
        self,
        judge: Callable[[_Without], Result],
        labels: Labels,
        keys: Sequence[str],
        ignored: Sequence[_Default] = (),
    ) -> Result:
        """If the judge refuses some labels, their defaults are taken away, and given back one by one."""
        with suppress(InputError):
            return judge(_without(set(ignored)))
        skipped = {*_defaults_in(labels, keys), *ignored}
        result = judge(_without(skipped))
        for default in (each for each in _defaults_in(labels, keys) if each not in ignored):
            try:
                result = judge(_without(skipped - {default}))
                skipped.discard(default)
            except InputError as error:
                self._note(default, f"is skipped: {cause_of(error)}")
        return result

    def _note(self, default: _Default, remark: str) -> None:
        label, key = default
        self.plan.notes[f"the default {quoted(key)} of the class {quoted(label.defaults[key])} {remark}"] = (
            None
        )


def _defaults_in(labels: Labels, keys: Sequence[str]) -> list[_Default]:
    """In the order of the keys."""
    found = [(label, key) for label in labels for key in label.defaults if folded(key) in keys]
    return sorted(found, key=lambda default: keys.index(folded(default[1])))


def _without(skipped: set[_Default]) -> _Without:
    if not skipped:
        return lambda label: label
    return lambda label: replace(
        label,
        properties={key: value for key, value in label.properties.items() if (label, key) not in skipped},
    )


def _is_solid(effects: list[Effect]) -> bool:
    return any(isinstance(effect.filling, Matter) for effect in effects)
