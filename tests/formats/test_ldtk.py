import numpy as np
import pytest

import waymind as wm
from tests.formats.editors import (
    blocked,
    drawn,
    entity,
    int_grid,
    ldtk,
    ldtk_layer,
    ldtk_level,
    one_tile,
    write,
)

GROUND = {
    "identifier": "Ground",
    "intGridValues": [
        {"value": 1, "identifier": "walls"},
        {"value": 2, "identifier": "water", "groupUid": 1},
        {"value": 5, "identifier": None, "groupUid": 1},
    ],
    "intGridValuesGroups": [{"uid": 1, "identifier": "liquids"}],
}


def entities(*instances, **options):
    return ldtk_layer("Entities", "Entities", entityInstances=instances, **options)


def test_an_entity_hangs_from_its_pivot_on_an_offset_layer(load):
    project = ldtk(ldtk_level(entities(entity("Door", (40, 64), (16, 32), (0.5, 1)), offset=(8, 0))))
    level = load(project, "door", subdivide=2, name="a.ldtk")
    assert level.obstacles(name="Door")[0].shape.points == ((40, 32), (56, 32), (56, 64), (40, 64))
    assert blocked(level) == {(column, row) for column in (5, 6) for row in (4, 5, 6, 7)}


@pytest.mark.parametrize(
    ("solid", "expected"),
    [(None, "#..."), ("ground", "###."), ("Water", ".#.."), ("liquids", ".##."), ([1, 5], "#.#.")],
)
def test_int_grid_values(load, solid, expected):
    project = ldtk(ldtk_level(int_grid("Ground", [[1, 2, 5, 0]]), size=(64, 16)), layers=[GROUND])
    assert drawn(load(project, solid)) == expected


def test_cells_are_as_fine_as_the_solid_layers_need(load):
    fine = int_grid("Fine", one_tile(7, 7, size=8), grid_size=8)
    project = ldtk(ldtk_level(fine, int_grid("Coarse", one_tile(0, 0), offset=(16, 0))))
    coarse, both = load(project, "Coarse"), load(project, "*")
    assert (coarse.cell_size, blocked(coarse)) == (16, {(1, 0)})
    assert (both.cell_size, both.tile_size) == (8, 16)
    assert blocked(both) == {(2, 0), (3, 0), (2, 1), (3, 1), (7, 7)}


def test_tiles_are_known_by_their_tags(load):
    tiles = [{"px": [0, 0], "t": 3}, {"px": [0, 0], "t": 4}, {"px": [16, 0], "t": 4}]
    art = ldtk_layer("Art", "Tiles", gridTiles=tiles, __tilesetDefUid=9)
    project = ldtk(
        ldtk_level(art), tilesets=[{"uid": 9, "enumTags": [{"enumValueId": "Solid", "tileIds": [3]}]}]
    )
    assert blocked(load(project)) == {(0, 0)}
    assert blocked(load(project, "art")) == {(0, 0), (1, 0)}


def test_entities_become_markers_with_their_points_in_the_world(load):
    guard = entity(
        "Guard", (16, 16), patrol=[{"cx": 0, "cy": 1}], post={"entityIid": "Fence-id"}, height=None
    )
    fence = entity("Fence", (32, 0), Traversal="Jump", Height=1)
    start = ldtk_level(entities(guard, fence, entity("Rock", (0, 0), tags=["solid"])), size=(64, 56))
    level = load(ldtk(start, entities=[{"identifier": "Rock", "renderMode": "Ellipse"}]), y_up=True, scale=2)
    (marker,) = level.markers
    assert (marker.id, marker.name, marker.position) == ("Guard-id", "Guard", (48, 64))
    assert marker.properties == {"patrol": [(16, 64)], "post": "Fence-id", "height": None}
    assert level.obstacles(name="Rock")[0].shape == wm.Circle((16, 96), 16, name="Rock")
    assert (level.origin, drawn(level)) == ((0, -16), ".... .... .... #.~.")


def test_picking_among_worlds_and_level_files(load, tmp_path):
    def start(column, name="Start"):
        return ldtk_level(int_grid("Ground", one_tile(column, 0)), name=name)

    cellar = write(tmp_path / "game" / "Cellar.ldtkl", start(2, "Cellar"))
    outside = {
        "identifier": "Cellar",
        "iid": "c-1",
        "layerInstances": None,
        "externalRelPath": "game/Cellar.ldtkl",
    }
    worlds = [
        {"identifier": "Day", "levels": [start(0)]},
        {"identifier": "Night", "levels": [start(1), outside]},
    ]
    project = ldtk(layers=[GROUND]) | {"worlds": worlds}
    for choice, column in [
        (None, 0),
        ("start", 0),
        ("Night/Start", 1),
        (1, 1),
        ("Cellar", 2),
        ("c-1", 2),
        ("2", 2),
    ]:
        assert blocked(load(project, level=choice, name="game.ldtk")) == {(column, 0)}
    assert np.array_equal(wm.load_level(cellar).cell_states, one_tile(2, 0))
    for choice in "Attic", 3:
        with pytest.raises(wm.LevelFileError, match="'Day/Start', 'Night/Start', 'Night/Cellar'"):
            load(project, level=choice)
