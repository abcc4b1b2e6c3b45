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


def tiles_at(*places, tile=0, flips=0):
    return [{"px": list(place), "t": tile, "f": flips} for place in places]


def test_the_tiles_of_an_int_grid_answer_to_their_tags_and_not_to_its_name(load):
    art = tiles_at((32, 0), tile=5) + tiles_at((48, 0))
    ground = int_grid("Ground", [[1, 0, 0, 0]], autoLayerTiles=art, __tilesetDefUid=9)
    tags = {"uid": 9, "enumTags": [{"enumValueId": "Water", "tileIds": [5]}]}
    project = ldtk(ldtk_level(ground, size=(64, 16)), tilesets=[tags])
    assert [drawn(load(project, solid)) for solid in ("water", "ground", "*")] == ["..#.", "#...", "#.#."]


@pytest.mark.parametrize(
    ("side", "pivot", "place", "flips", "expected"),
    [
        (32, (0, 0), (16, 16), 0, ".... .##. .##. ...."),
        (32, (1, 0), (16, 16), 0, ".... ##.. ##.. ...."),
        (32, (0, 0), (16, 16), 2, ".##. .##. .... ...."),
        (48, (0.5, 1), (32, 32), 0, ".### .### .### ...."),
        (32, (0, 0), (-16, -16), 0, "#... .... .... ...."),
        (32, (0, 0), (-32, 0), 0, ".... .... .... ...."),
        (16, (1, 1), (-16, 0), 0, ".... .... .... ...."),
        (16, (0, 0), (16, -16), 0, ".... .... .... ...."),
        (16, (0, 0), (-7, 25), 3, ".... .... #... ...."),
    ],
)
def test_a_tile_covers_what_it_is_drawn_over(load, side, pivot, place, flips, expected):
    walls = ldtk_layer("Walls", "Tiles", gridTiles=tiles_at(place, flips=flips), __tilesetDefUid=9)
    definition = {"identifier": "Walls", "tilePivotX": pivot[0], "tilePivotY": pivot[1]}
    project = ldtk(ldtk_level(walls), layers=[definition], tilesets=[{"uid": 9, "tileGridSize": side}])
    assert drawn(load(project, "*")) == expected


def test_a_level_file_finds_a_project_that_is_saved_as_json(tmp_path):
    values = {"identifier": "Ground", "intGridValues": [{"value": 1, "identifier": "wall"}]}
    write(tmp_path / "game.json", ldtk({"externalRelPath": "game/One.ldtkl"}, layers=[values]))
    path = write(tmp_path / "game/One.ldtkl", ldtk_level(int_grid("Ground", [[0, 1]]), size=(32, 16)))
    assert drawn(wm.load_level(path)) == drawn(wm.load_level(tmp_path / "game.json")) == ".#"


def test_old_entities_have_their_definitions_tags_and_ids_of_their_own(load):
    things = [{"__identifier": name, "px": [16 * x, 0]} for x, name in enumerate(["Crate", "Coin", "Coin"])]
    layers = [ldtk_layer(name, "Entities", entityInstances=things) for name in "AB"]
    project = ldtk(ldtk_level(*layers), entities=[{"identifier": "Crate", "tags": ["solid"]}])
    level = load(project | {"jsonVersion": "0.9.3"})
    assert (drawn(level)[:4], len({marker.id for marker in level.markers})) == ("#...", 4)


def test_a_file_that_is_too_old_is_refused_as_such(load):
    level = ldtk_level(ldtk_layer("Walls", "IntGrid", intGrid=[{"coordId": 0, "v": 0}]))
    for content in (
        ldtk(ldtk_level()) | {"jsonVersion": "0.7.2"},
        ldtk_level() | {"__header__": {"appVersion": "0.7.0-beta"}},
        level,
    ):
        with pytest.raises(wm.LevelFileError, match="too old"):
            load(content, [])
    assert load(ldtk(ldtk_level()) | {"jsonVersion": "0.10.0"}, []).columns == 4
