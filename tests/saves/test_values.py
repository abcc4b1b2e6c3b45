"""What a game may keep in `world.data` and in its brains, and how its own types are matched."""

import enum
import json
import math
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from tests.saves import game
from tests.saves.busy import is_searching
from tests.saves.game import TYPES, Key, Loot, Side
from tests.saves.tools import loaded, members_of, packed, plain, reloaded, saved, trace
from waymind import steering
from waymind.brains import Guard, State, StateMachine
from waymind.brains import tree as bt


def world_with(value):
    world = wm.World(wm.Level(8, 8))
    world.data["it"] = value
    return world


def through_a_save(value, types=TYPES):
    return reloaded(world_with(value), types).data["it"]


scalars = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | st.complex_numbers()
)
keys = st.recursive(
    st.none() | st.integers() | st.sampled_from(["$ref", "$list", "a"]), st.tuples, max_leaves=3
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(keys, inner)
        | st.builds(Loot, keys, inner)
    ),
)


@given(values)
def test_plain_values_and_containers_come_back_with_their_types(value):
    assert repr(through_a_save(value)) == repr(value)


class Mood(enum.Flag):
    TIRED = 1
    CROSS = 2


@pytest.mark.parametrize(
    "value",
    [
        *({1, 2}, frozenset([(1, 2)]), deque([1], 3), OrderedDict(b=1, a=2), Counter("aab"), range(1, 9, 2)),
        *(defaultdict(list, a=[1]), defaultdict(Key), bytearray(b"ab"), SimpleNamespace(a=1), -0.0, 2**200),
        *(np.float32(0.1), np.int64(3), np.bool_(True), np.float64(math.nan), np.zeros((0, 2)), np.array(3)),
        *(np.arange(12).reshape(3, 4)[::2, ::-1], np.array(["a", "bc"]), np.array([None, (1, 2)], object)),
        *(np.ones(2, [("a", "i2"), ("b", "f4", (2,))]), np.array(["2020-01-02"], "M8[D]")),
        *(Side.GUARDS, Mood.TIRED | Mood.CROSS, Key("iron"), Key, game.drift, wm.events.Spotted),
        *(wm.Vec2(1, 2.5), wm.AgentStatus.STUCK, wm.Fire.NONE, wm.PathStatus.PARTIAL, bt.RUNNING),
        *(
            wm.Body(0.3, abilities=["jump"], costs={"mud": math.inf}, keys=[Key("iron")]),
            wm.Senses(90, math.inf),
        ),
        *(
            wm.Box((1, 1), (2, 2), 30, traversal=wm.Door(Side.GUARDS)),
            wm.Polygon([(0, 0), (1, 1)], closed=False),
        ),
        *(
            wm.Lamp((1, 1), 3),
            wm.Link((0, 0), (1, 1)),
            wm.Marker(1, "a", "b", wm.Vec2(0, 0), properties={"c": 1}),
        ),
        *(steering.Arrive((1, 2), 3, weight=2), steering.Priority(game.drift, [steering.Wander()], weight=3)),
        wm.raycast(wm.Level.from_text(".#."), (0.5, 0.5), (2.5, 0.5)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_as_it_was(value):
    back = through_a_save(value, [*TYPES, Mood])
    assert (type(back), repr(back)) == (type(value), repr(value))


def test_random_generators_go_on_alike():
    dice, rng = random.Random(3), np.random.default_rng(3)
    dice.gauss(), rng.random()
    its_dice, its_rng = through_a_save((dice, rng))
    assert (its_dice.gauss(), its_dice.random(), its_rng.random()) == (
        dice.gauss(),
        dice.random(),
        rng.random(),
    )


def test_handles_are_those_of_the_loaded_world():
    level = wm.Level.join({"a": wm.Level(6, 6), "b": wm.Level(6, 6)})
    world, crate, rubble = (
        wm.World(level),
        level.add(wm.Box((3, 3), (1, 1))),
        level.add(wm.Circle((1, 4), 0.4)),
    )
    hero, ghost, seeker = world.spawn_many([(1, 1), (2, 1), (4, 1)], senses=wm.Senses(), team="red")
    finder, search, squad = (
        wm.Pathfinder(level),
        seeker.search((4, 4), timeout=0),
        world.group([seeker, ghost, hero]),
    )
    world.step(0.1)
    seeker.stop()
    hero.search((1, 1))  # so that the world forgets the first
    world.remove(ghost)
    level.remove(rubble)
    world.data.update(
        hero=hero, ghost=ghost, squad=squad, crate=crate, rubble=rubble, search=search, finder=finder
    )
    world.data.update(
        area=level.areas["b"], memory=hero.memory, world=world, level=level, scores={hero: 1, ghost: 2}
    )
    twin = reloaded(world)
    it = SimpleNamespace(**twin.data)
    assert (it.hero, it.world, it.level, it.finder.level) == (
        twin.agent(hero.id),
        twin,
        twin.level,
        twin.level,
    )
    assert (it.ghost.id, it.ghost.removed, it.ghost.team, it.scores[it.ghost]) == (ghost.id, True, "red", 2)
    assert list(it.squad) == [twin.agent(seeker.id), it.hero]
    assert ([it.crate], it.area, dict(it.memory)) == (twin.level.obstacles(), twin.level.areas["b"], {})
    assert plain([it.search, it.rubble]) == plain([search, rubble])
    with pytest.raises(wm.RemovedError):
        twin.level.move(it.rubble, (1, 1))
    assert (twin.spawn((1, 2)).id, twin.level.add(wm.Circle((1, 4), 0.4)).id) == (3, 2)


@pytest.mark.parametrize("radius", [0.4, 0.9])
def test_a_flow_field_and_a_path_keep_the_level_as_it_was_when_they_were_made(radius):
    level = wm.Level(12, 8)
    level.add(wm.Box((6.5, 4), (1, 8), traversal="jump", height=1))
    level.add(wm.Link((1, 7), (11, 7), instant=True))
    world, finder, body = wm.World(level), wm.Pathfinder(level), wm.Body(radius)
    world.data["field"] = finder.flow_field([(10.2, 2.2), (6.5, 4), (10.3, 2.3), (9, 5)], body)
    world.data["paths"] = [finder.find((2, 2), goal, body) for goal in [(10, 2), (10, 7), (6.5, 4)]]
    level.set_cells(wm.Box((8.5, 4), (1, 8)), True)

    def facts(data):
        field, cells = data["field"], np.argwhere(np.ones((12, 8))).tolist()
        ways = [(field.next_cell(cell), field.direction_at(np.add(cell, 0.3))) for cell in cells]
        paths = [(p.status, p.cost, p.length, p.points, p.cells, p.crossings) for p in data["paths"]]
        return plain([field.costs, ways, paths])

    assert facts(reloaded(world).data) == facts(world.data)


class Npc:
    made = 0

    def __init__(self, name):
        Npc.made += 1
        self.name, self.rivals = name, {}

    def __hash__(self):
        return hash(self.name)

    def __eq__(self, other):
        return self.name == other.name


def test_what_is_shared_stays_so_in_cycles_and_in_chains_of_any_length():
    npcs = [Npc(number) for number in range(3 * sys.getrecursionlimit())]
    for npc, following in zip(npcs, [*npcs[1:], npcs[0]], strict=True):
        npc.rivals[following], npc.all = npc.name, npcs
    made, back = Npc.made, through_a_save(npcs[0], [Npc])
    assert Npc.made == made
    assert all(
        npc.all is back.all and npc.rivals[back.all[(npc.name + 1) % len(npcs)]] == npc.name
        for npc in back.all
    )


class Sprite:
    pass


class Hero:
    def __init__(self):
        self.health, self.sprite = 3, Sprite()

    def __getstate__(self):
        return [self.health]

    def __setstate__(self, state):
        self.health, self.sprite = state[0], "made again"


@dataclass(frozen=True, slots=True)
class Stats:
    might: int
    perks: list = field(default_factory=list)


class Slotted:
    __slots__ = ("__dict__", "set", "unset")


def test_an_instance_is_saved_by_its_state_its_attributes_or_its_slots():
    slotted = Slotted()
    slotted.set, slotted.other = 1, 2
    hero, stats, slotted = through_a_save((Hero(), Stats(2, ["quick"]), slotted), [Hero, Stats, Slotted])
    assert (vars(hero), stats) == ({"health": 3, "sprite": "made again"}, Stats(2, ["quick"]))
    assert (slotted.set, slotted.other, hasattr(slotted, "unset")) == (1, 2, False)


class Bag(dict):
    pass


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (
            {"bag": [1, Sprite()]},
            r"world\.data\['it'\]\['bag'\]\[1\] cannot be saved: .*Sprite.*not in `types`",
        ),
        (Key(Sprite()), r"world\.data\['it'\]\.metal cannot be saved: .*Sprite"),
        ({Sprite(): 1}, r"\(a key\) cannot be saved"),
        (lambda: 1, "the function .*<lambda>, which is not in `types`"),
        (partial(game.drift), "partial, which is not in `types`"),
        (Mood.TIRED, "Mood, which is not in `types`"),
        (Bag(), "Bag, which keeps more than attributes"),
        (sys, "module"),
        (wm.World(wm.Level(3, 3)).spawn((1, 1)), "belongs to another world"),
        (wm.Level(3, 3).add(wm.Circle((1, 1), 1)), "belongs to another world"),
        (wm.Pathfinder(wm.Level(3, 3)), "made on another level"),
        (wm.World(wm.Level(3, 3)).save, "function World.save"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(value, message, tmp_path):
    (path := tmp_path / "game.save").write_bytes(b"old")
    with pytest.raises(wm.SaveFileError, match=message):
        world_with(value).save(path, [*TYPES, Bag])
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_an_attribute_of_a_brain_is_named_by_its_agent():
    world = wm.World(wm.Level(8, 8))
    world.spawn_many([(1, 1), (3, 3)])[1].brain = guard = Guard()
    guard.sprite = Sprite()
    with pytest.raises(wm.SaveFileError, match=r"world\.agent\(1\)\.brain\.sprite cannot be saved"):
        saved(world)


def test_all_the_names_that_types_lack_are_listed():
    save = saved(world_with([Key("iron"), Side.GUARDS, game.drift]), TYPES)
    with pytest.raises(wm.SaveFileError, match="names 'Side', 'drift', which `types` must have"):
        loaded(save, [Key])


def test_types_by_name_outlast_a_renaming_and_take_lambdas_and_whole_trees():
    root = bt.Action(lambda tick: None)
    save = saved(
        world_with((Key("iron"), sorted, bt.Tree(root))), {"key": Key, "order": sorted, "root": root}
    )
    pass_, other = type("Pass", (), {}), bt.Wait(1)
    key, order, tree = loaded(save, {"key": pass_, "order": max, "root": other}).data["it"]
    assert (type(key), key.metal, order, tree._root) == (pass_, "iron", max, other)


@pytest.mark.parametrize(
    "types", [None, Key, Side, "Key", [3], [Key("iron")], {1: Key}, {"a": 3}, [lambda: 1, lambda: 2]]
)
def test_wrong_types_are_refused(types):
    with pytest.raises(wm.InputError, match="types"):
        saved(world_with(1), types)
    with pytest.raises(wm.InputError, match="types"):
        loaded(saved(world_with(1)), types)


def with_value(encoded, entries=()):
    """A save whose `data["it"]` is some JSON. Its own entries start at 1."""
    members = members_of(saved(world_with(0)))
    document = json.loads(members["world/index.json"])
    document["game"]["world"]["data"], count = {"it": encoded}, len(document["values"])
    document["values"] += json.loads(json.dumps(entries), object_hook=lambda o: shifted(o, count))
    document["game"]["world"]["data"]["it"] = shifted(encoded, count)
    return packed(members | {"world/index.json": json.dumps(document).encode()})


def shifted(encoded, count):
    return {"$ref": encoded["$ref"] + count} if "$ref" in encoded else encoded


@pytest.mark.parametrize(
    "encoded",
    [
        {"$name": "antigravity.fly"},
        {"$builtin": "eval"},
        {"$method": [{"$world": None}, "save"]},
        {"$method": [{"$builtin": "Guard"}, "__init__"]},
        {"$enum": [{"$builtin": "Body"}, "pedestrian"]},
        {"$pickle": "cos\nsystem\n"},
    ],
    ids=str,
)
def test_a_save_can_name_nothing_but_what_is_built_in_or_given(encoded):
    with pytest.raises(wm.SaveFileError):
        loaded(with_value(encoded))
    assert "antigravity" not in sys.modules


@pytest.mark.parametrize("kind", ["Door", "Sequence"])
def test_a_value_that_doubles_at_every_level_is_refused(kind):
    def level(index):
        below = [{"$ref": index + 1}] * 2 if index < 60 else []
        fields = {"key": below} if kind == "Door" else {"name": "", "children": below}
        return {"$instance": [{"$builtin": kind}, fields, {}]}

    with pytest.raises(wm.SaveFileError, match="the same parts too many times"):
        loaded(with_value({"$ref": 0}, [level(index) for index in range(61)]))


def test_an_array_of_objects_cannot_be_made_from_bytes():
    with pytest.raises(wm.SaveFileError):
        loaded(with_value({"$ref": 0}, [{"$array": ["|O", [1], 0]}]))


class Coward(Guard):
    def __init__(self, nerve):
        super().__init__([(2, 2), (9, 2)], pause=0.2)
        self.nerve, self.sprite = nerve, Sprite()

    def fears(self, agent, other):
        return self.nerve < 1

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "sprite"}


class Miner(StateMachine):
    def __init__(self):
        super().__init__({"dig": State(self.__dig, wm.Agent.stop), "haul": State(self.haul, self.set_out)})
        self.ore = 0

    def __dig(self, agent, events, dt):
        self.ore += 1
        return "haul" if self.elapsed > 0.5 else None

    def set_out(self, agent):
        agent.go_to((self.ore % 7 + 2, 7))

    def haul(self, agent, events, dt):
        return "dig" if agent.status is wm.AgentStatus.ARRIVED else None


class Scout:
    """Its tree holds its methods, and it holds the tree."""

    def __init__(self):
        self.turns, self.step = 0, bt.Action(self.count)
        self.tree = bt.Tree(bt.Sequence(bt.GoTo(self.pick), self.step, bt.Wait(0.3)))
        self.spare = bt.Tree(bt.Repeat(self.step))

    def pick(self, tick):
        return 10, 2 + self.turns % 2 * 2

    def count(self, tick):
        self.turns += 1


@dataclass(frozen=True)
class Horse(wm.Body):
    name: str = ""


class Quest(wm.World):
    __slots__ = ("score",)


class Dungeon(wm.Level):
    pass


def test_a_games_subclasses_and_methods_go_on_alike():
    types = [Coward, Miner, Scout, Horse, Quest, Dungeon]
    world = Quest(Dungeon(12, 9))
    world.score, world.level.depth = 7, 3
    world.level.add(wm.Box((5.5, 4.5), (1, 1)))
    world.spawn((2, 2), senses=wm.Senses()).brain = Coward(0.5)
    world.spawn((2, 7), Horse(0.3, name="Bess")).brain = Miner()
    world.spawn((10, 6)).brain = Scout().tree
    for _ in range(6):
        twin = reloaded(world, types)
        assert trace(twin, 70) == trace(world, 70)
    assert (type(twin), twin.score, type(twin.level), twin.level.depth) == (Quest, 7, Dungeon, 3)
    assert [twin.agent(0).brain.nerve, twin.agent(1).body.name] == [0.5, "Bess"]
    assert twin.agent(1).brain.ore == world.agent(1).brain.ore > 60


def test_the_fields_of_a_games_own_body_are_checked_too():
    world = wm.World(wm.Level(5, 5))
    world.spawn((2, 2), Horse(0.25))
    members = members_of(saved(world, [Horse]))
    members["world/index.json"] = members["world/index.json"].replace(b'"radius":0.25', b'"radius":NaN')
    with pytest.raises(wm.SaveFileError, match="radius must be finite"):
        loaded(packed(members), [Horse])


class Band:
    """A team, a key and a steering function that are known by their identity, and hold any handle."""

    def loiter(self, agents):
        return -agents.velocities


@pytest.mark.parametrize("exact", [True, False])
def test_a_team_or_a_key_may_hold_any_handle_and_is_one_object_wherever_it_stands(exact):
    level, band = wm.Level.from_array(np.random.default_rng(2).random((40, 40)) < 0.2), Band()
    band.gate = level.add(wm.Box((20.5, 20), (3, 40), traversal=wm.Door(band)))
    world = wm.World(level, planning_budget=20)
    band.members = world.spawn_many([(2, 2), (2, 9), (2, 20)], wm.Body(keys=[band]), wm.Senses(), band)
    band.search = band.members[1].search((4, 9))
    band.members[2].steer(band.loiter)
    band.members[0].go_to(level.nearest_free((37, 37)))
    while not is_searching(world):
        world.step(1 / 60)
    twin = reloaded(world, [Band], exact=exact)
    its = twin.agent(0).team
    assert ([its.search], its.gate.shape.traversal.key) == (twin.agents.searches, its)
    assert repr(twin.step(30)) == repr(world.step(30)) or not exact
    assert its.members[0].status is wm.AgentStatus.ARRIVED


def test_costs_that_many_orders_share_are_saved_once():
    world, danger = wm.World(wm.Level(100, 100)), np.random.default_rng(0).random((100, 100))
    for row in range(20):
        world.spawn((1, 2 * row + 1)).go_to((90, 90), extra_cost=danger * (1 + row % 2))
    assert 2 * danger.nbytes < len(members_of(saved(world))["world/bytes.npy"]) < 3 * danger.nbytes
    assert trace(reloaded(world), 60) == trace(world, 60)


def test_one_array_cannot_serve_many_fields():
    world = wm.World(wm.Level(8, 8))
    world.spawn_many([(1, 1), (3, 3)], knows_level=False)
    members = members_of(saved(world))
    document = json.loads(members["world/index.json"])
    document["explorers"][1]["cells"] = document["explorers"][0]["cells"]
    with pytest.raises(wm.SaveFileError, match="must be an array of its own"):
        loaded(packed(members | {"world/index.json": json.dumps(document).encode()}))
