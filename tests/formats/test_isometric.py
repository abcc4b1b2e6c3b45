"""Isometric Tiled maps. The pixels that are expected follow from how the editor draws a map."""

import io

import numpy as np
import pytest

import waymind as wm
from tests.formats.editors import FLIP_X, blocked, layer, objects, tag, thing, tileset, tmx, write_world

TALL = tileset(tilewidth=64, tileheight=96)


def isometric(*parts, tileset=TALL, **attributes):
    size = {"width": 4, "height": 3, "tilewidth": 64, "tileheight": 32}
    return tmx(*parts, tileset=tileset, orientation="isometric", **size | attributes)


def walls(gid=1, **attributes):
    return layer("Walls", [[0, 0, 0, 0], [0, 0, gid, 0], [0, 0, 0, 0]], **attributes)


def on_screen(level, shape):
    return sorted(map(tuple, level.to_screen(shape.points).round(6).tolist()))


def test_a_cell_is_a_square_as_wide_as_a_tile_is_high_however_tall_its_picture(load):
    level = load(isometric(walls()))
    assert (level.size, level.cell_size, blocked(level)) == ((128, 96), 32, {(2, 1)})
    corners = [(0, 0), (128, 0), (128, 96), (0, 96)]
    assert [level.to_screen(corner) for corner in corners] == [(96, 0), (224, 64), (128, 112), (0, 48)]
    assert level.cell_at(level.from_screen((128, 64))) == (2, 1)


@pytest.mark.parametrize("tile", [(64, 32), (60, 31), (20, 40)])
@pytest.mark.parametrize("scale", [1, 2.5])
def test_scale_and_y_up_hold_for_the_screen_too(load, tile, scale):
    content = isometric(objects(thing(tag("point"), x=10, y=40)), tilewidth=tile[0], tileheight=tile[1])
    plain, level = load(content, []), load(content, [], y_up=True, scale=scale)
    x, y = plain.to_screen(plain.markers[0].position)
    assert (x, y) == pytest.approx((tile[0] * (1.5 - 15 / tile[1]), 25))
    assert level.to_screen(level.markers[0].position) == pytest.approx(
        (x * scale, (3.5 * tile[1] - y) * scale)
    )
    points = np.random.default_rng(0).random((5, 2)) * 99
    assert level.from_screen(level.to_screen(points)) == pytest.approx(points)


def test_other_levels_are_their_own_screen(load):
    for level in wm.Level(2, 2, 3, (5, 5)), load(tmx(), [], y_up=True, scale=2):
        assert level.to_screen((0.1, -7)) == level.from_screen([0.1, -7]) == wm.Vec2(0.1, -7)
        assert level.to_screen([(1, 2), (3, 4)]).tolist() == [[1, 2], [3, 4]]
    with pytest.raises(wm.InputError, match="pixel"):
        level.from_screen("here")


def test_figures_lie_on_the_ground_and_turn_on_the_screen(load):
    box = {"x": 32, "y": 32, "width": 32, "height": 16}
    level = load(isometric(objects(thing(**box), thing(rotation=90, **box))), [])
    plain, turned = (marker.shape for marker in level.markers)
    assert plain == wm.Box((48, 40), (32, 16))
    assert on_screen(level, plain) == [(80, 40), (96, 32), (112, 56), (128, 48)]
    assert on_screen(level, turned) == [(72, 48), (80, 64), (88, 16), (96, 32)]


def test_an_offset_is_in_the_pixels_of_the_screen(load):
    assert blocked(load(isometric(walls(offsety=-32)))) == {(1, 0)}
    level = load(isometric(tag("group", objects(thing(x=32, y=32), offsetx=7), offsety=3)), [])
    assert level.to_screen(level.markers[0].position) == (103, 35)


def test_a_tile_object_stands_on_the_diamond_at_its_foot(load):
    things = objects(thing(gid=1, x=96, y=64), thing(gid=1, x=64, y=96, width=128, height=300), name="Walls")
    assert blocked(load(isometric(things))) == {(2, 1), (0, 1), (1, 1), (0, 2), (1, 2)}


@pytest.mark.parametrize("as_object", [False, True])
@pytest.mark.parametrize("flip", [0, FLIP_X])
def test_colliders_are_drawn_on_the_picture_or_on_the_tilesets_own_grid(load, as_object, flip):
    on_picture = thing(tag("polygon", points="32,64 48,72 16,88 0,80"))
    on_grid = thing(width=16, height=32)
    grid = tag("grid", orientation="isometric", width=64, height=32)
    for parts in [tag("tile", objects(on_picture), id=0)], [grid, tag("tile", objects(on_grid), id=0)]:
        placed = objects(thing(gid=1 | flip, x=96, y=64), name="Walls") if as_object else walls(1 | flip)
        level = load(isometric(placed, tileset=tileset(*parts, tilewidth=64, tileheight=96)), subdivide=2)
        assert blocked(level) == {(4, 2), (5, 2) if flip else (4, 3)}


def test_the_maps_of_a_world_are_placed_on_the_screen(tmp_path):
    spawn = objects(thing(tag("point"), x=16, y=16))
    maps = {"a.tmx": (isometric(walls(), spawn), 1000, 0), "b.tmx": (isometric(walls(), spawn), 1128, 64)}
    path = write_world(tmp_path, maps)
    level = wm.load_level(path)
    assert (level.size, blocked(level)) == ((256, 96), {(2, 1), (6, 1)})
    assert [level.to_screen(marker.position) for marker in level.markers] == [(1096, 16), (1224, 80)]
    level = wm.load_level(path, y_up=True)
    assert [level.to_screen(marker.position) for marker in level.markers] == [(1096, 160), (1224, 96)]


def test_a_save_keeps_the_projection(load):
    level = load(isometric(walls(), tilewidth=60), y_up=True, scale=0.3)
    wm.World(level).save(file := io.BytesIO())
    assert (
        wm.load_world(io.BytesIO(file.getvalue())).level.to_screen((3, 5))
        == level.to_screen((3, 5))
        != (3, 5)
    )
