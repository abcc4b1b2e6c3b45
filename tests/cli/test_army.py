"""The army demo: its script, and its window. They wait for outcomes, and not for set times."""

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.cli.player import Player
from waymind.cli.demos import DEMOS
from waymind.cli.demos.army.battle import ARCHER, FULL_HEALTH, INFANTRY, TANK
from waymind.cli.scene import STEP
from waymind.draw import palette


class General(Player):
    @property
    def battle(self):
        return self.scene.battle

    def select(self, kind):
        troop = self.battle.troops[kind]
        self.drag(troop.positions.max(axis=0) + 0.8, troop.positions.min(axis=0) - 0.8)
        return troop

    def order(self, point):
        self.click(point, pygame.BUTTON_RIGHT)

    def shift(self):
        self.post(pygame.KEYDOWN, key=pygame.K_LSHIFT)

    def wait_for(self, condition):
        deadline = self.battle.world.time + 90
        while not condition():
            assert self.battle.world.time < deadline
            self.wait(0.25)

    def wait_for_arrival(self):
        self.wait_for(lambda: (self.battle.selected.statuses == wm.AgentStatus.ARRIVED).all())


@pytest.fixture
def general():
    yield General(DEMOS["army"]())
    pygame.display.quit()


def test_the_script_wins_and_shows_every_kind_of_order():
    game, formations, strikers, longest_queue, held = DEMOS["army"](), set(), set(), 0, set()
    battle = game.battle
    for _ in range(round(game.seconds / STEP)):
        game.step()
        formations.add(battle.formation)
        strikers |= {blow.kind for blow in battle.blows}
        longest_queue = max(longest_queue, len(battle.troops[TANK][0].goals))
        held |= battle.holding
        if game.is_over:
            break
    assert game.is_over
    assert not len(battle.enemies)
    assert formations == {"line", "wedge", "column", "box"}
    assert strikers == {INFANTRY, ARCHER, TANK}
    assert longest_queue > 1
    assert held == set(battle.troops[TANK])


def test_in_a_window_the_army_waits_for_orders(general):
    before = general.battle.army.positions
    general.order((12, 12))
    general.hold(pygame.K_h, seconds=2)
    assert (general.battle.army.positions == before).all()
    assert not general.battle.holding


def test_a_box_selects_several_a_click_one_and_shift_adds(general):
    battle = general.battle
    archers, tank = general.select(ARCHER), battle.troops[TANK][0]
    assert list(battle.selected) == list(archers)
    general.click(tank.position)
    assert list(battle.selected) == [tank]
    general.click(battle.enemies[0].position)
    assert not len(battle.selected)
    general.click(tank.position)
    general.shift()
    general.select(ARCHER)
    assert set(battle.selected) == {tank, *archers}
    general.hold(pygame.K_a)
    assert len(battle.selected) == len(battle.army)


def test_the_box_shows_while_it_is_dragged(general):
    general.post(pygame.MOUSEBUTTONUP, pos=(5, 5), button=pygame.BUTTON_LEFT)  # pressed elsewhere
    general.post(pygame.MOUSEBUTTONDOWN, pos=general.pixel((8, 4)), button=pygame.BUTTON_LEFT)
    general.point_at((14, 9))
    general.wait(0)
    inside = general.pixel((10.5, 6.5))
    assert general.screen()[inside][1] > palette.FLOOR[1] + 15
    general.post(pygame.MOUSEBUTTONUP, pos=general.pixel((14, 9)), button=pygame.BUTTON_LEFT)
    general.wait(0)
    assert tuple(general.screen()[inside]) == palette.FLOOR[:3]


@pytest.mark.parametrize(
    ("key", "name", "ranks"),
    [
        (pygame.K_1, "line", [6]),
        (pygame.K_2, "column", [1] * 6),
        (pygame.K_3, "wedge", [3, 2, 1]),
        (pygame.K_4, "box", [3, 3]),
    ],
)
def test_a_number_chooses_the_formation_of_the_next_march(general, key, name, ranks):
    archers = general.select(ARCHER)
    general.hold(key)
    general.order((11, archers.positions[:, 1].mean()))
    general.wait_for_arrival()
    depths = np.sort(archers.positions[:, 0])
    assert [len(rank) for rank in np.split(depths, np.flatnonzero(np.diff(depths) > 0.5) + 1)] == ranks
    assert name in general.scene.status()


def test_keep_marches_them_as_they_stand(general):
    archers = general.select(ARCHER)
    offsets = archers.positions - archers.positions.mean(axis=0)
    general.hold(pygame.K_5)
    general.order((12, 18))
    assert [unit.goal for unit in archers] == pytest.approx(offsets + np.array((12, 18)), abs=0.1)


def test_shift_queues_and_a_plain_order_replaces(general):
    tank, enemy = general.select(TANK)[0], general.battle.enemies[1]
    general.order((10, 20))
    general.shift()
    general.order((20, 20))
    general.order(enemy.position)
    assert tank.goals[:2] == pytest.approx(np.array([(10, 20), (20, 20)]), abs=0.1)
    assert tank.goals[2:] == [enemy]
    general.post(pygame.KEYUP, key=pygame.K_LSHIFT)
    general.order((8, 18))
    assert tank.goals == pytest.approx(np.array([(8, 18)]), abs=0.1)


def test_an_order_off_the_level_is_ignored_and_one_in_a_rock_ends_beside_it(general):
    archers = general.select(ARCHER)
    general.order((10, -1))
    assert not any(unit.goals for unit in archers)
    general.order((18, 11))
    general.wait_for_arrival()
    assert np.hypot(*(archers.positions - (18, 11)).T).max() < 5


@pytest.mark.parametrize("kind", [INFANTRY, ARCHER, TANK], ids=lambda kind: kind.name)
def test_each_kind_attacks_from_its_own_range(general, kind):
    battle, enemy = general.battle, general.battle.enemies[0]
    general.select(kind)
    general.order(enemy.position)
    general.wait_for(lambda: battle.blows and battle.health[enemy] < FULL_HEALTH)
    blow = battle.blows[0]
    assert (blow.start.distance_to(enemy.position) > 2) == kind.shoots
    assert wm.line_of_sight(general.scene.level, blow.start, enemy.position)
    general.wait_for(lambda: enemy.removed)
    assert len(battle.enemies) == 2


def test_those_who_hold_are_gone_round_until_their_next_order(general):
    archers = general.select(ARCHER)
    general.hold(pygame.K_h)
    before = archers.positions
    general.select(TANK)
    general.order((3.5, 9.5))
    general.wait_for_arrival()
    assert (archers.positions == before).all()
    assert general.battle.holding == set(archers)
    general.click(archers[-1].position)
    general.order((12, 18))
    assert general.battle.holding == set(archers[:-1])


def test_r_starts_again(general):
    before = general.battle.army.positions
    general.hold(pygame.K_a)
    general.order((15, 15))
    general.wait(1)
    assert (general.battle.army.positions != before).any()
    general.hold(pygame.K_r)
    assert (general.battle.army.positions == before).all()
