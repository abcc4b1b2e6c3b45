import json
from xml.etree import ElementTree

import numpy as np
import pytest

import waymind as wm
from tests.real_levels import DATA, files_like, land_of, needs_real_levels

pytestmark = needs_real_levels

TILED = DATA / "tiled"


def test_every_orthogonal_map_loads_and_twins_agree():
    twins = 0
    for path in files_like("tiled/**/*.tmx"):
        if ElementTree.parse(path).getroot().get("orientation") != "orthogonal":
            with pytest.raises(wm.LevelFileError, match="orthogonal"):
                wm.load_level(path, "*")
            continue
        walled, bare = wm.load_level(path, "*"), wm.load_level(path, [])
        assert not bare.cell_states.any()
        for twin in filter(lambda twin: twin.exists(), map(path.with_suffix, (".json", ".tmj"))):
            twins += 1
            assert np.array_equal(wm.load_level(twin, "*").cell_states, walled.cell_states), twin
            for ours, theirs in zip(bare.markers, wm.load_level(twin, []).markers, strict=True):
                assert (ours.id, ours.name, ours.properties) == (theirs.id, theirs.name, theirs.properties)
                assert ours.position == pytest.approx(theirs.position, abs=0.01)
    assert twins


def test_moving_ai_maps():
    for path in files_like("**/*.map"):
        assert np.array_equal(wm.load_level(path).cell_states == 0, land_of(path)), path


@pytest.mark.parametrize("solid", [None, "wall"])
def test_spawn_points_that_share_a_layer_with_walls_stay_free(solid):
    level = wm.load_level(TILED / "kidscancode_zombie/maps/level1.tmx", solid, subdivide=4)
    spawns = [marker for marker in level.markers if marker.name in ("player", "zombie")]
    assert (len(level.obstacles(name="wall")), len(spawns)) == (58, 31)
    assert all(level.is_free(marker.position) for marker in spawns)


def test_blocking_layers_and_not_the_nonblocking():
    for path in files_like("tiled/arcade_community_rpg/resources/maps/*"):
        with pytest.raises(wm.LevelFileError, match="_blocking"):
            wm.load_level(path)
    path = TILED / "arcade_community_rpg/resources/maps/graveyard_dungeon.json"
    layers = [
        layer["name"] for layer in json.loads(path.read_text())["layers"] if "_blocking" in layer["name"]
    ]
    level = wm.load_level(path, "*_blocking")
    assert level.cell_states.any()
    assert np.array_equal(level.cell_states, wm.load_level(path, layers).cell_states)


def test_blockers_with_no_size_stand_on_their_y():
    for path in files_like("tiled/stolen_crown/resources/tmx/*"):
        level = wm.load_level(path, "blocker")
        expected = np.zeros_like(level.cell_states)
        for blocker in ElementTree.parse(path).iterfind(".//object[@name='blocker']"):
            row, column = int(blocker.get("y")) // 16 - 1, int(blocker.get("x")) // 16
            if 0 <= row < level.rows and 0 <= column < level.columns:
                expected[row, column] = 1
        assert np.array_equal(level.cell_states, expected), path


@pytest.mark.parametrize("solid", [None, "Collisions", "walls"])
def test_ldtk_collisions_and_not_the_wall_tops(solid):
    path = DATA / "ldtk/Typical_TopDown_example.ldtk"
    for record in json.loads(path.read_text())["levels"]:
        (walls,) = (layer["intGridCsv"] for layer in record["layerInstances"] if layer["__type"] == "IntGrid")
        assert wm.load_level(path, solid, level=record["identifier"]).cell_states.ravel().tolist() == walls


@pytest.mark.parametrize("path", files_like("ldtk/*.ldtk"), ids=lambda path: path.stem)
def test_an_ldtk_project_loads_whole(path):
    level = wm.load_level(path, level="*")
    assert list(level.areas) == [record["identifier"] for record in json.loads(path.read_text())["levels"]]
    for name, area in level.areas.items():
        alone, (left, top) = wm.load_level(path, level=name), level.cell_at(area.origin)
        assert np.array_equal(
            level.cell_states[top:, left:][: alone.rows, : alone.columns], alone.cell_states
        )
        assert [area.from_level(marker.position) for marker in area.markers] == [
            m.position for m in alone.markers
        ]


def test_an_agent_walks_between_levels_that_adjoin_at_an_opening():
    level = wm.load_level(DATA / "ldtk/Typical_TopDown_example.ldtk", level="*")
    world, openings = wm.World(level), 0
    for seam in 256, 768:
        for y in range(8, 256, 16):
            if level.is_free((seam - 8, y)) and level.is_free((seam + 8, y)):
                agent, openings = world.spawn((seam - 8, y)), openings + 1
                before = agent.area
                agent.go_to((seam + 8, y))
                assert wm.events.Arrived(agent) in world.step(2)
                assert agent.area not in (before, None)
                world.remove(agent)
    assert openings >= 2


def test_tiled_worlds_load_whole():
    for path in files_like("tiled/**/*.world"):
        maps = {each.stem for each in path.parent.glob("map*.json")}
        level = wm.load_level(path, [])
        assert set(level.areas) == maps
        assert np.count_nonzero(level.cell_states == 0) == 25 * len(maps)
