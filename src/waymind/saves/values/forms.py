"""waymind's own classes as a save has them: each under a name for good, and as fields that can be checked."""

import dataclasses
from collections import Counter, deque
from collections.abc import Callable
from typing import Any, NamedTuple, get_args

from waymind import steering
from waymind.brains import Guard, State, StateMachine
from waymind.brains import tree as bt
from waymind.core.frozen import set_fields
from waymind.core.vec2 import Vec2
from waymind.level.body import Body
from waymind.level.doors import Door
from waymind.level.lamps import Lamp
from waymind.level.level import Level
from waymind.level.shapes import Box, Circle, Link, Marker, Markers, Matter, Polygon
from waymind.level.traversals import Phase, Traversal
from waymind.paths import Crossing, FlowField, Path, Pathfinder, PathStatus
from waymind.saves.records import Fields, Record
from waymind.saves.values import brains, routes, trees
from waymind.sight import Hit
from waymind.tactics.cover import Cover, Fire
from waymind.tactics.positions import Positions
from waymind.world.fog import Fog
from waymind.world.handles.agent import Agent
from waymind.world.handles.events import Event
from waymind.world.handles.memory import Recollection
from waymind.world.senses import Senses
from waymind.world.status import AgentStatus


class Form(NamedTuple):
    """How to take an instance apart, and how to fill a blank one. Both are given the world's level."""

    fields_of: Callable[[Any, Level], Record]
    fill: Callable[[Any, Fields, Level], None]
    attributes: frozenset[str]  # that the fields stand for: any others are the game's


def _frozen(kind: type) -> Form:
    """Its constructor is the check, and gives a default to any field that an older save lacks."""
    names = [field.name for field in dataclasses.fields(kind)]
    take = Fields.argument if hasattr(kind, "__post_init__") else Fields.__getitem__

    def fill(blank: object, fields: Fields, level: Level) -> None:
        checked = kind(**{name: take(fields, name) for name in fields.keys()})  # noqa: SIM118
        set_fields(blank, **{name: getattr(checked, name) for name in names})

    return Form(
        lambda value, _: Record({name: getattr(value, name) for name in names}), fill, frozenset(names)
    )


def _fill_priority(blank: steering.Priority, fields: Fields, level: Level) -> None:
    steering.Priority.__init__(blank, *fields.argument("choices"), weight=fields["weight"])


_FROZEN: list[type] = [
    *(Body, Senses, Matter, Box, Circle, Polygon, Link, Lamp, Door, Phase, Traversal, Marker, State),
    *(Cover, Crossing, Hit, Positions, Recollection),
    *get_args(Event),
    *(kind for kind in map(vars(steering).get, steering.__all__) if isinstance(kind, type)),
]
FORMS: dict[type, Form] = {kind: _frozen(kind) for kind in _FROZEN} | {
    steering.Priority: _frozen(steering.Priority)._replace(fill=_fill_priority),
    Pathfinder: Form(routes.finder_fields, routes.fill_finder, routes.FINDER_ATTRIBUTES),
    FlowField: Form(routes.field_fields, routes.fill_field, routes.FIELD_ATTRIBUTES),
    Path: Form(routes.path_fields, routes.fill_path, routes.PATH_ATTRIBUTES),
    StateMachine: Form(brains.machine_fields, brains.fill_machine, brains.MACHINE_ATTRIBUTES),
    Guard: Form(brains.guard_fields, brains.fill_guard, brains.GUARD_ATTRIBUTES),
    bt.Tree: Form(trees.tree_fields, trees.fill_tree, trees.TREE_ATTRIBUTES),
    **{kind: Form(trees.node_fields, trees.fill_node, trees.attributes_of(kind)) for kind in trees.NODES},
}
_FACTORIES = bool, int, float, str, tuple, list, dict, set, deque, Counter  # of a `defaultdict`
BUILT_IN: dict[str, Any] = {
    **{
        kind.__name__: kind for kind in (*FORMS, AgentStatus, Fire, PathStatus, bt.Status, Vec2, Fog, Markers)
    },
    **{kind.__name__: kind for kind in _FACTORIES},
    **{order.__qualname__.replace("Commanded", "Agent"): order for order in (Agent.stop, Agent.hold)},
}


def base_of(kind: type) -> type | None:
    """The nearest of waymind's classes that a class is, or is derived from."""
    return next(filter(FORMS.__contains__, kind.__mro__), None)
