import waymind as wm
from tests.formats.editors import (
    entity,
    int_grid,
    layer,
    ldtk,
    ldtk_layer,
    ldtk_level,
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


def lamps_of(level):
    return [each.shape for each in level.obstacles() if isinstance(each.shape, wm.Lamp)]


def test_a_lamp_is_a_marker_of_that_class_or_name_with_a_radius(load):
    torch = thing(
        properties(Radius=40, brightness=0.5, facing=30, fov="90", height=1),
        name="torch",
        type="Lamp",
        x=8,
        y=16,
    )
    things = objects(
        torch,
        thing(tag("ellipse"), name="lamp", x=16, y=16, width=32, height=32),
        thing(type="lamp", x=1, y=1),
        thing(properties(radius="wide"), type="lamp", x=1, y=1),
        thing(properties(radius=9), type="lamp", x=-50, y=1),
        thing(properties(radius=9), type="well", x=1, y=1),
    )
    level = load(tmx(things), [])
    assert lamps_of(level) == [
        wm.Lamp((8, 16), 40, 0.5, 30, 90, 1, name="torch"),
        wm.Lamp((32, 32), 16, name="lamp"),
    ]
    assert len(level.markers) == 6
    assert lamps_of(load(tmx(things), [], y_up=True, scale=2)) == [
        wm.Lamp((16, 96), 80, 0.5, -30, 90, 1, name="torch"),
        wm.Lamp((64, 64), 32, name="lamp"),
    ]
    assert lamps_of(load(tmx(things), [], properties=False)) == []


def test_a_lamp_in_ldtk_is_an_entity(load):
    things = ldtk_layer("Things", "Entities", entityInstances=[entity("Lamp", (16, 16), radius=24, fov=None)])
    level = load(ldtk(ldtk_level(things, int_grid("Walls", [[1, 0, 0, 0]] * 4))), name="level.ldtk")
    assert [(lamp.center, lamp.radius, lamp.fov) for lamp in lamps_of(level)] == [((24, 24), 24, 360)]


def test_a_lamp_that_cannot_be_lit_is_only_a_marker_and_the_report_says_why(tmp_path):
    torch = thing(properties(radius=9, fov=999), name="torch", type="lamp", x=1, y=1)
    post = thing(properties(radius=9, height=3), name="post", type="lamp", width=16, height=16)
    level, report = inspect_level(write(tmp_path / "a.tmx", tmx(objects(torch, post))))
    assert (lamps_of(level), [marker.name for marker in level.markers]) == ([], ["torch"])
    assert "'torch' is skipped: fov" in report.notes[0]
    assert "'post' is skipped: it is solid" in report.notes[1]


def test_each_tile_of_a_lamp_is_one(load):
    tiles = tileset(tag("tile", properties(radius=40), id=0, type="lamp"))
    content = tmx(layer("Props", one_tile(1, 0) + one_tile(3, 2), offsetx=2), tileset=tiles)
    assert lamps_of(load(content, [])) == [
        wm.Lamp((26, 8), 40, name="lamp"),
        wm.Lamp((58, 40), 40, name="lamp"),
    ]
    assert [lamp.center for lamp in lamps_of(load(content, [], y_up=True, scale=2))] == [(52, 112), (116, 48)]
