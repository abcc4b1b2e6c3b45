"""F5 and F9, in the two demos that have them."""

import pygame
import pytest

import waymind as wm
from tests.cli.player import Player
from tests.saves.tools import members_of, no_warnings_logged, observed, packed, saved
from waymind.cli.demos import DEMOS
from waymind.cli.demos.stealth.heist import TILE
from waymind.cli.scene import STEP


@pytest.fixture(autouse=True)
def _exact_and_closed_afterward():
    with no_warnings_logged():
        yield
    pygame.display.quit()


@pytest.fixture(params=["stealth", "town"])
def name(request):
    return request.param


def start(name):
    return Player(DEMOS[name]())


def game_of(scene):
    return getattr(scene, "heist", None) or scene.town


def press(player, key):
    """Returns the notice."""
    player.hold(key)
    return player.scene.quick_save.notice


def facts_of(player):
    """The game's own attributes are among them."""
    game = game_of(player.scene)
    own = {key: value for key, value in vars(game).items() if key not in ("world", "level")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(game.world, "data", own)
        return observed(game.world)


def get_busy(player):
    """The thief has a stone in the air, and the town is on its way to work."""
    player.wait(1.5)
    player.click((7 * TILE, 9 * TILE))
    player.hold(pygame.K_w, seconds=0.2)


def go_on(player):
    """Longer than a notice lasts."""
    player.point_at((7 * TILE, 9 * TILE))
    player.hold(pygame.K_d, seconds=0.3)
    player.wait(3)
    return facts_of(player), player.screen().tobytes()


@pytest.mark.parametrize("meanwhile", ["play", "restart", "quit"])
def test_after_f9_it_goes_on_as_it_did_after_f5(name, meanwhile, app_folder):
    player = start(name)
    get_busy(player)
    assert press(player, pygame.K_F5) == "Saved"
    assert [path.name for path in app_folder.iterdir()] == [f"{name}.save"]
    then, later = facts_of(player), go_on(player)
    if meanwhile == "restart":
        player.hold(pygame.K_r, seconds=0.2)
    elif meanwhile == "quit":
        player = start(name)
    assert press(player, pygame.K_F9) == "Loaded"
    assert facts_of(player) == then
    assert go_on(player) == later


def test_saving_changes_nothing(name):
    def played(*keys):
        player = start(name)
        get_busy(player)
        player.hold(*keys)
        return go_on(player)

    assert played(pygame.K_F5) == played()


def test_nobody_in_town_is_sent_on_the_same_errand_again(monkeypatch):
    player = start("town")
    player.wait(4)
    player.hold(pygame.K_F5, pygame.K_F9)
    monkeypatch.setattr(wm.Agent, "go_to", lambda *_: pytest.fail("no errand is due"))
    player.wait(0.1)


def test_a_paused_town_is_drawn_at_the_hour_that_was_loaded():
    player = start("town")
    player.hold(pygame.K_SPACE, pygame.K_F5, seconds=2)
    dawn = player.screen()
    player.scene.town.hour = 12
    player.wait(STEP)
    player.hold(pygame.K_F9, seconds=2)
    assert (player.screen() == dawn).all()


def test_a_thief_who_is_caught_cannot_save_but_can_load():
    player = start("stealth")
    player.hold(pygame.K_F5)
    player.scene.heist.thief.teleport((5.2 * TILE, 14.9 * TILE))
    player.wait(8)
    assert player.scene.heist.outcome == "caught"
    assert press(player, pygame.K_F5) == "Not saved: the game is over"
    assert press(player, pygame.K_F9) == "Loaded"
    heist = player.scene.heist
    for place in heist.gem, heist.exit:
        heist.thief.teleport(place)
        player.wait(0.05)
    assert heist.outcome == "escaped"
    assert player.scene.scores.best == (2, heist.seconds)


def test_the_next_night_follows_the_one_that_was_loaded():
    player = start("stealth")
    player.hold(pygame.K_r, pygame.K_r, pygame.K_F5)
    player = start("stealth")
    player.hold(pygame.K_F9, pygame.K_r)
    assert player.scene.heist.night == 3


def test_a_loaded_level_of_the_same_version_is_drawn_afresh():
    def edited(index):
        player = start("stealth")
        level, lamps = player.scene.level, list(player.scene.heist.lamps)
        level.remove([each for each in level.obstacles() if isinstance(each.shape, wm.Box)][index])
        level.set_enabled(lamps[index], False)
        player.wait(0)
        return player

    first = edited(0)
    first.hold(pygame.K_F5, pygame.K_F9)
    expected, second = first.screen(), edited(1)
    assert second.scene.level.version == first.scene.level.version
    second.hold(pygame.K_F9)
    assert (second.screen() == expected).all()


def of_the_other_demo(player):
    other = DEMOS["town" if hasattr(player.scene, "heist") else "stealth"]()
    other.handle(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_F5))
    return other.quick_save.path.read_bytes()


def of_another_version(player):
    members = members_of(player.scene.quick_save.path.read_bytes())
    index = members["world/index.json"].replace(b'"has_gem"', b'"gems"').replace(b'"day"', b'"date"')
    return packed(members | {"world/index.json": index})


def from_the_future(player):
    return packed({"save.json": rb'{"kind": "waymind save", "format": 99, "release": "\u0000\ud800\n"}'})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda player: b"", "empty"),
        (lambda player: player.scene.quick_save.path.read_bytes()[:-99], "cut off"),
        (lambda player: saved(wm.World(wm.Level(3, 3))), "another game"),
        (of_the_other_demo, "`types`"),
        (of_another_version, "another version"),
        (from_the_future, "newer"),
    ],
)
def test_a_bad_file_is_named_and_the_game_goes_on(name, content, cause):
    player = start(name)
    player.hold(pygame.K_F5, seconds=0.1)
    player.scene.quick_save.path.write_bytes(content(player))
    game, before = game_of(player.scene), facts_of(player)
    notice = press(player, pygame.K_F9)
    assert notice.startswith("Not loaded: it")
    assert cause in notice
    assert game_of(player.scene) is game
    assert facts_of(player) == before
    player.wait(0.1)


def test_with_no_save_f9_says_so_for_a_while(name, app_folder):
    player = start(name)
    player.wait(0)
    plain = player.screen()
    assert press(player, pygame.K_F9).startswith("No save yet")
    assert (player.screen() != plain).any()
    player.wait(6)
    assert player.scene.quick_save.notice == ""
    assert not app_folder.exists()


@pytest.mark.parametrize("in_the_way", ["a file for the folder", "a folder for the file"])
def test_a_save_that_cannot_be_written_is_no_harm(name, in_the_way, app_folder):
    player = start(name)
    if in_the_way == "a file for the folder":
        app_folder.parent.touch()
    else:
        player.scene.quick_save.path.mkdir(parents=True)
    assert press(player, pygame.K_F5).startswith("Not saved: ")
    assert press(player, pygame.K_F9).startswith(("No save yet", "Not loaded: "))
    player.wait(0.1)


def test_both_keys_are_in_the_controls_bar(name):
    assert {("F5", "save"), ("F9", "load")} <= set(DEMOS[name].controls)
