"""Whole LDtk projects and Tiled worlds, as the areas of one level."""

import io
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from tests.formats.editors import (
    drawn,
    entity,
    int_grid,
    layer,
    ldtk,
    ldtk_layer,
    ldtk_level,
    objects,
    tag,
    thing,
    tmx,
    write,
    write_world,
)
from waymind.formats.load import inspect_level

OPEN = np.zeros((4, 4), int)


def room(name, x, y, walls=OPEN, depth=0, things=(), size=None):
    rows, columns = np.shape(walls)
    layers = ldtk_layer("Things", "Entities", entityInstances=list(things)), int_grid("Walls", walls)
    size = size or (16 * columns, 16 * rows)
    return ldtk_level(*layers, name=name, size=size, worldX=x, worldY=y, worldDepth=depth)


def tiled_room(walls=OPEN, *parts, **attributes):
    rows, columns = np.shape(walls)
    return tmx(layer("Walls", walls), *parts, width=columns, height=rows, **attributes)


def middle(area):
    return area.origin + area.size / 2


def are_joined(level, one, other):
    return bool(wm.Pathfinder(level).reachable(middle(level.areas[one]), middle(level.areas[other])))


def test_levels_lie_where_the_editor_put_them(load):
    guard = entity("Guard", (16, 0), patrol=[{"cx": 2, "cy": 3}])
    project = ldtk(room("West", -64, 32), room("East", 0, 48, np.eye(4, dtype=int), things=[guard]))
    level = load(project, level="*")
    assert (level.origin, level.size) == ((-64, 32), (128, 80))
    assert drawn(level) == "....#### ....#... .....#.. ......#. ####...#"
    west, east = level.areas.values()
    assert (west.name, west.origin, east.origin) == ("West", (-64, 32), (0, 48))
    assert [level.area_at(point) for point in ((-1, 50), (0, 50), (0, 40))] == [west, east, None]
    (marker,) = east.markers("Guard")
    assert (marker.position, marker.properties) == ((24, 56), {"patrol": [(40, 104)]})
    assert (east.from_level(marker.position), level.markers, west.markers) == ((24, 8), (marker,), ())


rooms = st.tuples(*[st.integers(-6, 6)] * 2, *[st.integers(1, 5)] * 2, st.sampled_from([0, 0, 0, 1, -1]))


@settings(max_examples=60)
@given(
    st.lists(rooms, min_size=1, max_size=6), st.booleans(), st.sampled_from([1, 0.5, 3]), st.integers(1, 2)
)
def test_each_area_is_its_level_alone_and_is_open_to_those_that_it_touches(
    tmp_path_factory, places, y_up, scale, subdivide
):
    rng, options = np.random.default_rng(0), {"y_up": y_up, "scale": scale, "subdivide": subdivide}
    levels = [
        room(f"L{n}", 16 * x, 16 * y, rng.integers(0, 2, (rows, columns)), depth, [entity("E", (0, 0))])
        for n, (x, y, columns, rows, depth) in enumerate(places)
    ]
    path = write(tmp_path_factory.mktemp("world") / "a.ldtk", ldtk(*levels))
    level = wm.load_level(path, level="*", **options)
    for name, area in level.areas.items():
        alone = wm.load_level(path, level=name, **options)
        assert area.size == alone.size
        for cell in np.ndindex(alone.columns, alone.rows):
            point = area.to_level(alone.center_of_cell(cell))
            assert (level.area_at(point), level.is_free(point)) == (area, not alone.cell_states[cell[::-1]])
        assert area.markers[0].position == area.to_level(alone.markers[0].position)

    cells = [{(x + i, y + j, depth) for i, j in np.ndindex(w, h)} for x, y, w, h, depth in places]
    if all(one.isdisjoint(other) for one, other in combinations(cells, 2)):
        bare = wm.load_level(path, [], level="*", **options)
        for (i, one), (j, other) in combinations(enumerate(cells), 2):
            assert are_joined(bare, f"L{i}", f"L{j}") == (other <= flooded(one, set().union(*cells)))
        for area, (x, y, _, rows, depth) in zip(level.areas.values(), places, strict=True):
            bottom = max((y + rows for _, y, _, rows, depth in places if not depth), default=0)
            assert depth or area.origin == (16 * scale * x, 16 * scale * (bottom - y - rows if y_up else y))


def flooded(cells, ground):
    steps = (0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)
    grown = {(x + dx, y + dy, depth) for x, y, depth in cells for dx, dy in steps} & ground
    return cells if grown == cells else flooded(grown, ground)


@pytest.mark.parametrize("seed", range(3))
def test_a_map_that_is_cut_into_four_plays_as_the_whole_does(tmp_path, seed):
    walls = (np.random.default_rng(seed).random((16, 16)) < 0.12) * 1
    quarters = {
        f"{x}-{y}.tmx": (tiled_room(walls[y : y + 8, x : x + 8]), 16 * x, 16 * y)
        for x in (0, 8)
        for y in (0, 8)
    }
    whole, cut = wm.Level.from_array(walls, 16), wm.load_level(write_world(tmp_path, quarters))
    points, traces = whole.random_points(24, seed, spacing=16), []
    for level in whole, cut:
        level.add(wm.Circle((128, 128), 20, height=1))
        level.add(wm.Lamp((120, 100), 150))
        level.ambient_light = 0.2
        world = wm.World(level, seed)
        group = world.spawn_many(points, senses=wm.Senses(fov=360, radius=150))
        group.go_to(points[::-1], within=8, partial=True)
        for _ in range(40):
            world.step(0.25)
        nearby = [agent.id for agent in world.agents_within((128, 128), 90)]
        seen = group.sees(group), group.scan(8, radius=200)[0], wm.light_map(level), level.cell_states
        free = [
            level.nearest_free(point) for point in np.ndindex(256, 256) if point[0] % 37 == point[1] % 41 == 0
        ]
        traces.append([group.positions.tolist(), nearby, free, *(each.tolist() for each in seen)])
    assert traces[0] == traces[1]
    assert len({agent.area for agent in group}) == 4


def test_what_goes_by_distance_skips_a_level_that_is_near_but_not_adjoining(load):
    solid = np.ones((4, 4), int)
    bend = room("A", 0, 0, np.ones((4, 9), int)), room("B", 0, 64, np.vstack([solid, [[0, 1, 1, 1]]]))
    level = load(ldtk(*bend, room("Nook", 80, 80)), level="*")
    assert level.nearest_free((100, 60)) == (8, 136)
    world = wm.World(level)
    world.spawn((88, 88))
    assert not world.agents_within((8, 136), 500)


def test_a_depth_is_laid_apart_and_its_levels_adjoin_each_other(load):
    floors = (
        room("Attic", 0, 0, depth=1),
        room("Loft", 64, 0, depth=1),
        room("Hall", 0, 0),
        room("Yard", 64, 0),
    )
    level = load(ldtk(*floors), level="*")
    assert (level.areas["Hall"].origin, level.areas["Yard"].origin) == ((0, 0), (64, 0))
    assert are_joined(level, "Attic", "Loft")
    assert not are_joined(level, "Attic", "Yard")
    level.add(wm.Link(middle(level.areas["Hall"]), middle(level.areas["Loft"]), instant=True))
    assert are_joined(level, "Attic", "Yard")


@pytest.mark.parametrize("layout", ["LinearHorizontal", "LinearVertical"])
def test_levels_in_a_row_do_not_adjoin(load, layout):
    level = load(ldtk(room("A", -1, -1), room("B", -1, -1)) | {"worldLayout": layout}, level="*")
    assert level.areas["A"].origin == (0, 0)
    assert not are_joined(level, "A", "B")


def test_the_worlds_of_a_project_are_apart_and_lend_their_names_where_needed(load):
    worlds = [
        {"identifier": "Day", "levels": [room("Home", 0, 0), room("Field", 64, 0)]},
        {"identifier": "Night", "levels": [room("Home", 0, 64)]},
    ]
    level = load(ldtk() | {"worlds": worlds}, level="*")
    assert list(level.areas) == ["Day/Home", "Field", "Night/Home"]
    assert not are_joined(level, "Day/Home", "Night/Home")


def test_levels_off_the_grid_still_adjoin_and_those_that_overlap_are_laid_apart(tmp_path):
    levels = room("A", 0, 0, size=(52, 52)), room("B", 52, 0), room("C", 116, 3), room("D", 130, 20)
    level, report = inspect_level(write(tmp_path / "a.ldtk", ldtk(*levels)), level="*")
    assert [(area.origin, area.size) for area in level.areas.values()][:3] == [
        ((0, 0), (48, 64)),
        ((48, 0), (64, 64)),
        ((112, 0), (64, 64)),
    ]
    assert are_joined(level, "A", "C")
    assert not are_joined(level, "C", "D")
    assert "'B' lies off the grid, and is moved to the nearest cell" in report.notes
    assert "'D' overlaps 'C', and is laid apart" in report.notes


def test_all_levels_share_the_finest_grid_and_one_match_is_enough(load):
    fine = ldtk_level(int_grid("Rock", [[1, 0]], grid_size=8), name="Fine", size=(16, 8), worldX=64, worldY=0)
    level = load(ldtk(room("Coarse", 0, 0, [[1, 0, 0, 0]]), fine), ["walls", "rock"], level="*")
    assert (level.cell_size, drawn(level)) == (8, "##......#. ##......##")
    assert (
        drawn(load(ldtk(room("Coarse", 0, 0, [[1, 0, 0, 0]]), fine), "rock", level="*"))
        == "........#. ........##"
    )


def test_a_tiled_world_by_list_and_by_pattern(tmp_path):
    for name in "m0_0.tmx", "m-1_0.tmx", "m0_1.tmx", "m5_5.tmx.bak", "._m7_7.tmx", "m3_3.tmx":
        write(tmp_path / name, tiled_room())
    pattern = {"regexp": r"m(?<x>-?\d+)_(\d+)\.tmx", "multiplierX": 64, "multiplierY": 64, "offsetX": 128}
    spawn = objects(thing(tag("point"), name="spawn", x=8, y=8))
    maps = {"in/cave.tmx": (tiled_room(OPEN, spawn), 192, 0), "m3_3.tmx": (tiled_room(), 0, 0)}
    path = write_world(tmp_path, maps, patterns=[pattern])
    level = wm.load_level(path)
    corners = {name: area.origin for name, area in level.areas.items()}
    assert corners == {
        "cave": (192, 0),
        "m3_3": (0, 0),
        "m-1_0": (64, 0),
        "m0_0": (128, 0),
        "m0_1": (128, 64),
    }
    assert are_joined(level, "m3_3", "cave")
    assert level.markers[0].position == (200, 8)
    assert list(wm.load_level(path, level="*").areas) == list(corners)
    assert wm.load_level(path, level="Cave").markers[0].position == (8, 8)


def test_maps_of_one_name_or_one_file_are_told_apart(tmp_path):
    path = write_world(tmp_path, {"a/inn.tmx": (tiled_room(), 0, 0), "b/inn.tmx": (tiled_room(), 64, 0)})
    assert list(wm.load_level(path).areas) == ["a/inn.tmx", "b/inn.tmx"]
    write(path, {"maps": [{"fileName": "a\\inn.tmx", "x": x} for x in (0, 64, 128)]})
    assert list(wm.load_level(path).areas) == ["inn", "inn#2", "inn#3"]


def test_an_infinite_map_is_placed_by_its_origin(tmp_path):
    chunk = tag("data", tag("chunk", "0,1", x=-2, y=0, width=2, height=1), encoding="csv")
    maps = {
        "a.tmx": (tmx(tag("layer", chunk, name="Walls"), infinite=1), 32, 0),
        "b.tmx": (tiled_room([[0]]), 32, 0),
    }
    level = wm.load_level(write_world(tmp_path, maps))
    assert (drawn(level), level.areas["a"].from_level((0, 0))) == (".#.", (-32, 0))


def listing(*entries):
    return {"type": "world", "maps": [{"fileName": name, "x": x, "y": 0} for name, x in entries]}


def matching(expression):
    return {"type": "world", "patterns": [{"regexp": expression}]}


REFUSED = {
    "itself": (listing(("in/../game.world", 0)), "includes itself"),
    "another world": (listing(("other.world", 0)), "holds only maps"),
    "a world in disguise": (listing(("world.json", 0)), "a Tiled map, got 'world'"),
    "a missing map": (listing(("a.tmx", 0), ("gone.tmx", 64)), "map 'gone.tmx': the file cannot be read"),
    "far apart": (listing(("a.tmx", 0), ("a.tmx", 10**9)), "at most 8188 cells a side, got 62500004 x 4"),
    "too many": (listing(*[("a.tmx", 0)] * 5000), "at most 4096"),
    "too much in all": (listing(*[("vast.tmx", 0)] * 9), "at most 8192 cells a side"),
    "two orientations": (listing(("a.tmx", 0), ("iso.tmx", 64)), "'iso' must have the orientation"),
    "empty": (listing(), "lists no map"),
    "a map": ({"type": "map"}, "a Tiled world, got 'map'"),
    "no match": (matching(r"(\d)x(\d)"), "matches a pattern"),
    "no expression": (matching("(("), "no regular expression"),
    "one group": (matching("(a)"), "2, for x and y"),
    "no numbers": (matching("(a)(a)"), "the place of aaa"),
    "endless matching": (matching(r"(a|aa)+(\d)|b\1"), "seconds to match"),
    "endless compiling": (matching("((a{9999}){9999})"), "too many repeats"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_world_that_cannot_be_read_is_refused_with_its_cause(tmp_path, case):
    content, cause = REFUSED[case]
    write(tmp_path / "a.tmx", tiled_room())
    write(tmp_path / "iso.tmx", tiled_room(orientation="isometric"))
    write(tmp_path / "vast.tmx", tmx(width=5000, height=5000))
    write(tmp_path / f"{'a' * 99}.tmx", tiled_room())
    write(tmp_path / "world.json", listing())
    with pytest.raises(wm.LevelFileError, match=cause):
        wm.load_level(write(tmp_path / "game.world", content), [])


@pytest.mark.parametrize("copy", ["save", "join"])
def test_adjoining_areas_stay_open_to_each_other_in_a_copy(load, copy):
    level = load(ldtk(room("A", 0, 0), room("B", 64, 0), room("C", 144, 0)), level="*")
    if copy == "save":
        wm.World(level).save(file := io.BytesIO())
        level = wm.load_world(io.BytesIO(file.getvalue())).level
    else:
        level = wm.Level.join({"shed": wm.Level(2, 2, 16), "world": level})
    world = wm.World(level)
    a, b, _ = (world.spawn(middle(level.areas[name])) for name in "ABC")
    assert list(world.agents_within(a.position, 999)) == [a, b]
    assert (a.area.name, b.area.name) == ("A", "B")


def test_a_name_is_tried_before_an_index(tmp_path):
    path = write_world(tmp_path, {f"{n}.tmx": (tiled_room([[0] * n]), 64 * n, 0) for n in (2, 3, 1)})
    assert [wm.load_level(path, level=choice).columns for choice in ("1", 1, "0")] == [1, 3, 2]


def test_the_map_that_is_off_the_grid_is_the_one_that_moves(load):
    level = load(ldtk(room("Stray", -505, 3), room("A", 0, 0), room("B", 64, 0)), level="*")
    assert [area.origin for area in level.areas.values()] == [(-512, 0), (0, 0), (64, 0)]


@pytest.mark.parametrize("y_up", [False, True])
def test_infinite_maps_adjoin_where_their_tiles_do(tmp_path, y_up):
    def painted(first, tiles):
        chunk = tag("chunk", tiles, x=first, y=0, width=4, height=1)
        return tmx(tag("layer", tag("data", chunk, encoding="csv"), name="Walls"), infinite=1, height=1)

    maps = {"a.tmx": (painted(0, "0,1,1,0"), 0, 0), "b.tmx": (painted(-4, "0,0,1,0"), 80, 0)}
    level = wm.load_level(write_world(tmp_path, maps), y_up=y_up)
    assert (drawn(level), level.areas["b"].origin) == (".###.", (48, 0))
    assert level.areas["b"].from_level((50, 0)) == (-30, 0)


@pytest.mark.parametrize("scale", [0.1, 1 / 3, 0.7])
def test_a_marker_on_the_edge_of_a_cell_stays_in_it(tmp_path, scale):
    content = tiled_room([[0, 1, 0, 1]], objects(thing(tag("point"), x=32, y=0)))
    assert wm.load_level(write(tmp_path / "alone.tmx", content), scale=scale).is_free((32 * scale, 0))
    maps = {f"{n}.tmx": (content, 48 * n * 2, 48 * n) for n in range(-15, 15)}
    level = wm.load_level(write_world(tmp_path, maps), scale=scale)
    assert all(level.is_free(marker.position) for marker in level.markers)
    assert all(level.area_at(area.origin) is area for area in level.areas.values())


def test_a_guard_and_a_picture_take_a_seam_for_plain_ground(load):
    hall = np.zeros((8, 8), int)
    cut, outcomes = load(ldtk(room("A", 0, 0, hall), room("B", 128, 0, hall)), level="*"), []
    for level in wm.Level(16, 8, 16), cut:
        level.add(wm.Link((120, 24), (248, 120), instant=True))
        level.add(wm.Link((100, 100), (160, 100), traversal="jump"))
        world = wm.World(level)
        thief = world.spawn((124, 40), team="thieves")
        guard = world.spawn((66, 40), wm.Body(max_speed=1), senses=wm.Senses(fov=360, radius=64))
        guard.brain = wm.brains.Guard()
        world.step(0.5)
        thief.go_to((170, 40))
        goals = []
        for _ in range(40):
            world.step(0.1)
            goals.append((guard.brain.state, guard.goal if guard.brain.state == "search" else None))
        picture = np.asarray(wm.draw.image(level, size=(512, 256), legend=False))
        outcomes.append((goals, picture[180:215, 190:330].tolist()))
    assert outcomes[0] == outcomes[1]
    assert any(state == "search" for state, _ in goals)
