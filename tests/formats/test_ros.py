import numpy as np
import pytest
from PIL import Image

import waymind as wm
from tests.formats.editors import drawn, write
from waymind.formats.load import inspect_level


@pytest.fixture
def ros(tmp_path):
    def ros(pixels=((0, 254, 205), (254, 254, 254)), **fields):
        Image.fromarray(np.array(pixels, np.uint8)).save(tmp_path / "a map.png")
        usual = {"image": "a map.png", "resolution": "5e-1", "origin": "[-1, 2.0, 0.0]", "free_thresh": 0.196}
        lines = [
            f"{key}: {value}  # as saved" for key, value in (usual | fields).items() if value is not None
        ]
        return write(tmp_path / "a.yaml", "\n".join(lines))

    return ros


@pytest.mark.parametrize("y_up", [False, True])
def test_a_map_has_the_coordinates_that_ros_gives_it(ros, y_up):
    level = wm.load_level(ros(), y_up=y_up)
    assert (level.origin, level.cell_size, level.size) == ((-1, 2), 0.5, (1.5, 1))
    assert [level.is_free((x, 2.75)) for x in (-0.75, -0.25, 0.25)] == [False, True, False]
    assert drawn(level) == "... #.#"
    level = wm.load_level(ros(), "occupied", scale=10, subdivide=2)
    assert (level.origin, level.cell_size, drawn(level)[-6:]) == ((-10, 20), 2.5, "##....")


@pytest.mark.parametrize(
    ("fields", "walls", "occupied"),
    [
        ({}, "####.", "##..."),
        ({"negate": 1}, ".####", "...##"),
        ({"negate": "true"}, ".####", "...##"),
        ({"mode": "scale"}, "##...", "##..."),
        ({"mode": "raw"}, ".####", ".#..."),
        ({"occupied_thresh": 0.9, "free_thresh": 0.6}, "##...", "#...."),
    ],
)
def test_thresholds_and_modes(ros, fields, walls, occupied):
    path = ros([[0, 80, 128, 205, 254]], **fields)
    assert (drawn(wm.load_level(path)), drawn(wm.load_level(path, "occupied"))) == (walls, occupied)


def test_colours_are_averaged_and_what_is_clear_is_unknown(ros):
    path = ros([[(0, 255, 0, 255), (255, 255, 255, 0), (255, 250, 240, 255)]], mode="scale")
    assert (drawn(wm.load_level(path)), drawn(wm.load_level(path, "unknown"))) == ("##.", ".#.")


def test_a_threshold_that_frees_the_unknown_is_reported(ros):
    level, report = inspect_level(ros(free_thresh=0.25))
    assert (drawn(level), "free_thresh" in report.notes[0]) == ("... #..", True)
    assert not inspect_level(ros(origin="\n- 0\n- 0\n- -nan"))[1].notes


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"image": None}, "no ROS map"),
        ({"image": "gone.pgm"}, "image 'gone.pgm': the file cannot be read"),
        ({"image": "a.yaml"}, "no picture"),
        ({"resolution": None}, "'resolution' is missing"),
        ({"resolution": 0}, "resolution"),
        ({"origin": None}, "'origin' is missing"),
        ({"origin": "[0, 0, 1.57]"}, "yaw must be 0"),
        ({"origin": "[0, x, 0]"}, "origin"),
        ({"origin": "[0, 0"}, "malformed"),
        ({"origin": "&a [*a, *a]"}, "malformed"),
        ({"origin": "[" * 9000}, "nested too deeply"),
        ({"mode": '"\\U99999999"'}, "malformed"),
        ({"mode": "odd"}, "trinary"),
        ({"free_thresh": 19.6}, "free_thresh"),
        ({"notes": "x" * 70_000}, "at most 65536"),
    ],
    ids=range(15),
)
def test_a_broken_map_is_refused_with_its_cause(ros, fields, cause):
    with pytest.raises(wm.LevelFileError, match=cause):
        wm.load_level(ros(**fields))
