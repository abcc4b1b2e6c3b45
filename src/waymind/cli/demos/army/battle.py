"""The rules: who is on the field, what an order is to the library, and who strikes whom."""

from typing import NamedTuple

import numpy as np

import waymind as wm

FORMATIONS = ("line", "column", "wedge", "box", "keep")
COLUMNS, ROWS = 48, 28
FULL_HEALTH = 40
BLOW_SECONDS = 0.3  # for which one is seen

_RELOAD_SECONDS = 1.0
_ELBOW_ROOM = 0.45  # between neighbours in a formation
_SLACK = 0.15  # past its reach, so that a nudge does not put a unit out of the fight
_PICK_REACH = 0.4  # from the edge of a body
_ENEMY = wm.Body(0.9)
_ENEMIES = ((41, 7), (43.5, 15.5), (39, 23))


class Kind(NamedTuple):
    name: str
    body: wm.Body
    reach: float  # from its centre to an enemy's
    damage: int
    shoots: bool


INFANTRY = Kind("infantry", wm.Body(0.4, max_speed=4.5), reach=1.55, damage=1, shoots=False)
ARCHER = Kind("archer", wm.Body(0.35, max_speed=4.5), reach=7, damage=1, shoots=True)
TANK = Kind(
    "tank", wm.Body(0.7, max_speed=3.4, turn_rate=150, mass=8, strafes=False), reach=5, damage=3, shoots=True
)
_CAMPS = {
    INFANTRY: [(3 + 1.3 * column, 3.5 + 1.3 * row) for column in range(3) for row in range(3)],
    ARCHER: [(3 + 1.3 * column, 12.5 + 1.3 * row) for column in range(2) for row in range(3)],
    TANK: [(3.5, 21), (3.5, 23.5)],
}


class Blow(NamedTuple):
    kind: Kind
    start: wm.Vec2
    end: wm.Vec2
    time: float


def lay_out_field() -> wm.Level:
    """Open ground, a ridge with one pass, and rocks and walls for the enemy to stand behind."""
    walls = np.pad(np.zeros((ROWS - 2, COLUMNS - 2), np.bool_), 1, constant_values=True)
    walls[:12, 26:29] = walls[16:, 26:29] = True
    level = wm.Level.from_array(walls)
    for shape in (
        wm.Box((18, 11), (2, 2)),
        wm.Box((12.5, 25), (3, 2)),
        wm.Box((37.5, 7.5), (1, 5)),
        wm.Box((35, 21.5), (2, 3)),
    ):
        level.add(shape)
    return level


class Battle:
    def __init__(self, level: wm.Level) -> None:
        self.world = world = wm.World(level, seed=1)
        self.troops = {kind: world.spawn_many(camp, kind.body, team="army") for kind, camp in _CAMPS.items()}
        self.army = world.group(unit for troop in self.troops.values() for unit in troop)
        self.enemies = world.spawn_many(_ENEMIES, _ENEMY, team="enemy", facing=180)
        self.enemies.hold()
        self.health = dict.fromkeys(self.enemies, FULL_HEALTH)
        self.selected = world.group([])
        self.formation = "box"
        self.holding: set[wm.Agent] = set()
        self.blows: list[Blow] = []
        self._loaded_at = dict.fromkeys(self.army, 0.0)
        self._targets: dict[wm.Agent, wm.Agent] = {}  # `agent.goals` is empty once it has arrived

    def select_box(self, corner: wm.Vec2, opposite: wm.Vec2, *, add: bool = False) -> None:
        """All whose bodies it touches."""
        positions = self.army.positions
        nearest = positions.clip(np.minimum(corner, opposite), np.maximum(corner, opposite))
        self._select(list(self.army[np.hypot(*(positions - nearest).T) <= self.army.radii]), add)

    def select_at(self, point: wm.Vec2, *, add: bool = False) -> None:
        unit = _picked(self.army, point)
        self._select([] if unit is None else [unit], add)

    def order(self, point: wm.Vec2, *, queue: bool = False) -> None:
        """Send the selected against the enemy that is at a point, or else there in formation."""
        if not len(self.selected) or not self.world.level.contains(point):
            return
        self.holding -= set(self.selected)
        if (enemy := _picked(self.enemies, point)) is not None:
            self._targets |= dict.fromkeys(self.selected, enemy)
            for kind, troop in self.troops.items():
                attackers = troop[np.isin(troop.ids, self.selected.ids)]
                attackers.go_to(enemy, within=kind.reach, in_sight=kind.shoots, queue=queue)
        else:
            spacing = 2 * float(self.selected.radii.max()) + _ELBOW_ROOM
            self.selected.go_to(point, partial=True, formation=self.formation, spacing=spacing, queue=queue)

    def hold(self) -> None:
        self.selected.hold()
        self.holding |= set(self.selected)

    def step(self, dt: float) -> None:
        self.world.step(dt)
        now = self.world.time
        self.blows = [blow for blow in self.blows if now - blow.time < BLOW_SECONDS]
        for kind, troop in self.troops.items():
            for unit in troop[troop.statuses != wm.AgentStatus.MOVING]:
                if now >= self._loaded_at[unit]:
                    self._strike(unit, kind)

    def _select(self, units: list[wm.Agent], add: bool) -> None:
        chosen = {*units, *(self.selected if add else ())}
        self.selected = self.world.group(unit for unit in self.army if unit in chosen)

    def _strike(self, unit: wm.Agent, kind: Kind) -> None:
        """At an enemy that it can reach and see: the one that it was sent against, or else the nearest."""
        near = self.world.agents_within(unit.position, kind.reach + _SLACK, team="enemy")
        for enemy in sorted(near, key=lambda enemy: enemy is not self._targets.get(unit)):
            if wm.line_of_sight(self.world.level, unit.position, enemy.position):
                self._loaded_at[unit] = self.world.time + _RELOAD_SECONDS
                self.blows.append(Blow(kind, unit.position, enemy.position, self.world.time))
                self.health[enemy] -= kind.damage
                if self.health[enemy] <= 0:
                    del self.health[enemy]
                    self.world.remove(enemy)
                return


def _picked(agents: wm.Group, point: wm.Vec2) -> wm.Agent | None:
    gaps = np.hypot(*(agents.positions - point).T) - agents.radii
    return agents[int(gaps.argmin())] if gaps.min(initial=np.inf) <= _PICK_REACH else None
