"""A thief that plays alone, by the player's rules. It waits on what the guards do, and not on the clock."""

from collections.abc import Callable, Iterator

import waymind as wm
from waymind.cli.demos.stealth.heist import TILE, Heist

_PATIENCE = 5.0  # seconds


class Script:
    def __init__(self, heist: Heist) -> None:
        self._heist = heist
        self.caption = ""

    def moves(self) -> Iterator[None]:
        """Yields once a step."""
        heist = self._heist
        sentry, _, _, watchman = heist.guards

        self.caption = "Lamplight gives the thief away"
        yield from self._go(5.2, 14.9)
        yield from self._wait(lambda: heist.guards[sentry].state == "suspicious")
        yield from self._wait(seconds=0.3)
        self.caption = "With the lamp out, the sentry sees nothing"
        heist.put_out_lamp()
        heist.crouch(True)
        yield from self._wait(seconds=1.2)

        self.caption = "A stone draws the sentry off, over the fence"
        heist.throw(wm.Vec2(6.5, 3.6) * TILE)
        yield from self._wait(lambda: sentry.phase == "airborne")
        heist.crouch(False)
        yield from self._go(13.5, 10)

        self.caption = "A torch makes its own light"
        yield from self._go(20.5, 11)
        yield from self._wait(lambda: watchman.sees(heist.thief))
        self.caption = "Spotted! The guard calls the others"
        yield from self._go(23.5, 14)
        heist.throw(wm.Vec2(29.5, 13) * TILE)
        self.caption = "A stone breaks the lamp, and the thief hides"
        yield from self._go(27.5, 16.5)
        heist.crouch(True)
        self.caption = "They search together: red is where the thief may be"
        yield from self._wait(self._is_cornered)

        self.caption = "A firecracker sends them to cover"
        heist.crouch(False)
        heist.throw(wm.Vec2(28, 12.5) * TILE, bang=True)
        yield from self._go(*heist.gem / TILE)
        yield from self._wait(seconds=0.5)
        yield from self._go(28, 7)
        self.caption = "Over the fence, and away"
        yield from self._go(*heist.exit / TILE)

    def _go(self, x: float, y: float) -> Iterator[None]:
        thief, goal = self._heist.thief, wm.Vec2(x, y) * TILE
        thief.go_to(goal)
        yield from self._wait(lambda: thief.position.distance_to(goal) < 0.3 * TILE, seconds=2 * _PATIENCE)

    def _wait(self, until: Callable[[], bool] = lambda: False, seconds: float = _PATIENCE) -> Iterator[None]:
        world = self._heist.world
        deadline = world.time + seconds
        while world.time < deadline and not until():
            yield

    def _is_cornered(self) -> bool:
        here = self._heist.thief.position
        return any(guard.position.distance_to(here) < 3 * TILE for guard in self._heist.guards)
