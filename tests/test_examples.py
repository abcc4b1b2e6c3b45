"""Each example runs, and does what it says."""

import io
import runpy
from pathlib import Path

import numpy as np
import pygame
import pytest

import waymind as wm

EXAMPLES = Path(__file__).parents[1] / "examples"


def load(name, run_name=None):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name=run_name)


def key(code):
    return pygame.event.Event(pygame.KEYDOWN, key=code)


def click(point):
    return pygame.event.Event(pygame.MOUSEBUTTONDOWN, pos=point, button=pygame.BUTTON_LEFT)


@pytest.fixture
def courtyard():
    return load("pygame_tiled")["Game"]()


@pytest.mark.parametrize(("keys", "jumps"), [([], True), ([pygame.K_d], False)])
def test_the_thief_jumps_the_fence_unless_the_door_is_open(courtyard, keys, jumps):
    for event in [*map(key, keys), click((260, 144))]:
        courtyard.handle(event)
    events = courtyard.world.step(8)
    assert wm.events.Arrived(courtyard.player) in events
    assert any(isinstance(event, wm.events.PhaseChanged) for event in events) == jumps


def test_the_guard_chases_a_thief_who_steps_into_its_round(courtyard):
    courtyard.handle(click((560, 300)))
    while courtyard.guard.brain.state != "chase":
        assert courtyard.world.time < 30
        courtyard.world.step(1 / 30)
    assert courtyard.guard.brain.target is courtyard.player


def test_tab_turns_the_overlay_on_and_off(courtyard):
    screen, frames = pygame.Surface((640, 384)), []
    for _ in range(3):
        courtyard.draw(screen)
        frames.append(pygame.image.tobytes(screen, "RGB"))
        courtyard.handle(key(pygame.K_TAB))
    assert frames[0] == frames[2] != frames[1]


def test_the_pygame_window_shows_the_map_until_it_is_closed(monkeypatch):
    frames = iter([[], [pygame.event.Event(pygame.QUIT)]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(frames))
    example = load("pygame_tiled", "__main__")
    assert pygame.display.get_surface().get_at((5, 5))[:3] == example["WALL"]
    pygame.quit()


@pytest.fixture
def defence():
    return load("tower_defence")["Defence"]()


def defend(game, seconds):
    for _ in range(seconds * 30):
        game.update(1 / 30)


def test_creeps_go_down_the_screen_to_an_undefended_base(defence):
    assert defence.gate.y > defence.base.y
    defend(defence, 15)
    assert defence.leaks >= 5
    assert defence.kills == 0


def test_no_tower_may_seal_the_way_or_stand_in_a_wall(defence):
    assert defence.build((180, 220))
    assert not defence.build((180, 180))  # the other half of the gap
    assert not any(map(defence.build, [(180, 220), (180, 20), (-5, 20), defence.gate, defence.base]))
    assert defence.towers == [(180, 220)]


def test_creeps_go_round_a_tower_that_is_built_in_their_way(defence):
    defend(defence, 1)
    first = defence.world.agents[0]
    assert defence.build((180, 220))
    while first.position.x < 180:
        assert defence.world.time < 5
        defence.update(1 / 30)
    assert 160 < first.position.y < 200  # in the half of the gap that is still open


def test_enough_towers_stop_every_creep(defence):
    assert all(defence.build((x, 140)) for x in (220, 260, 300, 340))
    defend(defence, 20)
    assert defence.kills >= 15
    assert defence.leaks == 0


def test_a_click_in_the_arcade_window_builds_a_tower():
    example = load("tower_defence")
    game = example["Defence"]()
    try:
        import arcade

        arcade.Window(visible=False).close()
    except Exception as error:  # each platform has its own errors for a missing display or OpenGL
        pytest.skip(f"the window needs arcade, a display and OpenGL: {error!r}")
    window = example["open_window"](game)
    window.on_mouse_press(300, 60, arcade.MOUSE_BUTTON_LEFT, 0)
    window.on_update(0.1)
    window.on_draw()
    assert arcade.get_pixel(300, 60) == (86, 180, 233)
    window.close()


def test_digging_opens_the_rock_to_feet_and_eyes():
    dungeon = load("roguelike")["Dungeon"]()
    for move in "ddd":
        dungeon.take_turn(move)
    assert not dungeon.explored[2, 8]
    dungeon.take_turn("d")
    assert dungeon.hero == (6, 2)
    assert dungeon.explored[2, 8]
    dungeon.take_turn("d")
    assert dungeon.hero == (7, 2)


@pytest.mark.parametrize(
    ("moves", "ending"),
    [
        ("sssssssddw", "A goblin got you."),
        ("s" + "d" * 34, "The gold is yours!"),
        ("wwwww?q", "q> "),
    ],
)
def test_the_roguelike_can_be_lost_won_and_left(moves, ending, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO(moves))
    load("roguelike", "__main__")
    assert capsys.readouterr().out.rstrip("\n").endswith(ending)


@pytest.fixture
def skirmish():
    return load("squad_turn")["Skirmish"]()


def test_each_soldier_moves_within_range_to_cover_with_a_shot(skirmish):
    level, before = skirmish.level, list(skirmish.soldiers)
    moves = [skirmish.take_turn(number) for number in range(len(before))]
    assert len(set(skirmish.soldiers)) == len(before)
    for start, end, move in zip(before, skirmish.soldiers, moves, strict=True):
        assert 0 < move.path.cost <= 7
        assert move.path.points[[0, -1]].tolist() == [list(start), list(end)]
        assert not wm.line_of_sight(level, skirmish.aliens, end, target_height=0.8).any()
        assert wm.line_of_sight(level, end, move.target)
        assert not level.is_free(end + wm.Vec2(1, 0))  # right behind a crate


def test_a_soldier_in_a_doorway_bars_the_way(skirmish):
    beyond = (3.5, 8.5)
    assert skirmish.range_of(1).path_to(beyond)
    skirmish.soldiers[0] = wm.Vec2(2.5, 7.5)
    assert not skirmish.range_of(1).path_to(beyond)


def test_a_soldier_with_no_line_of_fire_has_no_target(skirmish):
    skirmish.level.add(wm.Box((12.5, 5), (1, 10)))
    assert skirmish.take_turn(0).target is None


def test_the_squad_turn_prints_a_range_and_an_order_for_each(capsys):
    load("squad_turn", "__main__")
    out = capsys.readouterr().out
    assert out.count("fires on") == 3
    assert out.count("+") > 60


@pytest.fixture
def assault():
    return load("flank")["Assault"]()


def test_the_pinners_are_in_cover_with_a_shot_before_the_flankers_leave(assault):
    level, enemy, starts = assault.level, assault.enemy, assault.flankers.positions
    assault.pin()
    for _ in assault.until_arrived(assault.pinners):
        assert assault.world.time < 10
    assert np.allclose(assault.flankers.positions, starts, atol=0.5)
    for soldier in assault.pinners:
        assert soldier.status is wm.AgentStatus.ARRIVED
        assert assault.has_shot(soldier)
        assert not wm.line_of_sight(level, enemy.position, soldier.position, target_height=0.8)
        assert not level.is_free(soldier.position + wm.Vec2(1, 0))  # right behind a crate


def test_only_the_flankers_have_a_shot_at_the_pinned_enemy_and_from_both_sides(assault):
    for _ in assault.play():
        assert assault.world.time < 30
    assert (assault.flankers.statuses == wm.AgentStatus.ARRIVED).all()
    assert all(map(assault.has_shot, assault.flankers))
    assert not any(map(assault.has_shot, assault.pinners))
    offsets = assault.flankers.positions - assault.enemy.position
    assert offsets[0, 1] < -3 < 3 < offsets[1, 1]
    assert np.linalg.norm(offsets, axis=1) == pytest.approx([5, 5], abs=1)


def test_the_flank_prints_its_trail_and_who_has_a_shot(capsys):
    load("flank", "__main__")
    out = capsys.readouterr().out
    assert out.count("has a clear shot") == out.count("keeps the enemy down") == 2
    assert out.partition("The")[0].count("o") > 30


def test_the_enemy_leaps_to_the_player_and_never_through_a_tile():
    example = load("platformer")
    solid, player = example["solid_tiles"](example["STAGE"]), example["place_of"]("@")
    places = np.array(list(example["chase"](solid, example["place_of"]("E"), player)))
    assert np.linalg.norm(places[-1] - player) < 0.1
    assert np.linalg.norm(np.diff(places, axis=0), axis=1).max() < 0.4
    columns, rows = places.astype(int).T
    assert not solid[rows, columns].any()
    assert (~solid[rows + 1, columns]).sum() > 60  # frames in the air


@pytest.mark.parametrize(("rise", "can_go_up"), [(2, True), (5, False)])
def test_a_high_ledge_can_only_be_dropped_from(rise, can_go_up):
    solid = np.zeros((10, 8), bool)
    solid[9], solid[9 - rise :, 4:] = True, True
    finder = wm.Pathfinder(load("platformer")["build_level"](solid))
    low, high = (0.5, 8.5), (7.5, 8.5 - rise)
    assert finder.reachable(high, low)
    assert finder.reachable(low, high) == can_go_up


def test_the_platformer_prints_the_enemys_trail(capsys):
    load("platformer", "__main__")
    out = capsys.readouterr().out
    assert out.count("*") > 30
    assert "Caught" in out


def test_each_crosses_the_river_in_its_own_way():
    log = list(load("custom_traversal")["race"]())
    story = {who: [news for _, name, news in log if name == who] for who in ("otter", "farmer", "hen")}
    assert story == {
        "otter": ["wade", "swim", "shake", "arrived"],
        "farmer": ["fumble", "pass", "arrived"],
        "hen": ["has no way"],
    }
    times = {news: time for time, _, news in log}
    assert times["pass"] - times["fumble"] == pytest.approx(2, abs=0.1)


def test_a_wider_door_empties_the_hall_sooner():
    exit_times = load("numpy_batch")["exit_times"]
    narrow, wide = exit_times(2), exit_times(8)
    assert np.isfinite([narrow, wide]).all()
    assert wide.max() < 0.7 * narrow.max()


def test_seekers_learn_to_do_better_than_at_random(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that the example's setting does not outlast the test
    example = load("learn_to_seek")
    returns = list(example["train"](rounds=5, arenas=16))
    learned, at_random = returns[-1]
    assert learned > at_random + 100
    assert example["plot"](returns).size == (640, 360)
