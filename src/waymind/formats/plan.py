"""A document with the rules applied to it: what each layer does to the level."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from waymind.formats.document import Item, Layer, Piece
from waymind.formats.fields import within
from waymind.formats.rules import Effect, Rules
from waymind.level.shapes import Matter


@dataclass(frozen=True)
class Plan:
    layer: Layer
    tiles: dict[Effect, list[int]] = field(default_factory=dict)  # the tile numbers that have each effect
    objects: list[tuple[Item, Effect]] = field(default_factory=list)
    markers: list[Item] = field(default_factory=list)

    def effects(self) -> Iterator[Effect]:
        yield from self.tiles
        yield from (effect for _, effect in self.objects)


def plan_of(layer: Layer, rules: Rules) -> Plan:
    plan = Plan(layer)
    numbers: defaultdict[Piece, list[int]] = defaultdict(list)
    for number, piece in layer.tiles.kinds.items() if layer.tiles else ():
        numbers[piece].append(number)
    with within("layer", layer.name):
        for piece, alike in numbers.items():
            for effect in rules.effects(layer.labels, piece):
                plan.tiles.setdefault(effect, []).extend(alike)
        for item in layer.items:
            with within("object", item.name or item.id):
                weightless = item.is_note or item.outline.kind == "point"
                effects = [] if weightless else list(rules.effects(layer.labels, item))
            plan.objects.extend((item, effect) for effect in effects)
            if not any(isinstance(effect.filling, Matter) for effect in effects):
                plan.markers.append(item)
    return plan
