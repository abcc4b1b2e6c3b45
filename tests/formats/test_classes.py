"""The defaults of classes, from a Tiled project."""

import pytest

import waymind as wm
from tests.formats.editors import (
    blocked,
    layer,
    objects,
    one_tile,
    properties,
    tag,
    thing,
    tileset,
    tmx,
    write,
)
from waymind.formats.load import inspect_level

BOX = {"x": 16, "y": 16, "width": 16, "height": 16}


def project(uses=("object", "tile", "layer"), **classes):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    types = [
        {
            "name": name,
            "type": "class",
            "useAs": list(uses),
            "members": [{"name": key, "type": kinds[type(v)], "value": v} for key, v in members.items()],
        }
        for name, members in classes.items()
    ]
    return {"folders": ["."], "propertyTypes": [{"name": "Mood", "type": "enum", "values": ["calm"]}, *types]}


def test_the_nearest_project_is_read_unless_another_or_none_is_named(tmp_path):
    path = write(tmp_path / "game/maps/a.tmx", tmx(objects(thing(type="Crate", **BOX))))
    far = write(tmp_path / "far.tiled-project", project(Crate={"height": 2}))

    def heights(**options):
        return [obstacle.shape.height for obstacle in inspect_level(path, **options)[0].obstacles()]

    assert heights() == [2]
    near = write(tmp_path / "game/near.tiled-project", project(Crate={"height": 1}))
    assert (heights(), heights(project=far), heights(project=str(far))) == ([1], [2], [2])
    assert heights(project=None) == heights(project=False) == heights(properties=False) == []
    assert inspect_level(path)[1].project == str(near)


def test_objects_tiles_layers_and_colliders_all_have_classes(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(Rock={"solid": True}))
    shape = objects(thing(type="Rock", width=16, height=16))
    tiles = tileset(tag("tile", id=1, type="Rock"), tag("tile", shape, id=2))
    art = layer("Art", one_tile(0, 0, 1) + one_tile(1, 0, 2) + one_tile(2, 0, 3))
    things = objects(
        thing(type="Rock", **BOX), thing(gid=2, x=32, y=32), thing(gid=2, type="Moss", x=48, y=32)
    )
    level = load(tmx(art, layer("Cliffs", one_tile(0, 3), class_="Rock"), things, tileset=tiles))
    assert blocked(level) == {(1, 0), (2, 0), (0, 3), (1, 1), (2, 1)}


def test_whatever_is_set_wins_over_a_default(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(Crate={"Height": 1, "hard": True, "loot": "gold"}))
    write(tmp_path / "a.tx", tag("template", thing(properties(height=3), type="Crate", width=9, height=9)))
    things = objects(
        thing(type="Crate", **BOX),
        thing(gid=1, type="Crate", **BOX),
        thing(template="a.tx", x=1, y=1),
        thing(properties(height=4), type="Crate", **BOX),
    )
    content = tmx(things, tileset=tileset(tag("tile", properties(height=2), id=0)))
    assert [obstacle.shape.height for obstacle in load(content).obstacles()] == [1, 2, 3, 4]
    things = objects(thing(type="Crate", **BOX), thing(properties(hard=False), type="Crate", **BOX))
    level = load(tmx(things), "hard", properties=False)
    assert [marker.properties for marker in level.markers] == [{"Height": 1, "hard": False, "loot": "gold"}]


def test_a_class_is_only_for_what_it_says(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(uses=["layer"], Rock={"solid": True}))
    assert not load(tmx(layer("Walls", one_tile(0, 0)), objects(thing(type="Rock", **BOX)))).obstacles()


def test_terrain_is_named_after_the_class_that_has_the_cost(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(Mud={"cost": 3}))
    level = load(tmx(objects(thing(name="puddle 7", type="Mud", **BOX))), [])
    assert (level.cell_costs[1, 1], list(level._terrains)) == (3, ["Mud"])


@pytest.mark.parametrize(
    ("defaults", "own", "skipped", "height"),
    [
        ({"traversal": "swim", "height": 1}, {}, "traversal", 1),
        ({"height": "tall", "solid": True}, {}, "height", float("inf")),
        ({"cost": 0, "height": 1}, {}, "cost", 1),
        ({"speed": 0.0, "cost": 2, "height": 1}, {}, "speed", 1),
        ({"base": 2}, {"height": 1}, "base", 1),
        ({"close_after": -1, "traversal": "door", "height": 2}, {}, "close_after", 2),
    ],
)
def test_a_default_that_cannot_be_used_is_skipped_and_reported(tmp_path, defaults, own, skipped, height):
    write(tmp_path / "a.tiled-project", project(Crate=defaults))
    crate = thing(properties(**own), type="Crate", **BOX)
    level, report = inspect_level(write(tmp_path / "a.tmx", tmx(objects(crate, crate))))
    assert [obstacle.shape.height for obstacle in level.obstacles()] == [height] * 2
    (note,) = report.notes
    assert note.startswith(f"the default {skipped!r} of the class 'Crate' is skipped: ")


def test_an_objects_own_fault_is_still_refused(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(Crate={"height": 1}))
    with pytest.raises(wm.LevelFileError, match="swim"):
        load(tmx(objects(thing(properties(traversal="swim"), type="Crate", **BOX))))


def test_a_lamp_is_lit_without_its_bad_default(tmp_path, load):
    write(tmp_path / "a.tiled-project", project(Lamp={"radius": 30, "fov": 999}))
    assert load(tmx(objects(thing(type="Lamp", x=8, y=8))), []).obstacles()[0].shape == wm.Lamp(
        (8, 8), 30, name="Lamp"
    )


@pytest.mark.parametrize(
    "content", ["", "{", "[]", "{}", '{"propertyTypes": 3}', "[" * 100_000], ids=range(6)
)
def test_a_broken_project_is_an_error_only_if_it_was_named(tmp_path, content):
    broken = write(tmp_path / "a.tiled-project", content)
    path = write(tmp_path / "a.tmx", tmx(layer("Walls", one_tile(0, 0))))
    level, report = inspect_level(path)
    assert (blocked(level), report.project) == ({(0, 0)}, None)
    assert "the defaults of classes are skipped" in report.notes[0]
    with pytest.raises(wm.LevelFileError, match=r"a\.tiled-project|nested"):
        wm.load_level(path, project=broken)


def test_two_projects_side_by_side_are_reported(tmp_path):
    for name in "b", "a", "._a":
        write(tmp_path / f"{name}.tiled-project", project())
    (note,) = inspect_level(write(tmp_path / "a.tmx", tmx()))[1].notes
    assert "'a.tiled-project', 'b.tiled-project' is read" in note


def test_only_tiled_has_projects(load):
    assert load("#", name="a.txt", project=None).columns == 1
    with pytest.raises(wm.LevelFileError, match="project must be left out"):
        load("#", name="a.txt", project="a.tiled-project")
    with pytest.raises(wm.InputError, match="project"):
        load(tmx(), project=3)


@pytest.mark.parametrize(
    ("defaults", "layer_name", "is_solid", "note"),
    [
        ({"height": 0.0, "base": 0}, "Things", False, "'height' of the class 'Npc' is skipped"),
        ({"height": 0.0, "traversal": "jump"}, "Things", True, None),
        ({"blocks_sight": False}, "Things", True, "is false, which makes an obstacle"),
        ({"collides": False}, "Walls", False, "is false, which makes no obstacle"),
        ({"collides": False}, "Things", False, None),
    ],
)
def test_a_default_that_may_only_have_been_left_blank(tmp_path, defaults, layer_name, is_solid, note):
    write(tmp_path / "a.tiled-project", project(Npc=defaults))
    content = tmx(objects(thing(type="Npc", **BOX), name=layer_name))
    level, report = inspect_level(write(tmp_path / "a.tmx", content))
    assert (len(level.obstacles()), len(level.markers)) == (is_solid, not is_solid)
    assert [note in each for each in report.notes] == ([True] if note else [])
