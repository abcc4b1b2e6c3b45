import json
from pathlib import Path
from typing import NamedTuple

import pytest
import typer

from waymind.cli import main

KEEP = """<map orientation="orthogonal" width="7" height="3" tilewidth="16" tileheight="16">
 <layer name="[bold]Rock :smile:">
  <data encoding="csv">0,0,0,1,0,0,0, 0,0,0,0,0,0,0, 0,0,0,1,0,0,0</data>
 </layer>
 <objectgroup name="[/things]">
  <object id="1" name="[red]spawn" x="8" y="8"><point/></object>
  <object id="2" name="door" x="48" y="16" width="16" height="16"/>
 </objectgroup>
</map>"""


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture(autouse=True)
def app_folder(tmp_path, monkeypatch):
    """Where the demos save, in place of the user's own folder. It is not there yet."""
    monkeypatch.setattr(typer, "get_app_dir", lambda name: str(tmp_path / "config" / name))
    return tmp_path / "config" / "waymind"


@pytest.fixture
def waymind(tmp_path, monkeypatch, capsys):
    """Runs the command with no display, in a folder that holds two small levels."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    Path("[b]keep.tmx").write_text(KEEP)
    Path("yard.txt").write_text(
        "\n".join(
            ["............", "....#.......", "....#.......", "....#...###.", "........#.#.", "........###."]
        )
    )

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run
