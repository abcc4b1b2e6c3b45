"""A game's own objects, in the shapes that games give them."""

import copy
import json
from collections import defaultdict, deque
from dataclasses import dataclass
from typing import Generic, TypeVar

import pytest

import waymind as wm
from tests.saves.test_values import through_a_save, with_value, world_with
from tests.saves.tools import lasting_part, loaded, members_of, packed, reloaded, saved, trace
from waymind.brains import Guard, State, StateMachine
from waymind.brains import tree as bt


class Player:
    def __init__(self, name):
        self.name, self.item = name, Item(self)

    def __hash__(self):
        return hash(self.name)


class Item:
    def __init__(self, owner):
        self.owner, self.weight = owner, 3

    def __setstate__(self, state):
        vars(self).update(state, sprite="new")


def test_a_state_that_leads_back_to_its_owner_is_whole_when_it_is_set():
    player = through_a_save(Player("ann"), [Player, Item])
    assert vars(player.item) == {"owner": player, "weight": 3, "sprite": "new"}


@dataclass
class Squad:
    brains: list
    ticks: int = 0

    def attack(self, *_):
        self.ticks += 1

    __call__ = attack


class NamedSquad(Squad):
    def __hash__(self):
        return 7


@pytest.mark.parametrize("kind", [Squad, NamedSquad])
@pytest.mark.parametrize("by_method", [True, False])
@pytest.mark.parametrize("is_tree", [True, False])
def test_brains_may_share_parts_that_lead_back_to_all_of_them(kind, by_method, is_tree):
    world, squad = wm.World(wm.Level(9, 9)), kind([])
    function = squad.attack if by_method else squad
    root, states = bt.Sequence(bt.Action(function)), {"attack": State(function)}
    for agent in world.spawn_many([(2, 2), (4, 2)]):
        agent.brain = bt.Tree(root) if is_tree else StateMachine(states)
        squad.brains.append(agent.brain)
    world.data["squad"] = squad
    twin = reloaded(world, [kind])
    twin.step(0.01)
    assert twin.data["squad"].ticks == 2
    assert twin.data["squad"].brains == [agent.brain for agent in twin.agents]


class Attack(bt.Action):
    def __init__(self):
        super().__init__(self.run)
        self._seconds, self.users = 2, []

    def run(self, tick):
        return bt.RUNNING


def test_a_games_node_keeps_its_attributes_even_if_they_lead_to_its_tree():
    attack = Attack()
    root = bt.Selector(bt.Sequence(attack))
    attack.users += bt.Tree(root), bt.Tree(bt.Invert(attack))
    attack, root = through_a_save((root, attack), [Attack])[::-1]
    assert attack._seconds == 2
    world = wm.World(wm.Level(9, 9))
    world.spawn((2, 2)).brain, world.spawn((4, 2)).brain = attack.users
    world.step(0.01)
    assert [tree.active for tree in attack.users] == [["Selector", "Sequence", "run"], ["Invert", "run"]]


@pytest.mark.parametrize("exact", [True, False])
def test_attributes_of_obstacles_and_areas_are_kept(exact):
    level = wm.Level.join({"yard": wm.Level(9, 9), "cellar": wm.Level(5, 5)})
    world = wm.World(level)
    gate, ruin = level.add(wm.Box((5, 5), (1, 1))), level.add(wm.Box((2, 2), (1, 1)))
    level.remove(ruin)
    gate.health, gate.was, ruin.owner, level.areas["cellar"].music = 3, ruin, world.spawn((7, 7)), "drips"
    twin = reloaded(world, exact=exact)
    (gate,) = twin.level.obstacles()
    assert (gate.health, gate.was.owner, twin.level.areas["cellar"].music) == (3, twin.agents[0], "drips")


@pytest.mark.parametrize("exact", [True, False])
def test_a_group_may_be_a_team_or_a_key(exact):
    world = wm.World(wm.Level(9, 9))
    squad = world.spawn_many([(2, 2), (3, 3)])
    squad[0].team = squad[1].team = squad
    world.data.update(squad=squad, morale={squad: 1})
    twin = reloaded(world, exact=exact)
    assert twin.data["morale"][twin.data["squad"]] == 1
    assert len(twin.agents_within((2, 2), 9, twin.data["squad"])) == 2


@pytest.mark.parametrize("exact", [True, False])
def test_a_team_that_is_out_of_use_need_not_be_savable(exact):
    world = wm.World(wm.Level(9, 9))
    world.spawn((2, 2), team=object()).team = "blue"
    world.spawn((4, 4), senses=wm.Senses(), team="red")
    explored = world.fog_of_war("red").explored
    twin = reloaded(reloaded(world, exact=exact), exact=exact)
    assert [agent.team for agent in twin.agents] == ["blue", "red"]
    assert (twin.fog_of_war("red").explored == explored).all()


class Stateless:
    def __getstate__(self):
        return None

    def __setstate__(self, state):
        raise AssertionError


class Slots:
    __slots__ = ("count",)

    def __setstate__(self, state):
        self.count = state[1]["count"] + 1


class Chest(Generic[TypeVar("Content")]):
    pass


class Spell:
    def __init__(self):
        self.__name__ = "fire"

    def __call__(self):
        return self.__name__


def test_states_are_those_of_a_pickle():
    slots = Slots()
    slots.count = 1
    _, slots, chest, spell = through_a_save(
        (Stateless(), slots, Chest[int](), Spell()), [Stateless, Slots, Chest, Spell]
    )
    assert (slots.count, type(chest), spell()) == (2, Chest, "fire")


def test_the_factory_of_a_defaultdict_is_saved_or_named():
    assert through_a_save(defaultdict(deque))["new"] == deque()
    with pytest.raises(wm.SaveFileError, match=r"\['it'\]\.default_factory cannot be saved"):
        saved(world_with(defaultdict(lambda: 0, a=1)))


def test_a_flow_field_may_be_saved_beside_its_copy():
    world = wm.World(wm.Level(9, 9))
    field = wm.Pathfinder(world.level).flow_field((4, 4))
    world.data["fields"] = field, copy.copy(field)
    assert all((each.costs == field.costs).all() for each in reloaded(world).data["fields"])


def reward(tick):
    tick.agent.world.data["gold"] += 10


def checkpoint(tick):
    data = tick.agent.world.data
    if "save" not in data:
        data["save"] = None
        data["save"] = saved(tick.agent.world, [reward, checkpoint])


def test_a_sequence_goes_on_from_the_action_that_saved():
    world = wm.World(wm.Level(9, 9))
    world.data["gold"] = 0
    root = bt.Sequence(
        bt.GoTo((5, 2)), bt.Action(reward), bt.Action(checkpoint), bt.Action(reward), bt.Wait(99)
    )
    world.spawn((2, 2)).brain = bt.Tree(bt.Selector(root))
    trace(world, 300)
    twin = loaded(world.data["save"], [reward, checkpoint])
    trace(twin, 300)
    assert twin.data["gold"] == world.data["gold"] == 20


LONG = {"$range": [0, 10**6, 1]}


@pytest.mark.parametrize(
    ("encoded", "entries"),
    [
        ({"$frozenset": LONG}, []),
        ({"$point": LONG}, []),
        ({"$tuple": [{"$builtin": "Markers"}, LONG]}, []),
        ({"$ref": 0}, [{"$group": [LONG]}]),
        ({"$ref": 0}, [{"$instance": [{"$builtin": "Body"}, {"keys": LONG}, {}]}]),
        ({"$ref": 0}, [{"$instance": [{"$builtin": "Polygon"}, {"points": [LONG, LONG]}, {}]}]),
    ],
    ids=str,
)
def test_a_range_is_never_gone_through(encoded, entries):
    with pytest.raises(wm.SaveFileError, match="range"):
        loaded(with_value(encoded, entries))


def test_an_edited_save_that_would_raise_in_a_step_is_refused():
    world = wm.World(wm.Level(9, 9))
    world.spawn((2, 2)).brain, world.spawn((4, 4)).brain = Guard(), Guard()
    members = members_of(lasting_part(saved(world)))

    def first_guard(document):
        return document["values"][document["game"]["brains"][0]["brain"]["$ref"]]["$instance"]

    edits = {
        "step must be a method": lambda d: d["game"]["world"].update(step=3),
        "must begin on patrol": lambda d: first_guard(d)[1].update(state="search"),
        "must not be another's": lambda d: d["game"]["brains"][1].update(
            brain=d["game"]["brains"][0]["brain"]
        ),
    }
    for message, edit in edits.items():
        edit(document := json.loads(members["world/index.json"]))
        with pytest.raises(wm.SaveFileError, match=message):
            loaded(packed(members | {"world/index.json": json.dumps(document).encode()}))
