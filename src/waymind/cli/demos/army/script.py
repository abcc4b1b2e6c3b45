"""A commander that plays alone, by the player's rules. It waits on what the units do."""

from collections.abc import Callable, Iterator

import waymind as wm
from waymind.cli.demos.army.battle import ARCHER, INFANTRY, TANK, Battle
from waymind.cli.scene import STEP

_PATIENCE = 20.0  # seconds
_GLIDE_SECONDS = 0.35  # of the pointer, from one place to the next
_MARGIN = 1.0  # of a box round the units that it selects


class Script:
    def __init__(self, battle: Battle) -> None:
        self._battle = battle
        self.caption = ""
        self.pointer = wm.Vec2(12, 14)
        self.corner: wm.Vec2 | None = None  # of the box that is being dragged

    def moves(self) -> Iterator[None]:
        """Yields once a step."""
        battle = self._battle
        infantry, archers, tanks = (battle.troops[kind] for kind in (INFANTRY, ARCHER, TANK))

        self.caption = "Drag to select, and right click to march: a line"
        yield from self._select(infantry)
        yield from self._order((14, 7), "line")
        yield from self._wait(seconds=1)
        self.caption = "The archers form a wedge"
        yield from self._select(archers)
        yield from self._order((12, 15), "wedge")
        yield from self._wait(seconds=1)
        self.caption = "Shift queues goals. Tanks turn before they drive"
        yield from self._select(tanks)
        for number, point in enumerate(((9, 20.5), (18, 23), (19, 18.5))):
            yield from self._order(point, "column", queue=number > 0)
        yield from self._wait(self._is_at_rest)

        self.caption = "All file through the pass, and form a box beyond it"
        yield from self._select(battle.army)
        yield from self._order((34, 14.5), "box")
        yield from self._wait(self._is_at_rest)

        self.caption = "H holds: the tanks will make way for nobody"
        for number, tank in enumerate(tanks):
            yield from self._point_at(tank.position)
            battle.select_at(self.pointer, add=number > 0)
        battle.hold()
        yield from self._wait(seconds=1.2)

        self.caption = "Attack: infantry surround, and archers find a clear shot"
        for number, unit in enumerate((*infantry, *archers)):
            battle.select_at(unit.position, add=number > 0)
        yield from self._defeat(battle.enemies[0])
        self.caption = "The tanks join in"
        battle.selected = battle.army
        for enemy in battle.enemies:
            yield from self._defeat(enemy)
        yield from self._wait(seconds=0.5)

    def _select(self, units: wm.Group) -> Iterator[None]:
        yield from self._point_at(wm.Vec2(*units.positions.min(axis=0) - _MARGIN))
        self.corner = self.pointer
        yield from self._point_at(wm.Vec2(*units.positions.max(axis=0) + _MARGIN))
        self._battle.select_box(self.corner, self.pointer)
        self.corner = None

    def _order(self, point: tuple[float, float], formation: str, *, queue: bool = False) -> Iterator[None]:
        self._battle.formation = formation
        yield from self._point_at(wm.Vec2(*point))
        self._battle.order(self.pointer, queue=queue)

    def _defeat(self, enemy: wm.Agent) -> Iterator[None]:
        if not enemy.removed:  # those who stand near may have seen to it
            yield from self._point_at(enemy.position)
        if not enemy.removed:
            self._battle.order(self.pointer)
            yield from self._wait(lambda: enemy.removed)

    def _point_at(self, point: wm.Vec2) -> Iterator[None]:
        start, steps = self.pointer, round(_GLIDE_SECONDS / STEP)
        for step in range(1, steps + 1):
            self.pointer = start + (point - start) * (step / steps)
            yield

    def _wait(self, until: Callable[[], bool] = lambda: False, seconds: float = _PATIENCE) -> Iterator[None]:
        world = self._battle.world
        deadline = world.time + seconds
        while world.time < deadline and not until():
            yield

    def _is_at_rest(self) -> bool:
        return not any(unit.goals for unit in self._battle.army)
