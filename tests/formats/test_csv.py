import pytest

import waymind as wm
from tests.formats.editors import drawn

SAVED = {
    "plain": "1,0,2\n0,0,1\n",
    "windows": "\ufeff1,0,2\r\n0,0,1\r\n\r\n",
    "ldtk": "1,0,2,\n0,0,1",
    "ldtk, every line": "1,0,2,\n0,0,1,\n",
    "tiled": "1,-1,0\n-1,-1,1\n",
    "semicolons": "1;0;2\n0;0;1",
    "decimal commas": "1,0;0,0;2,5\n0,0;0,0;1,0",
    "tabs": "1\t0\t2\n0\t0\t1",
    "excel's hint": "sep=;\n1;0;2\n0;0;1",
    "quotes and spaces": '"1", "0",2 \n 0,0,"1"',
    "floats": "1.0,0.0,2.0\n0e0,0,1.000000000000000000e+00",
    "padding": ",,,,\n,1,0,2,\n,,,,\n,0,0,1,\n,,,,",
    "padded words": "1,a,b\na,a,1\n,,",
    "a tab in a cell": "1,a\tb,2\n0,0,1",
    "blank floor": "1,,x\n,,1",
    "blank floor, cut short": "1\n,,1",
}


@pytest.mark.parametrize("case", SAVED)
def test_grids_as_they_are_saved(load, case):
    assert drawn(load(SAVED[case], 1, name="a.csv")) == "#.. ..#"


def test_solid_names_values_and_the_floor_only_by_its_number(load):
    expected = {"*": "#.# ..#", 0: ".#. ##.", ("1", 2): "#.# ..#", "1.0": "#.. ..#", (): "... ..."}
    assert {solid: drawn(load(SAVED["plain"], solid, name="a.csv")) for solid in expected} == expected
    assert drawn(load(SAVED["tiled"], "*", name="a.csv")) == "#.# ..#"
    assert drawn(load("Wall,grass\ngrass,wall ", name="a.csv")) == "#. .#"


def test_a_blank_floor_keeps_its_rows_and_columns(load):
    assert drawn(load(",x,x,\n,,,\n,x,x,", "x", name="a.csv")) == ".##. .... .##."
    assert drawn(load(",1,,\n,2,,\n,1,,", 1, name="a.csv")) == ".#.. .... .#.."
    assert drawn(load("W,W,W\nW,D,W\nW,,W", "w", name="a.csv")) == "### #.# #.#"
    assert drawn(load("1,1,\n1,1", 1, name="a.csv")) == "## ##"


@pytest.mark.parametrize(
    ("text", "solid", "cause"),
    [
        ("1,0\n0,2", None, "name the walls with solid=.*'1', '2'"),
        ("1,0,1\n0,0", 1, "line 2 must have a value in column 3"),
        ("My map\n\n1,0,1\n0,0,1", 1, "line 1 must have a value in column 2"),
        ("a,b,c\n1,0,1", 1, "first row must be cells"),
        ("a,1,0\nb,0,1", 1, "first column must be cells"),
        ("0,1,2,3,4\n1,0,0,0,1", 1, "first row must be cells"),
        (",0,1\n0,1,0\n1,0,1", 1, "line 1 must have a value in column 1"),
        ('1,"0\n', 1, "cut off"),
        ("Keep,\nwall,grass\ngrass,wall", None, "line 1 must have a value in column 2"),
        ("A,B\nW,W\nW,.", "W", "first row must be cells"),
        ("1,#REF!", 1, "holds #REF!"),
        ("\n\n", 1, "number of rows"),
        ("1," * 9000, 1, "at most 8192"),
        ("1\n" * 9000, 1, "at most 8192"),
    ],
    ids=range(14),
)
def test_a_grid_that_could_be_misread_is_refused(load, text, solid, cause):
    with pytest.raises(wm.LevelFileError, match=cause):
        load(text, solid, name="a.csv")
