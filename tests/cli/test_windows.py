"""The windows, off screen, driven through pygame's own event queue."""

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.cli.player import Player
from waymind.cli import display
from waymind.cli.demos import DEMOS
from waymind.cli.demos.stealth.heist import TILE
from waymind.cli.playground import Playground
from waymind.core.affine import Affine
from waymind.draw import palette
from waymind.level.level import set_projection


@pytest.fixture(autouse=True)
def _closed_afterward():
    yield
    pygame.display.quit()


@pytest.fixture
def thief():
    return Player(DEMOS["stealth"]())


@pytest.fixture(params=["y_down", "y_up", "isometric y_down", "isometric y_up"])
def visitor(request):
    level = wm.Level(24, 14, 10, (-40, 0))
    level.set_cells(wm.Box((20, 70), (10, 60)), blocks_movement=True, blocks_sight=True)
    if "isometric" in request.param:
        set_projection(level, Affine(wm.Vec2(1, 0.5), wm.Vec2(-1, 0.5), wm.Vec2(140, 0)))
    return Player(Playground(level, 3, 1, "yard", y_up="y_up" in request.param))


def test_the_thief_waits_for_keys_then_runs_and_creeps(thief):
    agent = thief.scene.heist.thief
    start = agent.position
    thief.wait(0.5)
    assert agent.position == start
    thief.hold(pygame.K_d, seconds=0.5)
    running = agent.velocity
    thief.hold(pygame.K_UP, pygame.K_LSHIFT, seconds=0.5)
    assert agent.crouching
    assert running.x > -1.5 * agent.velocity.y > 0
    thief.wait(0.3)
    assert not agent.crouching
    assert agent.velocity.length == 0


def test_crouching_behind_crates_hides_and_standing_gets_the_thief_caught(thief):
    heist = thief.scene.heist
    sentry = next(iter(heist.guards))
    heist.thief.teleport((4.4 * TILE, 12.5 * TILE))
    thief.hold(pygame.K_LSHIFT, seconds=2)
    assert sentry.awareness_of(heist.thief) == 0
    thief.wait(8)
    assert heist.outcome == "caught"
    thief.hold(pygame.K_r)
    assert thief.scene.heist.outcome is None


def test_space_jumps_the_fence(thief):
    agent = thief.scene.heist.thief
    agent.teleport((2 * TILE, 8 * TILE))
    thief.hold(pygame.K_w, seconds=1)
    assert agent.position.y > 6.5 * TILE
    thief.hold(pygame.K_SPACE)
    thief.wait(1.5)
    assert agent.position.y < 6 * TILE


@pytest.mark.parametrize(
    ("button", "state"), [(pygame.BUTTON_LEFT, "investigate"), (pygame.BUTTON_RIGHT, "cover")]
)
def test_a_click_throws_a_noise(thief, button, state):
    thief.click((7 * TILE, 9 * TILE), button)
    thief.wait(0.7)
    assert next(iter(thief.scene.heist.guards.values())).state == state


def test_e_puts_out_the_lamp_in_reach_and_the_next_night_lights_it(thief):
    heist = thief.scene.heist
    lamp, place = next(iter(heist.lamps.items()))
    thief.hold(pygame.K_e)
    assert all(each.enabled for each in heist.lamps)
    heist.thief.teleport(place + wm.Vec2(0, TILE))
    floor = thief.pixel(place - (2 * TILE, 0))
    lit = thief.screen()[floor].sum()
    thief.hold(pygame.K_e)
    assert [each for each in heist.lamps if not each.enabled] == [lamp]
    assert thief.screen()[floor].sum() < lit - 100
    thief.hold(pygame.K_r)
    assert thief.screen()[floor].sum() == lit


def test_the_best_escape_outlasts_a_restart(thief):
    heist = thief.scene.heist
    for place in heist.gem, heist.exit:
        heist.thief.teleport(place)
        thief.wait(0.05)
    thief.hold(pygame.K_r, seconds=0.1)
    assert thief.scene.heist.outcome is None
    assert thief.scene.scores.best == (2, heist.seconds)


def test_a_throw_stops_at_a_wall(thief):
    thief.click((-10, 15.5 * TILE))
    (noise,) = thief.scene.heist.noises
    assert thief.scene.level.is_free(noise.point)


def test_the_exit_opens_only_to_the_gem(thief):
    heist = thief.scene.heist
    for place, outcome in (heist.exit, None), (heist.gem, None), (heist.exit, "escaped"):
        heist.thief.teleport(place)
        thief.wait(0.05)
        assert heist.outcome == outcome


def test_an_agent_is_selected_sent_and_released(visitor):
    scene = visitor.scene
    visitor.click(scene.group[0].position)
    visitor.click(scene.group[1].position)
    assert scene.selected.tolist() == [False, True, False]
    visitor.click((190, 130))
    visitor.wait(14)
    assert scene.group[1].position.distance_to((190, 130)) < 10
    visitor.hold(pygame.K_r)
    assert not scene.selected.any()
    assert scene.group[1].goal.distance_to((190, 130)) > 10


def test_several_are_selected(visitor):
    scene = visitor.scene
    visitor.post(pygame.KEYDOWN, key=pygame.K_LSHIFT)
    for agent in scene.group[:2]:
        visitor.click(agent.position)
    assert scene.selected.tolist() == [True, True, False]
    visitor.hold(pygame.K_a)
    visitor.click((100, 70), pygame.BUTTON_RIGHT)
    assert all(agent.goal.distance_to((100, 70)) < 1 for agent in scene.group)


def test_an_obstacle_is_dropped_dragged_turned_and_removed(visitor):
    level = visitor.scene.level
    visitor.hold(pygame.K_SPACE)
    visitor.point_at((100, 55))
    visitor.hold(pygame.K_w)
    (wall,) = level.obstacles()
    visitor.drag((110, 55), (145, 100))
    assert wall.shape.center == pytest.approx((135, 100), abs=1)
    visitor.point_at(wall.shape.center)
    visitor.hold(*[pygame.K_e] * 6)
    assert abs(wall.angle) == 90
    assert not level.is_free((135, 115))
    assert visitor.screen()[visitor.pixel((135, 112))][2] < palette.FLOOR[2] - 30
    visitor.hold(pygame.K_DELETE)
    assert level.obstacles() == []


def test_e_turns_an_obstacle_clockwise_on_the_screen(visitor):
    visitor.point_at((100, 55))
    visitor.hold(pygame.K_w)
    (wall,) = visitor.scene.level.obstacles()
    before = np.subtract(visitor.pixel(wall.shape.points[0]), visitor.pixel(wall.shape.center))
    visitor.hold(pygame.K_e)
    after = np.subtract(visitor.pixel(wall.shape.points[0]), visitor.pixel(wall.shape.center))
    assert before[0] * after[1] > before[1] * after[0]


def test_pause_and_single_step(visitor):
    world = visitor.scene.world
    visitor.hold(pygame.K_SPACE, seconds=1)
    assert world.time == 0
    visitor.hold(pygame.K_n, seconds=1)
    assert world.time == pytest.approx(1 / 60)
    assert all(word in visitor.scene.status() for word in ("PAUSED", " ms"))
    visitor.hold(pygame.K_SPACE, seconds=1)
    assert world.time > 1


def test_pan_zoom_and_fit(visitor):
    scene, point = visitor.scene, (150, 30)
    whole, pixel = scene.camera, visitor.pixel(point)
    visitor.point_at(point)
    visitor.post(pygame.MOUSEWHEEL, y=3)
    visitor.wait(0)
    assert scene.camera.zoom > 1.5 * whole.zoom
    assert visitor.pixel(point) == pytest.approx(pixel, abs=1)
    pixel = visitor.pixel((130, 40))
    visitor.drag(point, (130, 40))
    assert visitor.pixel(point) == pytest.approx(pixel, abs=1)
    visitor.hold(pygame.K_LEFT, seconds=0.1)
    assert visitor.pixel(point)[0] > pixel[0] + 30
    visitor.hold(pygame.K_f)
    assert scene.camera == whole


@pytest.mark.parametrize("key", [pygame.K_1, pygame.K_3, pygame.K_4, pygame.K_5, pygame.K_8])
def test_a_number_toggles_an_overlay(visitor, key):
    visitor.wait(0.5)
    before = visitor.screen()
    visitor.hold(key)
    assert (visitor.screen() != before)[:, 32:450].any()
    visitor.hold(key)
    assert (visitor.screen() == before).all()


@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_draws_in_a_window_until_escape(name):
    player = Player(DEMOS[name]())
    player.wait(0.1)
    stage, grounds = player.screen()[:, 32:450], player.scene.colors or [palette.FLOOR]
    assert np.any([(stage == ground[:3]).all(axis=2) for ground in grounds], axis=0).mean() > 0.3
    player.post(pygame.KEYDOWN, key=pygame.K_ESCAPE)
    assert not player.window.frame()


def test_with_a_display_the_commands_open_windows(waymind, monkeypatch, tmp_path):
    titles = []
    monkeypatch.setattr(display, "why_no_window", lambda: None)
    monkeypatch.setattr(pygame.display, "set_caption", titles.append)
    assert "for 0.1 s" in waymind("run", "yard.txt", "--seconds", 0.1).out
    assert waymind("demo", "--seconds", 0.1).code == 0
    assert waymind("run", "yard.txt", "--seconds", 0.1, "--json").json
    assert titles == ["waymind: yard.txt", "waymind: Steal the gem"]
    assert not list(tmp_path.glob("*.gif"))
