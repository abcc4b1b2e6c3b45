"""Names that the output cannot encode."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pygame
import pytest
from PIL import Image

import waymind as wm
from waymind.cli import display, main
from waymind.core.release import VERSION

NAME = "地図\ud800"  # JSON may hold half of a surrogate pair
ESCAPED = r"\ud800"
GATE = {"x": 48, "y": 0, "width": 16, "height": 48}
JUMP = [{"name": "traversal", "value": "jump"}, {"name": "height", "type": "float", "value": 0.5}]
OBJECTS = [
    {"id": 1, "name": NAME, "point": True, "x": 8, "y": 8},
    {"id": 2, "name": "exit", "point": True, "x": 104, "y": 8},
    {"id": 3, "name": f"gate {NAME}", "properties": JUMP, **GATE},
]
MAP = {
    "orientation": "orthogonal",
    "width": 7,
    "height": 3,
    "tilewidth": 16,
    "tileheight": 16,
    "layers": [{"type": "objectgroup", "name": NAME, "objects": OBJECTS}],
}
COMMANDS = [
    ["inspect"],
    ["path", "8,8", "100,8"],
    ["sight", "8,8"],
    ["run", "--seconds", "0.1"],
    ["run", "--from", NAME, "--to", "exit", "--agents", "1"],
]


@pytest.fixture(params=["ascii", "cp1252", "utf-8"])
def strictly(request, tmp_path, monkeypatch):
    """Runs the command with streams that refuse what they cannot encode."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        out, err = (io.TextIOWrapper(io.BytesIO(), request.param, write_through=True) for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err):
            code = main(arguments)
        return code, *(stream.buffer.getvalue().decode(request.param) for stream in (out, err))

    return run


@pytest.fixture
def undecodable(tmp_path):
    if sys.platform != "linux":
        pytest.skip("other systems have no such file names")
    path = tmp_path / os.fsdecode(b"\xff.tmj")
    path.write_text(json.dumps(MAP))
    return path


@pytest.mark.parametrize("command", COMMANDS, ids=["inspect", "path", "sight", "run", "trial"])
def test_a_command_reports_and_draws_whatever_the_names(strictly, undecodable, command):
    name, *rest = command
    picture = undecodable.with_suffix(".png")
    saving = "--heatmap" if "--from" in rest else "--out"
    code, out, _ = strictly(name, str(undecodable), *rest, "--solid", "gate*", saving, str(picture))
    assert code == 0
    assert r"\udcff.png" in out
    assert Image.open(picture).width >= 420


def test_names_from_a_file_are_escaped_in_a_report_and_whole_in_json(strictly):
    Path("map.tmj").write_text(json.dumps(MAP))
    assert ESCAPED in strictly("inspect", "map.tmj")[1]
    assert json.loads(strictly("inspect", "map.tmj", "--json")[1])["layers"][0]["name"] == NAME


def test_an_error_that_holds_such_a_name_is_one_line(strictly):
    Path("map.tmj").write_text(json.dumps(MAP))
    for arguments in ("inspect", "地図\udcff.txt"), ("sight", "map.tmj", "8,8", "--out", "地図\udcff.bmp"):
        code, _, err = strictly(*arguments)
        assert code > 0
        assert r"\udcff" in err
        assert len(err.splitlines()) == 1


def test_a_save_with_such_names_is_reported(strictly):
    world = wm.World(wm.Level(4, 4))
    world.spawn((2, 2), team="地図")
    world.save("地図.save")
    code, out, _ = strictly("inspect", "地図.save")
    assert code == 0
    assert "地図" in out or r"\u5730\u56f3" in out


@pytest.mark.parametrize("command", [[], ["run"], ["inspect"]])
def test_help_fits_a_narrow_terminal(strictly, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "30")  # where words are cut short with an ellipsis
    code, out, _ = strictly(*command, "--help")
    assert code == 0
    assert "Usage" in out


def test_a_window_takes_such_a_title(waymind, undecodable, monkeypatch):
    titles = []
    monkeypatch.setattr(display, "why_no_window", lambda: None)
    monkeypatch.setattr(pygame.display, "flip", lambda: titles.append(pygame.display.get_caption()[0]))
    assert waymind("run", undecodable, "--solid", "", "--seconds", 0.1).code == 0
    assert titles[0] == r"waymind: \udcff.tmj"


def test_the_version_may_be_printed_into_a_string():
    with redirect_stdout(io.StringIO()) as out:
        assert main(["--version"]) == 0
    assert out.getvalue() == f"waymind {VERSION}\n"
