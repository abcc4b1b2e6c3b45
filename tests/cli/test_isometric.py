"""The pictures that commands make of an isometric map."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import waymind as wm
from waymind.draw import palette
from waymind.draw.legend import TITLE_HEIGHT

MAP = """<map orientation="isometric" width="{columns}" height="{rows}" tilewidth="32" tileheight="16">
 <objectgroup name="things">
  <object id="1" name="rock" x="128" y="16" width="32" height="32"/>
  <object id="2" name="start" x="8" y="8"><point/></object>
  <object id="3" name="exit" x="8" y="72"><point/></object>
 </objectgroup>
</map>"""
COMMANDS = {
    "inspect": ["inspect", "--out", "shown.png"],
    "path": ["path", "8,8", "8,72", "--out", "shown.png"],
    "sight": ["sight", "8,8", "--radius", 40, "--out", "shown.png"],
    "run": ["run", "--agents", 0, "--seconds", 0.1, "--out", "shown.png"],
    "film": ["run", "--agents", 0, "--seconds", 0.1, "--out", "shown.gif"],
    "trial": ["run", "--from", "start", "--to", "exit", "--agents", 1, "--heatmap", "shown.png"],
}


def picture_of(waymind, name, *options):
    """The pixels under the title."""
    assert waymind(name, "court.tmx", *options).code == 0
    return np.asarray(Image.open(options[-1]).convert("RGB")).astype(int)[TITLE_HEIGHT:]


@pytest.mark.parametrize("y_up", [[], ["--y-up"]], ids=["y_down", "y_up"])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_picture_shows_the_map_as_the_editor_does(waymind, command, y_up):
    Path("court.tmx").write_text(MAP.format(columns=12, rows=6))
    name, *options = COMMANDS[command]
    pixels = picture_of(waymind, name, "--solid", "rock", *y_up, *options)
    zoom = pixels.shape[1] / (18 * 16)

    def is_floor(column, row):
        x, y = zoom * 16 * (6 + column - row), zoom * 8 * (column + row)
        return pixels[int(y), int(x), 2] > (palette.FLOOR[2] + palette.NIGHT[2]) / 2

    assert all(is_floor(*cell) for cell in [(11.5, 0.5), (11.5, 5.5), (7.5, 1.5), (9.5, 3.5)])
    assert not any(is_floor(*cell) for cell in [(8.5, 1.5), (9.5, 2.5), (6, -0.5), (6, 6.5), (12.5, 3)])


def test_a_picture_of_a_large_map_closes_in_on_the_answer(waymind):
    Path("court.tmx").write_text(MAP.format(columns=600, rows=400))
    pixels = picture_of(waymind, "path", "8000,2000", "8640,2000", "--solid", "rock", "--out", "shown.png")
    y, x = np.nonzero(np.abs(pixels[: pixels.shape[1] // 2] - palette.SKY[:3]).max(axis=2) < 30)
    assert wm.Vec2(x.mean(), y.mean()) == pytest.approx((pixels.shape[1] / 2, pixels.shape[1] / 4), abs=10)
    assert np.ptp(x) > 150
    assert np.polyfit(x, y, 1)[0] == pytest.approx(0.5, abs=0.02)
