"""The rules of the stealth game, with no window."""

import numpy as np
import pytest

import waymind as wm
from waymind.cli.demos.stealth.game import StealthGame
from waymind.cli.demos.stealth.heist import TILE, Heist
from waymind.cli.demos.stealth.night import watched
from waymind.cli.demos.stealth.scoring import PAR_SECONDS, Scores, feats_of
from waymind.cli.recording import Studio
from waymind.cli.scene import STEP

BY_THE_LAMP = wm.Vec2(5.2, 14.9) * TILE  # and in the sentry's cone


@pytest.fixture
def heist():
    return Heist()


def play(heist, seconds, until=lambda: False):
    events = []
    for _ in range(round(seconds / STEP)):
        events += heist.step(STEP)
        if until():
            break
    return events


def visit(heist, *places):
    for place in places:
        heist.thief.teleport(place)
        heist.step(STEP)


def states(heist):
    return [brain.state for brain in heist.guards.values()]


@pytest.mark.parametrize("night", range(4))
def test_the_thief_is_safe_at_the_start_and_the_clock_waits(night):
    heist = Heist(night)
    assert not [event for event in play(heist, 25) if isinstance(event, wm.events.Suspicious)]
    assert heist.seconds == 0
    heist.thief.drive((0, -TILE))
    play(heist, 1)
    assert heist.seconds == pytest.approx(1, abs=0.05)


def test_guards_begin_elsewhere_on_the_next_night():
    first, second = (np.array([guard.position for guard in Heist(night).guards]) for night in (0, 1))
    assert (first != second).any(axis=1).tolist() == [False, True, True, True]


def test_a_thief_who_stays_in_the_light_is_glimpsed_then_spotted_then_caught(heist):
    heist.thief.teleport(BY_THE_LAMP)
    for state in "suspicious", "chase":
        play(heist, 3, lambda state=state: states(heist)[0] == state)
        assert states(heist)[0] == state
        assert heist.was_spotted == (state == "chase")
    play(heist, 5)
    assert heist.outcome == "caught"


def test_a_lamp_put_out_hides_the_thief(heist):
    heist.thief.teleport(BY_THE_LAMP)
    assert heist.light == 1
    heist.put_out_lamp()
    play(heist, 5)
    assert heist.light == heist.level.ambient_light
    assert all(guard.awareness_of(heist.thief) == 0 for guard in heist.guards)


def test_a_glimpse_brings_a_guard_to_look_and_no_more(heist):
    sentry = next(iter(heist.guards))
    start = heist.thief.position
    heist.thief.teleport(BY_THE_LAMP)
    play(heist, 3, lambda: states(heist)[0] == "suspicious")
    heist.put_out_lamp()
    heist.thief.teleport(start - (0, 7 * TILE))
    play(heist, 5)
    assert sentry.position.distance_to(BY_THE_LAMP) < 1.5 * TILE
    play(heist, 15)
    assert set(states(heist)) == {"patrol"}
    assert not heist.was_spotted


def test_a_stone_breaks_the_lamp_that_it_hits(heist):
    lamp, place = next(iter(heist.lamps.items()))
    heist.throw(place + wm.Vec2(0, 1.5 * TILE))
    play(heist, 0.6)
    assert lamp.enabled
    heist.throw(place)
    play(heist, 0.6)
    assert not lamp.enabled


def test_the_torch_goes_with_its_guard_and_shows_a_thief_in_the_dark(heist):
    ((guard, torch),) = heist.torches.items()
    play(heist, 1)
    heist.thief.teleport(guard.position + wm.Vec2.from_angle(guard.facing, 4.5 * TILE))
    heist.level.set_enabled(torch, False)
    play(heist, 0.3)
    assert guard.awareness_of(heist.thief) == 0
    heist.level.set_enabled(torch, True)
    play(heist, 1.2)
    assert guard.sees(heist.thief)


def test_guards_who_lose_the_thief_search_together_and_give_up(heist):
    start = heist.thief.position
    heist.thief.teleport((20.5 * TILE, 10 * TILE))
    play(heist, 15, lambda: heist.was_spotted)
    heist.thief.teleport(start)
    play(heist, 1)
    (search,) = heist.world.agents.searches
    assert len(search.ids) >= 3
    play(heist, 40, lambda: set(states(heist)) == {"patrol"})
    assert search.ended
    assert set(states(heist)) == {"patrol"}
    assert heist.outcome is None


@pytest.mark.parametrize("crouching", [False, True])
def test_the_cones_that_are_drawn_are_what_guards_see(crouching):
    heist, random = Heist(), np.random.default_rng(1)
    for guard in heist.guards:
        guard.brain = None
    cells = watched(heist)[crouching].any(axis=0)
    seen = []
    for row, column in random.integers(cells.shape, size=(400, 2)).tolist():
        point = wm.Vec2(column + 0.5, row + 0.5) * heist.level.cell_size
        is_clear = all(guard.position.distance_to(point) > 1.5 * TILE for guard in heist.guards)
        if is_clear and heist.level.nearest_free(point) == point:
            thief = heist.world.spawn(point, wm.Body(radius=1), team="thief")
            thief.crouching = crouching
            heist.world.step(STEP)
            seen.append(any(guard.awareness_of(thief) > 0 for guard in heist.guards))
            assert seen[-1] == cells[row, column], (row, column)
            heist.world.remove(thief)
    assert 10 < sum(seen) < len(seen) / 2


def test_the_manor_is_drawn_with_every_lamp_out_and_every_purse_taken():
    game = StealthGame()
    bright = np.asarray(Studio(game, 1).picture()).mean()
    for lamp in game.heist.lamps:
        game.level.set_enabled(lamp, False)
    visit(game.heist, *game.heist.purses)
    assert np.asarray(Studio(game, 1).picture()).mean() < 0.8 * bright


def test_stars_are_earned_and_the_best_escape_is_kept():
    scores, slow, greedy, caught = Scores(), Heist(), Heist(), Heist()
    caught.thief.teleport(BY_THE_LAMP)
    play(caught, 8)
    scores.add(caught)
    assert scores.best is None

    slow.seconds = PAR_SECONDS
    visit(slow, slow.gem, slow.exit)
    visit(greedy, *greedy.purses, greedy.gem, greedy.exit)
    assert list(feats_of(slow).values()) == [True, False, False]
    scores.add(greedy)
    scores.add(slow)
    assert scores.best == (3, greedy.seconds)
