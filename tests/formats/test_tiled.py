import base64
import copy
import gzip
import pickle
import zlib

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.formats.editors import (
    FLIP_X,
    FLIP_Y,
    TRANSPOSE,
    blocked,
    csv,
    drawn,
    entity,
    int_grid,
    json_layer,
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
    tmj,
    tmx,
    write,
)

ROOM = np.array([[1, 1 | FLIP_X, 1 | FLIP_Y, 1 | TRANSPOSE], [1, 0, 0, 1], [1, 0, 0, 0], [1, 1, 0, 1]])
DRAWN_ROOM = "#### #..# #... ##.#"


def test_one_room_in_four_files(load, tmp_path):
    write(tmp_path / "pillar.tx", tag("template", thing(type="wall", width=16, height=16)))
    write(tmp_path / "pillar.tj", {"type": "template", "object": {"type": "wall", "width": 16, "height": 16}})
    pillar = objects(thing(template="pillar.tj", x=32, y=16))
    json_pillar = {"type": "objectgroup", "objects": [{"template": "pillar.tx", "x": 32, "y": 16}]}
    wide = np.pad(ROOM, 4)
    chunks = [
        tag("chunk", csv(wide[y : y + 6, x : x + 6]), x=x - 4, y=y - 4, width=6, height=6)
        for y in (0, 6)
        for x in (0, 6)
    ]
    entities = ldtk_layer("Things", "Entities", entityInstances=[entity("Wall", (32, 16))])
    files = [
        tmx(layer("Walls", ROOM), pillar),
        tmj(json_layer("Walls", ROOM), json_pillar),
        tmx(tag("layer", tag("data", *chunks, encoding="csv"), name="Walls"), pillar, infinite=1),
        ldtk(ldtk_level(entities, int_grid("Walls", (ROOM > 0) * 1))),
    ]
    expected = {(x * 16 + 8, y * 16 + 8) for y, x in [*np.argwhere(ROOM).tolist(), (1, 2)]}
    for content in files:
        level, upward = load(content), load(content, y_up=True)
        assert {level.center_of_cell(cell) for cell in blocked(level)} == expected
        assert {upward.center_of_cell(cell) for cell in blocked(upward)} == {(x, 64 - y) for x, y in expected}
    assert load(files[2]).origin == (-64, -64)


def test_tile_objects_stand_on_their_bottom_left_corner(load):
    turned = thing(name="wall", gid=1, x=32, y=48, width=16, height=16, rotation=90)
    assert blocked(load(tmx(objects(turned)))) == {(2, 3)}
    sizeless = objects(thing(name="wall", gid=1, x=32, y=48))
    assert blocked(load(tmx(sizeless))) == {(2, 2)}
    assert blocked(load(tmx(sizeless, tileset=tileset(tileheight=32)))) == {(2, 1), (2, 2)}


@pytest.mark.parametrize(
    ("compression", "pack"),
    [("", bytes), ("zlib", zlib.compress), ("gzip", gzip.compress), ("zstd", zstandard.compress)],
)
def test_base64_layers(load, compression, pack):
    text = base64.b64encode(pack(ROOM.astype("<u4").tobytes())).decode()
    form = {"encoding": "base64", "compression": compression}
    assert drawn(load(tmx(tag("layer", tag("data", f"\n {text}\n", **form), name="Walls")))) == DRAWN_ROOM
    assert drawn(load(tmj(json_layer("Walls", ROOM, data=text, **form)))) == DRAWN_ROOM


def test_a_layer_of_xml_tiles(load):
    tiles = [tag("tile", gid=gid) if gid else "<tile/>" for gid in ROOM.ravel()]
    assert drawn(load(tmx(tag("layer", tag("data", *tiles), name="Walls")))) == DRAWN_ROOM


def test_tile_numbers_that_a_script_saved_as_floats(load):
    assert drawn(load(tmj(json_layer("Walls", ROOM * 1.0)))) == DRAWN_ROOM


def test_an_empty_cell_with_flip_bits_is_empty(load):
    assert not blocked(load(tmx(layer("Walls", one_tile(1, 1, FLIP_X)))))


def test_groups_pass_on_offsets_and_names_even_when_hidden(load):
    inner = tag(
        "group", layer("a", one_tile(0, 0), offsetx=16), objects(thing(width=16, height=16)), offsety=32
    )
    assert blocked(load(tmx(tag("group", inner, name="Collision", offsetx=16, visible=0)))) == {
        (2, 2),
        (1, 2),
    }


@pytest.mark.parametrize(
    ("alignment", "center"),
    [
        ("topleft", (40, 48)),
        ("center", (32, 32)),
        ("bottom", (32, 16)),
        ("right", (24, 32)),
        ("unspecified", (40, 16)),
    ],
)
def test_object_alignment(load, alignment, center):
    content = tmx(
        objects(thing(gid=1, x=32, y=32, width=16, height=32)), tileset=tileset(objectalignment=alignment)
    )
    assert load(content, []).markers[0].shape == wm.Box(center, (16, 32))


@pytest.mark.parametrize(
    ("tiles", "gid", "cells"),
    [
        (tileset(tileheight=32), 1, {(1, 1), (1, 2)}),
        (tileset(tileheight=32), 1 | TRANSPOSE, {(1, 2), (2, 2)}),
        (tileset(tileheight=32, tilerendersize="grid"), 1, {(1, 2)}),
        (tileset(tag("tileoffset", x=16, y=-32)), 1, {(2, 0)}),
        (tileset(tag("tile", tag("image", width=32, height=16), id=4), tilewidth=64), 5, {(1, 2), (2, 2)}),
        (tileset(tilewidth=160), 1, {(1, 2), (2, 2), (3, 2)}),
    ],
)
def test_tiles_cover_what_they_are_drawn_over(load, tiles, gid, cells):
    assert blocked(load(tmx(layer("Walls", one_tile(1, 2, gid)), tileset=tiles))) == cells


def tile_with(*colliders, **attributes):
    return tileset(tag("tile", objects(*colliders), id=0), **attributes)


@given(st.lists(st.integers(0, 8), min_size=16, max_size=16), st.booleans())
@settings(max_examples=30)
def test_colliders_flip_with_their_tiles(tmp_path_factory, choices, y_up):
    pattern = np.zeros((4, 4), bool)
    pattern[0, :3] = True
    gids, blocks = [], []
    for choice in choices:
        block = pattern.T if choice & 1 else pattern
        blocks.append(block[:: -1 if choice & 2 else 1, :: -1 if choice & 4 else 1] & (choice < 8))
        gids.append(1 | choice << 29 if choice < 8 else 0)
    expected = np.block([blocks[start : start + 4] for start in range(0, 16, 4)])
    content = tmx(layer("Walls", np.reshape(gids, (4, 4))), tileset=tile_with(thing(width=12, height=4)))
    level = wm.load_level(write(tmp_path_factory.mktemp("flips") / "a.tmx", content), y_up=y_up, subdivide=4)
    assert np.array_equal(level.cell_states, expected[::-1] if y_up else expected)


def test_a_tile_objects_colliders_scale_flip_and_turn_with_it(load):
    tree = thing(name="tree", gid=1 | FLIP_X, x=16, y=16, width=32, height=32, rotation=90)
    trunk = thing("<ellipse/>", x=0, y=8, width=8, height=8)
    (obstacle,) = load(tmx(objects(tree), tileset=tile_with(trunk)), "tree").obstacles()
    assert obstacle.shape == wm.Circle((24, 40), 8, name="tree")


def test_colliders_are_solid_only_when_marked_or_asked_for(load):
    content = tmx(layer("Ground", one_tile(1, 1)), tileset=tile_with(thing(width=8, height=8)))
    with pytest.raises(wm.LevelFileError, match="'tile collisions'"):
        load(content)
    assert blocked(load(content, "tile collisions", subdivide=2)) == {(2, 2)}


def test_figures(load):
    figures = objects(
        thing(x=16, y=16, width=32, height=16, rotation=90),
        thing("<ellipse/>", x=16, y=16, width=32, height=32),
        thing(tag("polygon", points="0,0 16,0 0,16"), x=8, y=8, rotation=180),
        thing(tag("polyline", points="0,0 16,0 16,16"), x=8, y=8),
        thing("<point/>", x=3, y=4),
    )
    box, circle, polygon, line, point = load(tmx(figures), []).markers
    assert box.shape == wm.Box((8, 32), (32, 16), 90)
    assert circle.shape == wm.Circle((32, 32), 16)
    assert polygon.shape == wm.Polygon([(8, 8), (-8, 8), (8, -8)])
    assert (line.position, line.shape) == ((8, 8), wm.Polygon([(8, 8), (24, 8), (24, 24)], closed=False))
    assert (point.position, point.shape) == ((3, 4), None)


@pytest.mark.parametrize(
    ("figure", "area"), [("<ellipse/>", np.pi * 32 * 16), ("<capsule/>", 32 * 32 + np.pi * 16**2)]
)
@pytest.mark.parametrize("size", [(64, 32), (32, 64)])
def test_round_figures_cover_their_area(load, figure, area, size):
    level = load(tmx(objects(thing(figure, name="wall", width=size[0], height=size[1]))), subdivide=16)
    assert level.cell_states.sum() == pytest.approx(area, rel=0.02)


def test_y_up_and_scale_move_walls_angles_and_markers_alike(load):
    things = objects(
        thing(name="wall", x=8, y=8, width=32, height=8, rotation=30), thing(name="spawn", x=16, y=8)
    )
    content = tmx(layer("Walls", one_tile(3, 0)), things)
    plain, level = load(content, subdivide=4), load(content, None, True, 0.5, 4)
    assert np.array_equal(level.cell_states, plain.cell_states[::-1])
    assert (level.cell_size, level.tile_size, level.origin) == (2, 8, (0, 0))
    assert level.markers[0].position == (8, 28)
    assert level.obstacles()[0].angle == -30


def test_templates_lend_what_an_object_leaves_unsaid(load, tmp_path):
    chest = tag("tile", properties(weight=5, loot="none"), id=2, type="furniture")
    write(tmp_path / "sets" / "props.tsx", tileset(chest, tilewidth=32))
    source = tag("tileset", firstgid=1, source="../sets/props.tsx")
    template = tag("template", source, thing(properties(loot="gold", locked=False), name="chest", gid=3))
    write(tmp_path / "templates" / "chest.tx", template)
    own = thing(properties(locked=True), id=7, template="templates\\chest.tx", x=16, y=32)
    (marker,) = load(tmx(objects(own)), []).markers
    assert (marker.id, marker.name, marker.class_, marker.layer) == (7, "chest", "furniture", "Things")
    assert (marker.position, marker.shape.size) == ((32, 24), (32, 16))
    assert marker.properties == {"weight": 5, "loot": "gold", "locked": True}


def test_every_type_of_property(load):
    entries = (
        '<properties><property name="note">two\nlines</property>'
        '<property name="door" type="object" value="4"/>'
        '<property name="bag" type="list"><item type="int" value="1"/><item value="a"/></property>'
        f'<property name="stats" type="class">{properties(rate=0.5)}</property></properties>'
    )
    (marker,) = load(tmx(objects(thing(entries))), []).markers
    assert marker.properties == {"note": "two\nlines", "door": 4, "bag": [1, "a"], "stats": {"rate": 0.5}}


def test_json_of_version_one(load):
    tiles = {"firstgid": 1, "tiles": {"1": {"type": "solid"}}, "tileproperties": {"2": {"collides": "true"}}}
    content = tmj(json_layer("Ground", [[1, 2, 3, 0]], properties={"cost": 2}), height=1, tilesets=[tiles])
    level = load(content)
    assert drawn(level) == ".##."
    assert level.cell_costs.tolist() == [[2, 2, 2, 1]]


def test_an_old_doctype_is_read(load):
    doctype = '?>\n<!DOCTYPE map SYSTEM "map.dtd">'
    assert drawn(load(tmx(layer("Walls", ROOM)).replace("?>", doctype))) == DRAWN_ROOM


@pytest.mark.parametrize(("width", "height", "cell"), [(16, 24, 8), (32, 16, 16), (101, 83, 20.75)])
def test_tiles_that_are_not_square_are_split_into_square_cells(load, width, height, cell):
    level = load(tmx(layer("Walls", ROOM & 1), tileset="", tilewidth=width, tileheight=height))
    assert (level.cell_size, level.tile_size) == (cell, min(width, height))
    for (row, column), gid in np.ndenumerate(ROOM):
        assert level.is_free(((column + 0.5) * width, (row + 0.5) * height)) == (gid == 0)


def test_an_infinite_map_holds_its_objects(load):
    empty = tag("layer", tag("data", encoding="csv"), name="Walls")
    level = load(tmx(empty, objects(thing(x=-20, y=96)), infinite=1))
    assert level.contains(level.markers[0].position)
    assert level.origin == (-32, 0)


def test_a_loaded_level_survives_copying(load):
    level = load(tmx(layer("Walls", ROOM), objects(thing(properties(hp=3), name="spawn", x=20, y=20))))
    for twin in copy.deepcopy(level), pickle.loads(pickle.dumps(level)):
        assert (drawn(twin), twin.markers) == (DRAWN_ROOM, level.markers)


def test_y_up_mirrors_shapes_whose_edges_lie_on_centres(tmp_path):
    path = tmp_path / "ties.tmx"
    path.write_text("""<map width="6" height="6" tilewidth="16" tileheight="16"><objectgroup name="walls">
     <object id="1" x="8" y="8" width="16" height="16"/>
     <object id="2" x="0" y="64"><polyline points="0,0 96,0"/></object>
     <object id="3" x="500" y="8" width="16" height="16"/></objectgroup><objectgroup name="mud">
     <object id="4" x="56" y="24" width="32" height="16">
      <properties><property name="cost" value="3"/></properties></object>
    </objectgroup></map>""")
    down, up = wm.load_level(path), wm.load_level(path, y_up=True)
    for enabled in False, True:
        up.set_enabled(up.obstacles()[0], enabled)
    assert up.obstacles()[0].shape.center == (16, 80)
    assert up.cell_states[::-1].tolist() == down.cell_states.tolist()
    assert up.cell_costs[::-1].tolist() == down.cell_costs.tolist()
    assert down.cell_costs.max() == 3


def test_a_tile_that_is_fitted_to_the_grid_turns_with_its_size(load):
    tiles = tileset(tileheight=32, tilerendersize="grid")
    content = tmx(
        layer("Walls", [[1 | TRANSPOSE | FLIP_X, 0]]), tileset=tiles, width=2, height=1, tileheight=32
    )
    assert drawn(load(content)) == ".. ##"


def test_colliders_have_the_properties_of_their_group(load):
    shapes = thing(width=8, height=16), thing(properties(collides=False), x=8, width=8, height=16)
    tiles = tileset(tag("tile", tag("objectgroup", properties(collides=True), *shapes), id=0))
    assert drawn(load(tmx(layer("Art", [[1]]), tileset=tiles, width=1, height=1), subdivide=2)) == "#. #."


@pytest.mark.parametrize("source", [":/automap-tiles.tsx", "qrc:/automap-tiles.tsx"])
def test_the_editors_own_tileset_is_no_file(load, source):
    content = tmx(tag("tileset", firstgid=99, source=source), layer("Walls", [[1, 0]]), width=2, height=1)
    assert drawn(load(content)) == "#."
