"""Behaviour trees, as fields: a node as it was made, and a tree with what runs in it, by place."""

from typing import Any

from waymind.brains import tree as bt
from waymind.brains.tree.node import node_at
from waymind.core.errors import InputError
from waymind.level.level import Level
from waymind.saves.records import Fields, Record
from waymind.saves.spans import COUNT, MAGNITUDE, MAGNITUDE_OR_INFINITY, index_into
from waymind.saves.values.events import events_in
from waymind.world.handles.agent import Agent

# The arguments of each, besides its children and its name. It keeps them under those names.
NODES: dict[type[bt.Node], tuple[str, ...]] = {
    **dict.fromkeys([bt.Sequence, bt.Selector, bt.Parallel, bt.Invert], ()),
    **dict.fromkeys([bt.When, bt.Condition], ("test",)),
    **dict.fromkeys([bt.Cooldown, bt.Timeout, bt.Wait], ("seconds",)),
    bt.Repeat: ("times",),
    bt.Utility: ("scores",),
    bt.Action: ("function", "on_abort"),
    bt.GoTo: ("goal", "options"),
}
TREE_ATTRIBUTES = frozenset(vars(bt.Tree(bt.Selector())))


def attributes_of(kind: type[bt.Node]) -> frozenset[str]:
    return frozenset([*vars(bt.Selector()), *(f"_{name}" for name in NODES[kind])])


def node_fields(node: bt.Node, level: Level) -> Record:
    arguments = {name: getattr(node, f"_{name}") for name in NODES[_kind_of(node)]}
    return Record(name=node.name, children=node._children, **arguments)


def fill_node(blank: bt.Node, fields: Fields, level: Level) -> None:
    kind, children = _kind_of(blank), fields.of("children", tuple)
    given, keywords = [fields[name] for name in NODES[kind]], {}
    if kind is bt.Utility:
        given, children = list(zip(fields.of("scores", tuple), children, strict=True)), ()
    elif kind is bt.GoTo:
        keywords = given.pop()
    arguments = (*children, *given) if kind is bt.Repeat else (*given, *children)
    make: Any = kind.__init__
    make(blank, *arguments, name=fields["name"], **keywords)


def tree_fields(tree: bt.Tree, level: Level) -> Record:
    running = tree._running.items()
    return Record(
        root=tree._root,
        interval=tree.interval,
        blackboard=tree.blackboard,
        agent=tree._agent,
        running=tuple(
            Record(place=at, **_memo_fields(node_at(tree._root, at), memo)) for at, memo in running
        ),
        cooldowns=tuple(Record(place=place, until=until) for place, until in tree._cooldowns.items()),
        events=tuple(tree._events),
        elapsed=tree._elapsed,
    )


def fill_tree(blank: bt.Tree, fields: Fields, level: Level) -> None:
    bt.Tree.__init__(blank, fields["root"], fields["interval"])
    blank.blackboard, blank._agent = fields["blackboard"], fields.optional("agent", Agent)
    blank._events, blank._elapsed = events_in(fields, "events", level), fields.number("elapsed", MAGNITUDE)
    places = index_into(blank._root._size)
    for running in fields.records("running"):
        place = running.number("place", places)
        blank._running[place] = _memo_in(running, node_at(blank._root, place))
    for cooldown in fields.records("cooldowns"):
        blank._cooldowns[cooldown.number("place", places)] = cooldown.number("until", MAGNITUDE_OR_INFINITY)


def _kind_of(node: bt.Node) -> type[bt.Node]:
    return next(base for base in type(node).__mro__ if base in NODES)


def _memo_fields(node: bt.Node, memo: Any) -> dict[str, Any]:
    match node:
        case bt.Sequence():
            return {"child": memo}
        case bt.Selector() | bt.Utility():
            return {"child": memo[0], "misfired": memo[1]}
        case bt.Repeat():
            return {"rounds": memo}
        case bt.Timeout() | bt.Wait():
            return {"until": memo}
        case bt.GoTo():
            return {"goal": memo[0], "next_look": memo[1]}
    return {}


def _memo_in(fields: Fields, node: bt.Node) -> Any:
    children = index_into(len(node._children))
    match node:
        case bt.Sequence():
            return fields.number("child", children)
        case bt.Selector() | bt.Utility():
            return fields.number("child", children), tuple(fields.numbers("misfired", children))
        case bt.Repeat():
            return fields.number("rounds", COUNT)
        case bt.Timeout() | bt.Wait():
            return fields.number("until", MAGNITUDE_OR_INFINITY)
        case bt.GoTo():
            if hasattr(fields["goal"], "__array__"):  # which no `==` would give a plain answer for
                raise InputError(f"{fields.name}.goal must be one goal")
            return fields["goal"], fields.number("next_look", MAGNITUDE)
    return None
