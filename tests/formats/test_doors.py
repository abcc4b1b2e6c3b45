import pytest

import waymind as wm
from tests.formats.editors import (
    drawn,
    entity,
    layer,
    ldtk,
    ldtk_layer,
    ldtk_level,
    objects,
    properties,
    tag,
    thing,
    tileset,
    tmx,
)

GAP = layer("Walls", [[0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0]])


def with_door(**values):
    return tmx(GAP, objects(thing(properties(**values), name="gate", x=16, y=16, width=16, height=16)))


def test_an_agent_with_the_key_opens_a_door_of_a_file(load):
    level = load(
        with_door(traversal="Door", key="brass ", close_after=1, open_time="0.5", muffle=10), scale=2
    )
    (gate,) = level.obstacles("gate")
    assert gate.shape.traversal == wm.Door("brass", 0.5, 1, 20)
    world = wm.World(level)
    thief, keeper = world.spawn((16, 112)), world.spawn((16, 48), wm.Body(keys=["brass"]))
    for agent in thief, keeper:
        agent.go_to((112, 48))
    events = world.step(0.1)
    assert wm.events.Unreachable(thief) in events
    thief.hold()
    assert wm.events.DoorClosed(keeper, gate) in world.step(8)


@pytest.mark.parametrize(("key", "expected"), [("", None), (0, None), (False, None), (7, 7), ("7", "7")])
def test_a_key_that_was_left_blank_is_no_lock(load, key, expected):
    assert load(with_door(traversal="door", key=key)).obstacles()[0].shape.traversal == wm.Door(expected)


@pytest.mark.parametrize("y_up", [False, True])
def test_each_block_of_like_door_tiles_is_one_obstacle(load, y_up):
    kinds = [("oak", {}), ("oak", {}), ("iron", {"key": "iron"})]
    tiles = [
        tag("tile", properties(traversal="door", **more), id=n, type=name)
        for n, (name, more) in enumerate(kinds, 1)
    ]
    grid = [[2, 3, 4, 1], [2, 3, 0, 0], [0, 0, 0, 2], [0, 0, 0, 0]]
    level = load(tmx(layer("Walls", grid), tileset=tileset(*tiles)), y_up=y_up, subdivide=2)
    doors = {(each.name, each.shape.size, each.shape.traversal.key) for each in level.obstacles()}
    assert doors == {("oak", (32, 32), None), ("oak", (16, 16), None), ("iron", (16, 16), "iron")}
    for door in level.obstacles():
        assert not level.is_free(door.shape.center)
        level.set_enabled(door, False)
    assert (level.cell_states > 0).sum() == 4


def test_an_ldtk_entity_and_a_character_can_be_doors(load):
    gate = entity("Gate", (0, 0), traversal="Door", key=None, close_after=2.0)
    level = load(ldtk(ldtk_level(ldtk_layer("Things", "Entities", entityInstances=[gate]))))
    assert level.obstacles("Gate")[0].shape.traversal == wm.Door(close_after=2)
    text, legend = "#DD#\n.D..", {"D": {"traversal": wm.Door("brass", muffle=3)}}
    in_file, in_string = (
        load(text, name="a.txt", legend=legend, scale=2),
        wm.Level.from_text(text, 2, legend=legend),
    )
    assert [each.shape for each in in_file.obstacles("D")] == [each.shape for each in in_string.obstacles()]
    assert drawn(in_file) == drawn(in_string) == "#~~# .~.."


def test_a_traversal_of_the_users_own_wins(load):
    own = wm.Traversal("door", [wm.Phase("through")])
    assert load(with_door(traversal="door", key="x"), traversals=[own]).obstacles()[0].shape.traversal == own


def test_a_bad_property_of_a_door_is_refused_by_name(load):
    with pytest.raises(wm.LevelFileError, match=r"'gate': the property close_after"):
        load(with_door(traversal="door", close_after="soon"))
