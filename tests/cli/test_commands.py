import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import waymind as wm
from tests.real_levels import DATA, needs_real_levels
from waymind.draw import palette

KEEP = "[b]keep.tmx"


def has(picture, color):
    return (np.abs(np.asarray(picture.convert("RGB"), int) - color[:3]).max(axis=2) < 12).any()


def test_run_reports_and_repeats_itself(waymind):
    first, again, other = (
        waymind("run", "yard.txt", "--agents", 6, "--seconds", 12, "--seed", seed, "--json").json
        for seed in (1, 1, 2)
    )
    assert (first["agents"], first["seconds"], first["stuck"]) == (6, 12, 0)
    assert first["arrivals"] > 6  # so some set out again
    assert 0 < first.pop("step_ms_median") <= first.pop("step_ms_max")
    assert first.items() <= again.items()
    assert not first.items() <= other.items()


def test_run_with_no_display_prints_a_report(waymind):
    result = waymind("run", "yard.txt", "--seconds", 1)
    assert result.code == 0
    assert all(word in result.out for word in ("Arrivals", "Stuck", "median"))


def test_run_goes_on_where_a_goal_is_drawn_twice(waymind):
    Path("cell.txt").write_text(".")
    assert waymind("run", "cell.txt", "--seconds", 4, "--json").json["arrivals"] == 3


def test_a_gif_ends_as_the_png_of_the_same_run(waymind):
    for name in "run.GIF", "run.png":
        assert waymind("run", "yard.txt", "--agents", 8, "--seconds", 1, "--out", name, "--json").json
    frames = [frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open("run.GIF"))]
    still = Image.open("run.png")
    assert len(frames) == 11
    differences = [np.abs(np.asarray(frame, int) - np.asarray(still)).max(axis=2) > 60 for frame in frames]
    assert differences[-1].mean() < 0.004 < differences[0].mean()
    stage = still.crop((0, 32, still.width, still.height - 32))
    assert all(has(stage, color) for color in (palette.NIGHT, palette.WHITE, palette.PINK))


@needs_real_levels
def test_run_on_a_real_level(waymind):
    report = waymind("run", DATA / "movingai/den312d.map", "--agents", 40, "--seconds", 20, "--json").json
    assert report["arrivals"] > 15


def test_path_agrees_with_the_library(waymind):
    found = waymind(
        "path", "yard.txt", "0.5,2.5", "7.5,2.5", "--radius", 0.3, "--json", "--out", "p.png"
    ).json
    path = wm.Pathfinder(wm.load_level("yard.txt")).find((0.5, 2.5), (7.5, 2.5), wm.Body(0.3))
    assert (found["status"], found["length"], found["points"]) == ("FOUND", path.length, path.points.tolist())
    assert has(Image.open("p.png").crop((100, 32, 350, 360)), palette.SKY)


@pytest.mark.parametrize(("goal", "status"), [("9.5,4.5", "UNREACHABLE"), ("4.5,2.5", "GOAL_BLOCKED")])
def test_no_route_is_an_answer(waymind, goal, status):
    found = waymind("path", "yard.txt", "0.5,0.5", goal, "--json", "--out", "p.png").json
    assert (found["status"], found["cost"], found["points"]) == (status, None, [])
    assert status in waymind("path", "yard.txt", "0.5,0.5", goal).out


def test_path_names_its_crossings(waymind):
    fence = '<properties><property name="traversal" value="jump"/></properties></object>'
    Path("fence.tmx").write_text(Path(KEEP).read_text().replace('height="16"/>', f'height="16">{fence}'))
    arguments = "path", "fence.tmx", "8,24", "104,24", "--solid", "*rock*"
    (crossing,) = waymind(*arguments, "--json").json["crossings"]
    assert (crossing["traversal"], crossing["obstacle"]) == ("jump", "door")
    assert "jump" in waymind(*arguments).out


def test_negative_numbers_parse(waymind):
    Path("west.tmx").write_text("""
        <map orientation="orthogonal" infinite="1" width="2" height="2" tilewidth="8" tileheight="8">
         <layer name="Walls"><data encoding="csv">
          <chunk x="-2" y="-2" width="4" height="2">0,0,0,0, 0,0,0,1</chunk>
         </data></layer>
        </map>""")
    assert waymind("path", "west.tmx", "-5,-12", "--json", "-.5,-1.2e1").json["length"] == 4.5
    assert waymind("sight", "west.tmx", "-5,-3", "--facing", "-90", "--json").json["eye"] == [-5, -3]


def test_sight_agrees_with_the_library(waymind):
    arguments = "sight", "yard.txt", "1.5,2.5", "--facing", 10, "--fov", 90, "--radius", 6
    seen = waymind(*arguments, "--json", "--out", "s.png").json
    view = wm.field_of_view(wm.load_level("yard.txt"), (1.5, 2.5), 10, 90, 6)
    assert (seen["visible"], seen["firing_points"]) == (view.visible.sum(), view.firing_points.sum())
    assert [5, 2] in seen["firing_cells"]
    assert f"{seen['visible']} cells" in waymind(*arguments).out
    assert has(Image.open("s.png").crop((0, 32, 600, 360)), palette.PINK)


def test_a_small_answer_on_a_large_level_is_shown_close_up(waymind):
    Image.new("1", (2000, 1500), 1).save("plain.png")
    waymind("path", "plain.png", "1990,5", "1950,5", "--out", "p.png")
    is_route = (np.asarray(Image.open("p.png"))[32:-32] == palette.SKY[:3]).all(axis=2)
    assert is_route.any(axis=0).sum() > 300


def test_inspect_finds_the_regions(waymind):
    report = waymind("inspect", "yard.txt", "--json", "--out", "i.png").json
    assert report["regions"] == [{"cells": 60, "point": [0.5, 0.5]}, {"cells": 1, "point": [9.5, 4.5]}]
    assert report["cells"] == {"free": 61, "blocked": 11, "crossable": 0}
    assert Image.open("i.png").width > 400


def test_inspect_shows_names_as_they_are(waymind):
    result = waymind("inspect", KEEP, "--solid", "[bold]rock*", "--solid", "door", "--solid", "[i]moat")
    assert all(name in result.out for name in (KEEP, "[bold]Rock :smile:", "[/things]", "[red]spawn"))
    assert "2 x wall" in result.out
    assert "[i]moat" in result.err


def test_inspect_lists_the_names_of_a_file_with_no_plain_walls(waymind):
    result = waymind("inspect", KEEP, "--json")
    assert "door" in result.json["names"]
    assert "--solid" in result.err
    assert waymind("inspect", KEEP, "--solid", "", "--json").err == ""


def test_level_options_reach_the_loader(waymind):
    options = "--solid", "*rock*", "--solid", "door", "--y-up", "--scale", 2, "--subdivide", 2, "--json"
    report = waymind("inspect", KEEP, *options).json
    assert (report["columns"], report["cell_size"], len(report["regions"])) == (14, 16, 2)
    assert report["markers"][0]["position"] == [16, 80]
    assert waymind("path", KEEP, "16,80", "200,80", *options).json["status"] == "UNREACHABLE"
    assert waymind("sight", KEEP, "16,80", *options).json["visible"] == 36
    assert waymind("run", KEEP, "--agents", 4, "--seconds", 6, *options).json["arrivals"] >= 4


@pytest.mark.parametrize("command", ["inspect", "run --seconds 0.1", "path 8,8 8,8", "sight 8,8"])
def test_the_advice_on_a_strange_property_can_be_followed(waymind, command):
    Path("moat.tmx").write_text("""<map width="2" height="1" tilewidth="16" tileheight="16">
     <layer name="walls"><properties><property name="traversal" value="swim"/></properties>
     <data encoding="csv">0,1</data></layer></map>""")
    name, *rest = command.split()
    assert waymind(name, "moat.tmx", *rest).err.endswith("pass --no-properties\n")
    assert waymind(name, "moat.tmx", *rest, "--no-properties", "--json").json


@needs_real_levels
def test_an_ldtk_level_is_picked_by_name_or_index(waymind):
    for which in "1", "World_Level_1":
        report = waymind(
            "inspect", DATA / "ldtk/Typical_TopDown_example.ldtk", "--level", which, "--json"
        ).json
        assert report["level"] == "World_Level_1"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run [red]missing.tmx", "[red]missing.tmx"),
        ("run .", "folder"),
        ("run", "LEVEL"),
        ("fly", "fly"),
        (f"run {KEEP}", "--solid"),
        (f"inspect {KEEP} --solid moat --json", "door"),
        ("inspect yard.txt --level 2", "LDtk"),
        ("inspect yard.txt --scale 0", "scale"),
        ("inspect yard.txt --subdivide 9000", "8192"),
        ("run yard.txt --agents -1", "--agents"),
        ("run yard.txt --agents 500", "room for 60"),
        ("run yard.txt --seconds nan", "--seconds"),
        ("run yard.txt --seconds 0", "--seconds"),
        ("run yard.txt --seconds 80000 --out run.mp4", ".gif or .png"),
        ("run yard.txt --seconds 80000 --out nowhere/run.gif", "does not exist"),
        ("path yard.txt 1,1 2", "X,Y"),
        ("path yard.txt 1,1 -5,3 --json", "on the level"),
        ("path yard.txt 1,1 2,2 --radius -1", "radius"),
        ("path yard.txt 1,1 2,2 --colour", "--colour"),
        ("sight yard.txt 1,1 --fov 400", "fov"),
        ("sight yard.txt nan,1", "finite"),
        ("demo chess", "arrive"),
        ("demo --out demo.txt", ".gif"),
    ],
)
def test_a_fault_is_one_line(waymind, line, cause):
    code, out, err = waymind(*line.split())
    assert code != 0
    assert out == ""
    assert len(err.splitlines()) == 1
    assert cause in err


def test_a_picture_never_replaces_its_level(waymind):
    Image.new("1", (4, 4), 1).save("plain.png")
    assert "the level itself" in waymind("inspect", "plain.png", "--out", "./plain.png").err
    assert Image.open("plain.png").size == (4, 4)


def test_the_module_runs_as_a_program():
    result = subprocess.run(
        [sys.executable, "-m", "waymind", "run", "none.map"], capture_output=True, text=True
    )
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
