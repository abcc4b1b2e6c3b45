import dataclasses
import json

import pytest

import waymind as wm
from tests.formats.editors import (
    blocked,
    drawn,
    layer,
    matter_at,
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
from waymind.formats.report import LayerReport, Taken

VAULT = wm.Traversal("vault", [wm.Phase("over")])


def square(column, *children, **attributes):
    return thing(*children, x=column * 16, y=0, width=16, height=16, **attributes)


def strip(*parts, **options):
    return tmx(*parts, height=1, **options)


NAMED = strip(
    layer("trees_blocking", [[1, 0, 0, 0]]),
    layer("grass_nonblocking", [[0, 1, 0, 0]]),
    objects(square(2, name="Door [north]"), square(3, properties(heavy=True), class_="Crate")),
)


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        ("*_BLOCKING", "#..."),
        (["door [north]", "crat?"], "..##"),
        ({"things", "absent"}, "..##"),
        ("heavy", "...#"),
        ("*", "####"),
        ([], "...."),
    ],
)
def test_solid_names(load, solid, expected):
    assert drawn(load(NAMED, solid)) == expected


@pytest.mark.parametrize("solid", [None, "blocking"])
def test_no_match_lists_the_files_names(load, solid):
    with pytest.raises(
        wm.LevelFileError, match=r"level\.tmx: .*'trees_blocking'.*'Door \[north\]', 'Crate', 'heavy'"
    ):
        load(NAMED, solid)


@pytest.mark.parametrize("solid", ["*", []])
def test_everything_and_nothing_suit_even_a_map_with_no_layers(load, solid):
    assert drawn(load(strip(), solid)) == "...."


def test_only_what_is_plainly_marked_is_taken_unasked(load):
    tiles = tileset(tag("tile", properties(collides=True), id=1), tag("tile", properties(solid=False), id=2))
    parts = layer("Wall tops", [[1, 2, 0, 0]]), layer("COLLISIONS", [[0, 0, 1, 3]])
    assert drawn(load(strip(*parts, tileset=tiles))) == ".##."
    assert drawn(load(strip(*parts, tileset=tiles), "Collisions")) == "..#."


def test_points_and_text_stay_markers_on_a_solid_layer(load):
    level = load(
        strip(objects(thing(name="spawn", x=8, y=8), square(1, "<text>Hi</text>"), square(2), name="Walls"))
    )
    assert drawn(level) == "..#."
    assert [marker.name for marker in level.markers] == ["spawn", ""]


def test_a_door_from_the_editor_opens(load):
    level = load(strip(objects(square(1, name="door_1"), square(2, type="door"))), "door*")
    assert [door.name for door in level.obstacles(name="door*")] == ["door_1", "door"]
    level.set_enabled(level.obstacles(name="door_1")[0], False)
    assert (drawn(level), level.markers) == ("..#.", ())


def test_properties_make_obstacles_and_terrain(load):
    things = objects(
        square(0, properties(Traversal="Jump", height=0.5), name="fence"),
        square(1, properties(blocks_sight=False), name="window"),
        square(2, properties(blocks_sight=True), name="smoke"),
        square(3, properties(cost=3, speed=0.5), name="mud"),
    )
    level = load(strip(things), scale=2)
    fence, window, smoke = (obstacle.shape for obstacle in level.obstacles())
    assert drawn(level) == "~#.."
    assert (fence.traversal, fence.height, window.blocks_sight, smoke.blocks_sight) == (
        "jump",
        0.5,
        False,
        True,
    )
    assert level.cell_costs.tolist() == [[1, 1, 1, 3]]
    assert level._terrains == {"mud": ("mud", 3, 0.5)}


def test_the_most_particular_property_wins(load):
    tiles = tileset(
        tag("tile", properties(height="2"), id=1), tag("tile", properties(traversal="none"), id=2)
    )
    fences = layer("Fences", [[1, 2, 3, 0]], properties(height=1))
    level = load(strip(tag("group", properties(traversal="climb", height=9), fences), tileset=tiles))
    assert drawn(level) == "~~#."
    assert [matter_at(level, (column, 0))[0].height for column in range(3)] == [1, 2, 1]


def test_overlapping_layers_all_count(load):
    level = load(
        strip(
            layer("Walls", [[1, 0, 0, 0]]),
            layer("Crates", [[1, 1, 1, 0]], properties(height=1, traversal="climb")),
            layer("Beams", [[1, 0, 1, 1]], properties(base=2, height=3)),
        )
    )
    assert drawn(level) == "#~##"
    assert [(matter.base, matter.height) for matter in matter_at(level, (2, 0))] == [(0, 1), (2, 3)]


def test_upper_terrain_replaces_lower(load):
    parts = (
        layer("Mud", [[1, 1, 1, 0]], properties(cost=3)),
        layer("Road", [[0, 1, 0, 1]], properties(cost=0.5)),
    )
    assert load(strip(*parts), []).cell_costs.tolist() == [[3, 0.5, 3, 0.5]]


@pytest.mark.parametrize("traversals", [[VAULT], {"vault": VAULT}, VAULT])
def test_users_own_traversals(load, traversals):
    content = strip(objects(square(0, properties(traversal="vault"), name="bar")))
    assert load(content, traversals=traversals).obstacles()[0].shape.traversal == VAULT
    with pytest.raises(wm.LevelFileError, match=r"object 'bar'.*jump, climb, crouch.*'vault'"):
        load(content)


def test_properties_that_mean_something_else_can_be_left_alone(load):
    content = strip(layer("Walls", [[1, 0, 0, 0]]), objects(square(1, properties(cost=0, base="red"))))
    with pytest.raises(wm.LevelFileError, match="properties=False"):
        load(content)
    assert load(content, properties=False).markers[0].properties == {"cost": 0, "base": "red"}


@pytest.mark.parametrize(
    "options",
    [
        {"solid": 1.5},
        {"solid": [None]},
        {"scale": 0},
        {"subdivide": 1.5},
        {"y_up": "yes"},
        {"level": -1},
        {"traversals": ["jump"]},
        {"legend": {}},
    ],
)
def test_bad_arguments_are_not_the_files_fault(load, options):
    with pytest.raises(wm.InputError, match=next(iter(options))):
        load(NAMED, **options)


def test_a_report_says_what_was_taken_and_why(tmp_path):
    things = objects(square(2, properties(traversal="jump")), square(3, name="spawn"))
    path = write(tmp_path / "a.tmx", strip(layer("Walls", [[1, 2, 0, 0]]), things))
    level, report = inspect_level(path, ["walls", "wals"])
    assert drawn(level) == "##~."
    assert report.layers == (
        LayerReport("Walls", "tiles", 2, (Taken("wall", "the name 'Walls'", 2),), 0),
        LayerReport(
            "Things", "objects", 2, (Taken("obstacle (traversal jump)", "the property 'traversal'", 1),), 1
        ),
    )
    assert (report.names, report.unmatched, report.problem) == (("Walls", "Things", "spawn"), ("wals",), None)
    assert json.loads(json.dumps(dataclasses.asdict(report)))["format"] == "Tiled"


def test_a_report_is_made_when_nothing_matches(tmp_path):
    level, report = inspect_level(write(tmp_path / "a.tmx", tmx(layer("Rock", one_tile(0, 0)))), subdivide=2)
    assert (level.columns, blocked(level)) == (8, set())
    assert "'Rock'" in report.problem


@pytest.mark.parametrize("saved", ["Mur éboulé", " mur e\u0301boule\u0301\u00a0"])
@pytest.mark.parametrize("asked", ["mur éboulé", "Mur e\u0301boul? "])
def test_names_match_whatever_their_outer_spaces_and_the_form_of_their_accents(load, saved, asked):
    box = thing(name=saved, width=16, height=16)
    assert len(load(tmx(objects(box)), asked).obstacles("?ur éboulé")) == 1
    assert load(tmx(objects(box)), []).markers("?ur e\u0301boul?")[0].name == saved


def test_so_do_properties_and_their_values(load):
    fence = properties(**{" Height ": 1, "traversal ": " Jump", "cost ": 2})
    level = load(tmx(layer("Collision ", one_tile(0, 0)), layer(" boue\u0301", one_tile(1, 0), fence)))
    assert (drawn(level)[:4], list(level._terrains)) == ("#~..", ["boué"])
