"""The game as a scene: played from the keyboard and the mouse, or by its script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import waymind as wm
from waymind.cli.demos.stealth.art import LEGEND, draw_heist, draw_manor
from waymind.cli.demos.stealth.heist import RUNNING, TILE, Heist, load_manor
from waymind.cli.demos.stealth.script import Script
from waymind.cli.scene import STEP, Scene
from waymind.draw.palette import GREY, MINT, WHITE
from waymind.draw.pen import Pen

if TYPE_CHECKING:
    import pygame

_HEADINGS = {
    **dict.fromkeys(("w", "up"), (0, -1)),
    **dict.fromkeys(("a", "left"), (-1, 0)),
    **dict.fromkeys(("s", "down"), (0, 1)),
    **dict.fromkeys(("d", "right"), (1, 0)),
}
_CROUCH_KEYS = {"left shift", "right shift", "c"}


class StealthGame(Scene):
    title = "Steal the gem"
    summary = "the game: sneak past the guards, take the gem and get away (the default)"
    seconds = 40.0
    legend = LEGEND
    controls = (
        ("WASD / arrows", "move"),
        ("Shift", "crouch"),
        ("Space", "jump, climb, crawl"),
        ("Click", "throw a stone"),
        ("Right click", "firecracker"),
        ("R", "restart"),
        ("Esc", "quit"),
    )

    def __init__(self) -> None:
        super().__init__(load_manor())
        self.heist = Heist(self.level)
        self._script = Script(self.heist)
        self._moves: Iterator[None] | None = self._script.moves()
        self._held: set[str] = set()
        self._aim: wm.Vec2 | None = None

    def give_control(self) -> None:
        self._moves = None

    def stage_size(self) -> tuple[int, int]:
        return 28 * 32, 28 * 18

    def step(self) -> None:
        if self._moves:
            next(self._moves, None)
            self.title = self._script.caption
        else:
            self._obey_keys()
        self.heist.step(STEP)
        self.is_over = self.heist.outcome is not None

    def status(self) -> str:
        if self._moves:
            return "waymind demo"
        task = "Now reach the exit" if self.heist.has_gem else "Take the gem"
        return f"{task}    firecrackers: {self.heist.firecrackers}"

    def draw_backdrop(self, pen: Pen) -> None:
        draw_manor(pen, self.level)

    def draw(self, pen: Pen) -> None:
        draw_heist(pen, self.heist)
        if outcome := self.heist.outcome:
            verdict = "Got away with the gem!" if outcome == "escaped" else "Caught!"
            again = "" if self._moves else "  Press R to play again"
            color = MINT if outcome == "escaped" else WHITE
            pen.forget_labels()
            pen.label(self.level.size / 2, f" {verdict}{again} ", color, size=30)
        elif self._aim:
            pen.rings(self.heist.landing(self._aim), 0.2 * TILE, GREY, 1.5)

    def handle(self, event: pygame.event.Event) -> None:
        import pygame

        if event.type == pygame.KEYDOWN:
            self._held.add(pygame.key.name(event.key))
            if event.key == pygame.K_r:
                self.heist = Heist(self.level)
        elif event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._aim = self.camera.to_world(event.pos)
            if getattr(event, "button", None) in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
                self.heist.throw(self._aim, bang=event.button == pygame.BUTTON_RIGHT)
        if "space" in self._held:  # now too, as a tap can begin and end between two steps
            self.heist.thief.cross()

    def _obey_keys(self) -> None:
        heading = sum({wm.Vec2(*_HEADINGS[key]) for key in self._held & _HEADINGS.keys()}, wm.Vec2(0, 0))
        self.heist.crouch(bool(self._held & _CROUCH_KEYS))
        self.heist.thief.drive(heading.normalized() * RUNNING)
        if "space" in self._held:
            self.heist.thief.cross()
