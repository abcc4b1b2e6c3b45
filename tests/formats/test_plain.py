"""Text drawings, Moving AI maps and pictures."""

import numpy as np
import pytest
from PIL import Image

import waymind as wm
from tests.formats.editors import blocked, drawn, layer, matter_at, tmx

LEGEND = {
    "X": "wall",
    "=": {"height": 1, "traversal": "jump"},
    "~": {"terrain": "mud", "cost": 3},
    "@": {"marker": "spawn"},
}


def test_text_lists_arrays_and_files_agree(load, tmp_path):
    text = "..#....\n.......\n......."
    walls = np.array([[character == "#" for character in row] for row in text.split()])
    Image.fromarray(~walls).save(tmp_path / "a.png")
    levels = [
        wm.Level.from_text(text),
        wm.Level.from_array(walls),
        wm.Level.from_array(walls.tolist()),
        load(text, name="a.txt"),
        load("type octile\nheight 3\nwidth 7\nmap\n" + text.replace("#", "@"), name="a.map"),
        load(tmx(layer("Walls", walls * 1), width=7, height=3), scale=1 / 16),
        wm.load_level(tmp_path / "a.png"),
    ]
    for level in levels:
        assert (level.size, blocked(level), level.cell_at((6.5, 1.5))) == ((7, 3), {(2, 0)}, (6, 1))
        for outside in (1.5, 6.5), (-1, 0):
            with pytest.raises(wm.OffLevelError):
                level.cell_at(outside)


@pytest.mark.parametrize(
    "text",
    ["\n    #.#\n    ..#\n    ", "\ufeff#.#\r\n..#\r\n\r\n", "\t#.# \n\t..#", "# #\n  #"],
)
def test_drawings_may_be_indented_and_untidy(text):
    assert drawn(wm.Level.from_text(text)) == "#.# ..#"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#  \n#  \n", "#.. #.."),
        ("  #\r\n   \r\n\r\n", "..# ..."),
        ("###\n   \n###", "### ... ###"),
        ("\n    ###\n       \n    # #\n    ", "### ... #.#"),
    ],
)
def test_a_floor_of_spaces_loses_no_row_or_column(text, expected):
    assert drawn(wm.Level.from_text(text)) == expected


def test_a_space_in_the_legend_keeps_margins():
    assert drawn(wm.Level.from_text("\n . \n   \n", legend={" ": "wall"})) == "#.# ###"


def test_a_legend_means_the_same_in_a_string_and_in_a_file(load):
    text = "X=~\n#@."
    for level in wm.Level.from_text(text, 2, legend=LEGEND), load(text, scale=2, legend=LEGEND, name="a.txt"):
        assert drawn(level) == "#~. #.."
        assert level.cell_costs.tolist() == [[1, 1, 3], [1, 1, 1]]
        assert (list(level._terrains), matter_at(level, (1, 0))[0].height) == (["mud"], 1)
        assert level.markers == (wm.Marker(0, "spawn", "", (3, 3)),)


def test_solid_adds_wall_characters_to_a_drawing(load):
    assert drawn(load("Xo#.", "Xo", name="a.txt")) == "###."
    assert drawn(load("..", "wall", name="a.txt")) == ".."


@pytest.mark.parametrize(
    ("text", "legend", "cause"),
    [
        ("##\n#", None, "row 2 must be 2 characters long"),
        ("##\n\n##", None, "row 2"),
        (" \n", None, "number of rows"),
        ("..\n.X", None, "character 2 of row 2 must be in the legend"),
        ("." * 9000, None, "at most 8192"),
        (".", {"ab": "wall"}, "one character"),
        (".", {"a": "wal"}, "'wal'"),
        (".", {"a": {"hight": 1}}, "'hight'"),
        (".", {"a": {"cost": -1}}, r"legend\['a'\]: cost"),
        (".", "a", "dictionary"),
    ],
)
def test_bad_drawings(text, legend, cause):
    with pytest.raises(wm.InputError, match=cause):
        wm.Level.from_text(text, legend=legend)


def test_moving_ai_water_blocks_movement_but_not_sight(load):
    level = load("type octile\nwidth 7\nheight 1\nmap\n.GS@OTW\n", name="a.map")
    assert drawn(level) == "...####"
    assert [matter_at(level, (column, 0))[0].blocks_sight for column in (5, 6)] == [True, False]


@pytest.fixture
def picture(tmp_path):
    pixels = [[(0, 0, 0, 255), (255, 255, 255, 255), (0, 0, 0, 0), (255, 200, 0, 255)]]
    Image.fromarray(np.array(pixels, np.uint8)).save(tmp_path / "a.png")
    return tmp_path / "a.png"


@pytest.mark.parametrize(
    ("solid", "expected"),
    [
        (None, "#..."),
        ("#FFC800", "...#"),
        ((255, 200, 0), "...#"),
        (["black", (255, 255, 255)], "##.."),
        ("*", "##.#"),
        ([], "...."),
    ],
)
def test_picture_colours(picture, solid, expected):
    assert drawn(wm.load_level(picture, solid)) == expected


def test_an_absent_colour_lists_those_there_are(picture):
    with pytest.raises(wm.LevelFileError, match="#ffc800"):
        wm.load_level(picture, "red")


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".gif", ".jpg", ".tga", ".pgm"])
def test_picture_formats(tmp_path, suffix):
    walls = np.kron([[1, 0], [0, 0]], np.ones((8, 8), np.uint8))
    Image.fromarray((255 - 255 * walls).astype(np.uint8)).save(tmp_path / f"a{suffix}")
    assert np.array_equal(wm.load_level(tmp_path / f"a{suffix}").cell_states, walls)


def test_sixteen_bit_grey(tmp_path):
    Image.fromarray(np.array([[5000, 60000]], np.uint16)).save(tmp_path / "a.png")
    assert drawn(wm.load_level(tmp_path / "a.png")) == "#."


@pytest.mark.parametrize("before", ["", "\n", " \n\n", "\t\n"])
@pytest.mark.parametrize("after", ["", "\n", "\n\n\n", "\n \n", "\n         "])
@pytest.mark.parametrize("rows", [["     ", "  #  ", "    #"], ["  #  ", "  #  "], [" # ", " # ", "   "]])
def test_stray_lines_round_a_file_with_a_floor_of_spaces_move_nothing(load, rows, before, after):
    assert drawn(load(before + "\n".join(rows) + after, name="a.txt")) == " ".join(
        row.replace(" ", ".") for row in rows
    )


def test_stray_lines_round_a_string_whose_edge_is_floor_move_nothing():
    assert drawn(wm.Level.from_text("\n     \n  #  \n    #\n ")) == "..... ..#.. ....#"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("###\n# ###\n#####", "###.. #.### #####"),
        ("  #\n\n #\n   #", "..#. .... .#.. ...#"),
        ("  ###\n###.#\n#.#\n###", "..### ###.# #.#.. ###.."),
        ("###\n# #   \n###", "### #.# ###"),
    ],
)
def test_spaces_at_the_ends_of_rows_may_be_stripped_or_stray(load, text, expected):
    assert drawn(load(text, name="a.txt")) == drawn(wm.Level.from_text(text)) == expected


def test_an_indented_string_may_be_stripped_too():
    assert drawn(wm.Level.from_text("\n    ###\n    # ###\n    #####\n    ")) == "###.. #.### #####"


@pytest.mark.parametrize(
    "text", ["####\n#..#\n#.#\n####", " ###\n#..\n####", "###\n\n# #\n###", "###\n\n#\n\n###"]
)
def test_a_row_that_may_be_a_slip_is_refused(load, text):
    with pytest.raises(wm.LevelFileError, match=r"row \d"):
        load(text, name="a.txt")


def test_a_letter_with_its_accent_is_one_cell():
    assert drawn(wm.Level.from_text(".e\u0301.", legend={"é": "wall"})) == ".#."
    assert drawn(wm.Level.from_text(".\u2126.", legend={"\u2126": "wall"})) == ".#."


@pytest.mark.parametrize("end", ["\n       \n    ", "\n       ", "\n"])
def test_the_indent_of_a_string_is_no_floor_however_its_last_lines_are_spaced(end):
    assert drawn(wm.Level.from_text("\n    ###\n    # #" + end)) == "### #.#"
