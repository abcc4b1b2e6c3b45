"""The commands and the playground, on a level with areas and doors."""

from pathlib import Path

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.cli.player import Player
from waymind.cli.options import LevelFile
from waymind.cli.playground import Playground
from waymind.cli.recording import Studio
from waymind.cli.strollers import Strollers
from waymind.draw import palette

HALL = """
    ....#....#..
    ....D....L..
    ....#....#..
"""


def inn():
    legend = {"D": {"traversal": wm.Door(close_after=0.2)}, "L": {"traversal": wm.Door("[b]brass")}}
    level = wm.Level.join({"hall": wm.Level.from_text(HALL, legend=legend), "attic": wm.Level(4, 3)})
    hall, attic = level.areas.values()
    level.add(
        wm.Link(hall.to_level((7.5, 0.5)), attic.to_level((0.5, 0.5)), instant=True, traversal=wm.Door())
    )
    return level


@pytest.fixture
def on_the_inn(waymind, monkeypatch):
    """Runs a command on a file that loads as the inn."""
    inspect = LevelFile.inspect
    monkeypatch.setattr(LevelFile, "load", lambda _: inn())
    monkeypatch.setattr(LevelFile, "inspect", lambda file: (inn(), inspect(file)[1]))
    return lambda command, *options: waymind(command, "yard.txt", *options, "--json", "--out", "a.png").json


def test_inspect_counts_what_lies_behind_a_lock_as_another_region(on_the_inn):
    report = on_the_inn("inspect")
    assert [region["cells"] for region in report["regions"]] == [12 + 1 + 12 + 12, 6]
    assert Path("a.png").exists()


def test_a_path_lists_its_doors(on_the_inn):
    x, y = inn().areas["attic"].to_level((3.5, 2.5))
    crossings = on_the_inn("path", "0.5,1.5", f"{x},{y}")["crossings"]
    assert (crossings[0]["traversal"], crossings[0]["obstacle"]) == ("door", "D")
    assert len(crossings) == 2


def test_a_shut_door_stops_sight(on_the_inn):
    assert on_the_inn("sight", "0.5,1.5")["visible"] == 12


def test_strollers_get_about(on_the_inn):
    report = on_the_inn("run", "--agents", 3, "--seconds", 20)
    assert report["arrivals"] >= 6
    assert report["stuck"] == 0


def test_a_recording_shows_a_door_as_it_is_now():
    scene = Strollers(inn(), 0, 1, "inn", y_up=False)
    studio = Studio(scene)
    pixel = tuple(scene.camera.to_screen((4.5, 1.5)).astype(int).tolist())
    assert studio.picture().getpixel(pixel) == palette.SAND[:3]
    scene.level.set_enabled(scene.level.obstacles("D")[0], False)
    assert studio.picture().getpixel(pixel) == palette.FLOOR[:3]


def test_the_playground_sends_through_doors_and_moves_and_removes_them():
    level = inn()
    player = Player(Playground(level, 1, 1, "inn", y_up=False))
    (agent,), (door,) = player.scene.group, level.obstacles("D")
    agent.teleport((0.5, 1.5))
    player.hold(pygame.K_a, pygame.K_4)
    player.click(level.areas["attic"].to_level((2.5, 1.5)), pygame.BUTTON_RIGHT)
    for _ in range(12):
        player.wait(0.5)
    assert agent.area.name == "attic"
    player.drag((4.5, 1.5), (2.5, 1.5))
    assert np.allclose(door.shape.center, (2.5, 1.5), atol=0.05)
    player.hold(pygame.K_e, pygame.K_DELETE)
    assert level.obstacles("D") == []
    pygame.display.quit()
