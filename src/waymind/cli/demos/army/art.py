"""How the battle looks."""

import numpy as np

import waymind as wm
from waymind.cli.demos.army.battle import ARCHER, BLOW_SECONDS, FULL_HEALTH, INFANTRY, TANK, Battle
from waymind.draw.agents import STUCK, draw_bodies, draw_stuck
from waymind.draw.goals import ORDERED, PLACE, QUEUE, draw_goals
from waymind.draw.palette import MINT, NIGHT, ORANGE, PINK, RED, SKY, WHITE, YELLOW, faded
from waymind.draw.pen import Key, Pen

_TROOPS = {
    INFANTRY: Key(INFANTRY.name, "disc", SKY),
    ARCHER: Key(ARCHER.name, "disc", PINK),
    TANK: Key(TANK.name, "tracks", ORANGE),
}
_ENEMY = Key("enemy", "disc", RED)
_SELECTED = Key("selected", "ring", MINT)
_HOLDING = Key("holds", "diamond", YELLOW)
LEGEND = (*_TROOPS.values(), _ENEMY, _SELECTED, _HOLDING, ORDERED, QUEUE, PLACE, STUCK)

_POINTER = np.array([(0, 0), (0, 17), (4.5, 13), (12, 12)])  # pixels


def draw_battle(pen: Pen, battle: Battle) -> None:
    draw_goals(pen, battle.army)
    positions, radii = battle.selected.positions, battle.selected.radii
    for radius in np.unique(radii).tolist():
        pen.rings(positions[radii == radius], radius + pen.pixels(3), _SELECTED.color, 1.5)
    for kind, troop in battle.troops.items():
        draw_bodies(pen, troop, _TROOPS[kind].color)
    draw_bodies(pen, battle.enemies, _ENEMY.color)
    above = [unit.position - (0, unit.radius + pen.pixels(9)) for unit in battle.holding]
    pen.diamonds(above, 5, _HOLDING.color)
    draw_stuck(pen, battle.army)
    _draw_blows(pen, battle)
    for enemy, health in battle.health.items():
        left, top = enemy.position - (1, enemy.radius + 1.5)
        pen.rectangle(left, top, left + 2, top + 0.25, NIGHT)
        pen.rectangle(left, top, left + 2 * health / FULL_HEALTH, top + 0.25, _ENEMY.color)


def draw_selection_box(pen: Pen, corner: wm.Vec2, opposite: wm.Vec2) -> None:
    outline = [corner, (opposite.x, corner.y), opposite, (corner.x, opposite.y)]
    pen.fill([outline], faded(_SELECTED.color, 0.2))
    pen.lines([outline], _SELECTED.color, closed=True)


def draw_pointer(pen: Pen, point: wm.Vec2) -> None:
    """A recording has no mouse of its own."""
    outline = _POINTER * pen.pixels(1) + point
    pen.fill([outline], WHITE)
    pen.lines([outline], NIGHT, closed=True)


def _draw_blows(pen: Pen, battle: Battle) -> None:
    for kind, start, end, time in battle.blows:
        share = (battle.world.time - time) / BLOW_SECONDS
        tip = start + (end - start) * (0.3 + 0.7 * share)
        tail = tip - (end - start).normalized() * (0.9 if kind.shoots else 0.45)
        pen.segments([tail, tip], _TROOPS[kind].color if kind.shoots else WHITE, 1 + kind.damage)
