"""The game as a scene: played from the keyboard and the mouse, or by its script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import waymind as wm
from waymind.cli.demos.quick_save import SAVE_CONTROLS, QuickSave
from waymind.cli.demos.stealth.art import LEGEND, draw_heist, draw_manor
from waymind.cli.demos.stealth.heist import RUNNING, SAVED_TYPES, TILE, Heist
from waymind.cli.demos.stealth.night import DARK_FLOOR, SHADES
from waymind.cli.demos.stealth.scoring import Scores, draw_briefing, draw_verdict
from waymind.cli.demos.stealth.script import Script
from waymind.cli.scene import STEP, Scene
from waymind.draw.palette import GREY, YELLOW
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
    summary = "the game: keep to the dark, take the gem and get away (the default)"
    seconds = 40.0
    frames_a_second = 12
    colors = (DARK_FLOOR, *SHADES)
    legend = LEGEND
    controls = (
        ("WASD / arrows", "move"),
        ("Shift", "crouch"),
        ("Space", "jump, climb, crawl"),
        ("E", "put out a lamp"),
        ("Click", "throw a stone"),
        ("Right click", "firecracker"),
        ("R", "restart"),
        *SAVE_CONTROLS,
        ("Esc", "quit"),
    )

    def __init__(self) -> None:
        self.heist = Heist()
        super().__init__(self.heist.level)
        self.scores = Scores()
        self.quick_save = QuickSave[Heist]("stealth", SAVED_TYPES)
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
        self.quick_save.step(STEP)
        if self.heist.outcome and not self.is_over:
            self.is_over = True
            self.scores.add(self.heist)

    def status(self) -> str:
        if self._moves:
            return "waymind demo"
        heist = self.heist
        facts = (
            "Now reach the exit" if heist.has_gem else "Take the gem",
            f"light on you: {heist.light:.0%}",
            f"purses left: {len(heist.purses)}",
            f"firecrackers: {heist.firecrackers}",
            f"{heist.seconds:.0f} s",
        )
        return "    ".join(facts)

    def draw_backdrop(self, pen: Pen) -> None:
        draw_manor(pen, self.level)

    def draw(self, pen: Pen) -> None:
        draw_heist(pen, self.heist)
        if self.heist.outcome:
            draw_verdict(pen, self.heist, None if self._moves else self.scores)
        elif not self._moves:
            self._draw_help(pen)
        self.quick_save.draw(pen)

    def handle(self, event: pygame.event.Event) -> None:
        import pygame

        if loaded := self.quick_save.handle(event, self.heist, is_over=self.is_over):
            self._play(loaded)
        elif event.type == pygame.KEYDOWN:
            self._held.add(pygame.key.name(event.key))
            if event.key == pygame.K_r:
                self._play(Heist(self.heist.night + 1))
            elif event.key == pygame.K_e:
                self.heist.put_out_lamp()
        elif event.type == pygame.KEYUP:
            self._held.discard(pygame.key.name(event.key))
        elif event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN):
            self._aim = self.camera.to_world(event.pos)
            if getattr(event, "button", None) in (pygame.BUTTON_LEFT, pygame.BUTTON_RIGHT):
                self.heist.throw(self._aim, bang=event.button == pygame.BUTTON_RIGHT)
        if "space" in self._held:  # now too, as a tap can begin and end between two steps
            self.heist.thief.cross()

    def _play(self, heist: Heist) -> None:
        self.heist, self.level, self.is_over = heist, heist.level, False

    def _draw_help(self, pen: Pen) -> None:
        if self._aim:
            pen.rings(self.heist.landing(self._aim), 0.2 * TILE, GREY, 1.5)
        if lamp := self.heist.lamp_in_reach():
            pen.label(self.heist.lamps[lamp], "E: put out", YELLOW, lift=34)
        if not (self.heist.night or self.heist.seconds or self.heist.noises):
            draw_briefing(pen, self.heist)

    def _obey_keys(self) -> None:
        heading = sum({wm.Vec2(*_HEADINGS[key]) for key in self._held & _HEADINGS.keys()}, wm.Vec2(0, 0))
        self.heist.crouch(bool(self._held & _CROUCH_KEYS))
        self.heist.thief.drive(heading.normalized() * RUNNING)
        if "space" in self._held:
            self.heist.thief.cross()
