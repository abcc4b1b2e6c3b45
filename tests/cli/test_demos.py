import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import waymind as wm
from waymind.cli.demos import DEMOS
from waymind.cli.scene import STEP


def playing(scene):
    for _ in range(round(scene.seconds / STEP)):
        scene.step()
        yield


def test_the_list_names_every_demo(waymind):
    names = [line.split()[0] for line in waymind("demo", "--list").out.splitlines()]
    assert names == ["stealth", "arrive", "obstacles", "steering", "flock", "crowd", "army", "town"]


@pytest.mark.parametrize("name", DEMOS)
def test_with_no_display_a_demo_writes_a_gif_and_says_where(waymind, name):
    result, path = waymind("demo", name, "--seconds", 0.2), Path(f"waymind-{name}.gif")
    assert str(path.resolve()) in result.out
    assert Image.open(path).n_frames > 2


def test_with_no_pygame_it_says_how_to_get_a_window(waymind, monkeypatch):
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setitem(sys.modules, "pygame", None)
    assert "pip install pygame-ce" in waymind("demo", "--seconds", 0.1).out
    assert Path("waymind-stealth.gif").exists()


def test_the_scripted_thief_wins_and_shows_all_that_guards_do():
    game, states, traversals = DEMOS["stealth"](), set(), set()
    for _ in playing(game):
        states |= {brain.state for brain in game.heist.guards.values()}
        traversals |= {guard.crossing.traversal for guard in game.heist.guards if guard.crossing}
    assert game.heist.outcome == "escaped"
    assert states >= {"patrol", "suspicious", "investigate", "chase", "search", "cover"}
    assert traversals == {"jump", "climb", "crouch"}


def test_the_first_two_seconds_show_a_glimpse_and_a_lamp_put_out():
    game, states = DEMOS["stealth"](), set()
    for _ in range(round(2 / STEP)):
        game.step()
        states |= {brain.state for brain in game.heist.guards.values()}
    assert "suspicious" in states
    assert sum(not lamp.enabled for lamp in game.heist.lamps) == 1


def test_the_seeker_overshoots_and_the_other_gets_there():
    demo, overshoot = DEMOS["arrive"](), 0
    start, target = demo.seeking.vehicle.position, demo.seeking.target
    for _ in playing(demo):
        if not demo.seeking.reached:
            overshoot = max(
                overshoot, (demo.seeking.vehicle.position - target).dot((target - start).normalized())
            )
    assert overshoot > 15
    assert demo.arriving.reached >= 5


def test_each_body_takes_its_own_way_through_the_course():
    course, ways, arrived = DEMOS["obstacles"](), set(), set()
    for _ in playing(course):
        for name, runner in course.runners.items():
            ways |= {(name, runner.crossing.traversal)} if runner.crossing else set()
            arrived |= {name} if runner.status is wm.AgentStatus.ARRIVED else set()
    assert ways == {("athlete", "jump"), ("athlete", "climb"), ("crawler", "crouch")}
    assert arrived == {"athlete", "crawler", "heavy"}


def test_the_birds_line_up_with_their_neighbours():
    flock = DEMOS["flock"]()
    list(playing(flock))
    positions, headings = flock.birds.positions, np.exp(1j * np.radians(flock.birds.facings))
    nearest = np.linalg.norm(positions[:, None] - positions, axis=2).argsort(axis=1)[:, 1]
    assert (headings / headings[nearest]).real.mean() > 0.8


def test_the_crowds_change_rooms():
    crowd = DEMOS["crowd"]()
    assert max(crowd.arrived for _ in playing(crowd)) >= 110
