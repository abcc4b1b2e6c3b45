"""A plain account of a level file, and of what was made of it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from waymind.formats.choice import EVERY_LEVEL
from waymind.formats.document import Document, WorldDocument
from waymind.formats.fields import listed
from waymind.formats.plan import Plan
from waymind.formats.rules import Rules, names_of
from waymind.level.shapes import Matter, door_of
from waymind.level.stacks import WALL, Terrain


@dataclass(frozen=True)
class Taken:
    """Some tiles or objects of a layer that became one thing for one reason."""

    what: str  # such as "wall", "obstacle (height 1, traversal jump)" or "terrain mud (cost 3)"
    reason: str  # such as "the name 'Walls'" or "the property 'collides'"
    count: int


@dataclass(frozen=True)
class LayerReport:
    name: str
    kind: str  # tiles, objects, group, image, IntGrid, entities or markers
    count: int  # of its tiles or objects
    taken: tuple[Taken, ...]
    markers: int


@dataclass(frozen=True)
class Report:
    """`dataclasses.asdict` makes it ready for JSON.

    Attributes:
        format: What kind of file it is.
        level: Which of the file's `levels` this is, or "*" for all.
        layers: From the bottom up. In a world, those of one name count as one.
        names: Everything that `solid=` can match.
        unmatched: Those of the names in `solid=` that match nothing.
        problem: If nothing at all matches, the message with which `load_level` refuses the file.
        project: The Tiled project that the defaults of classes are from.
        notes: What was skipped, moved or doubtful.
    """

    format: str
    level: str | None
    levels: tuple[str, ...]
    layers: tuple[LayerReport, ...]
    names: tuple[str, ...]
    unmatched: tuple[str, ...]
    problem: str | None
    project: str | None
    notes: tuple[str, ...]


def report_on(
    source: Document | WorldDocument, plans: Sequence[Plan], rules: Rules, notes: Iterable[str]
) -> Report:
    names, layers = names_in(plans), [_layer_report(plan) for plan in plans]
    is_world = isinstance(source, WorldDocument)
    documents = [source] if isinstance(source, Document) else [placed.document for placed in source.maps]
    earlier = [*(document.notes for document in documents), *(plan.notes for plan in plans)]
    return Report(
        source.format,
        EVERY_LEVEL if is_world else documents[0].level,
        tuple(source.levels),
        tuple(_merged(layers) if is_world else layers),
        tuple(names),
        tuple(rules.unmatched(names)),
        mismatch(plans, rules),
        next((document.project for document in documents if document.project), None),
        tuple(dict.fromkeys(chain(*earlier, notes))),
    )


def names_in(plans: Sequence[Plan]) -> list[str]:
    """The layers' names first, so that a message that has to cut the list short keeps them."""
    labels = dict.fromkeys(label for plan in plans for label in plan.layer.labels)
    labels |= dict.fromkeys(label for plan in plans for label in plan.layer.all_labels())
    return list(dict.fromkeys(name for label in labels for name in names_of(label)))


def mismatch(plans: Sequence[Plan], rules: Rules) -> str | None:
    """Why the level would have none of the walls that were asked for, if so."""
    names = names_in(plans)
    if rules.solid is None:
        has_matter = any(isinstance(effect.filling, Matter) for plan in plans for effect in plan.effects())
        if has_matter or any(map(rules.matches, names)):
            return None
        cause = "nothing is plainly marked as solid: name the walls with solid=, or pass solid=[] for none"
    elif rules.solid and len(rules.unmatched(names)) == len(rules.solid):
        cause = f"nothing matches the solid name {listed(rules.solid)}"
    else:
        return None
    return f"{cause}. The file's names (* is a wildcard): {listed(names)}"


def _layer_report(plan: Plan) -> LayerReport:
    layer = plan.layer
    counts: dict[int, int] = {}
    if layer.tiles:
        numbers, totals = np.unique(layer.tiles.grid, return_counts=True)
        pairs = zip(numbers.tolist(), totals.tolist(), strict=True)
        counts = {number: total for number, total in pairs if number in layer.tiles.kinds}
    # A tile or an object counts once, however many colliders it has.
    weights: defaultdict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for effect, alike in plan.tiles.items():
        weights[_described(effect.filling), effect.reason].update({n: counts.get(n, 0) for n in alike})
    for item, effect in plan.objects:
        weights[_described(effect.filling), effect.reason][id(item)] = 1
    taken = _taken(Counter({cause: sum(found.values()) for cause, found in weights.items()}))
    return LayerReport(
        layer.name, layer.kind, sum(counts.values()) + len(layer.items), taken, len(plan.markers)
    )


def _merged(layers: list[LayerReport]) -> list[LayerReport]:
    alike: defaultdict[tuple[str, str], list[LayerReport]] = defaultdict(list)
    for layer in layers:
        alike[layer.name, layer.kind].append(layer)
    merged = []
    for (name, kind), each in alike.items():
        totals: Counter[tuple[str, str]] = Counter()
        for layer in each:
            totals.update({(taken.what, taken.reason): taken.count for taken in layer.taken})
        count, markers = sum(layer.count for layer in each), sum(layer.markers for layer in each)
        merged.append(LayerReport(name, kind, count, _taken(totals), markers))
    return merged


def _taken(totals: Counter[tuple[str, str]]) -> tuple[Taken, ...]:
    return tuple(Taken(what, reason, count) for (what, reason), count in totals.items() if count)


def _described(filling: Matter | Terrain) -> str:
    if isinstance(filling, Terrain):
        return f"terrain {filling.name} (cost {filling.cost:g})"
    if door := door_of(filling):
        return "door" if door.key is None else f"door (key {door.key})"
    unusual = [
        f"{key} {getattr(value, 'name', value)}"
        for key, value in vars(filling).items()
        if value != getattr(WALL, key)
    ]
    return f"obstacle ({', '.join(unusual)})" if unusual else "wall"
