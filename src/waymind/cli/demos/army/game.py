"""The battle as a scene: commanded with the mouse and the keyboard, or by its script."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import waymind as wm
from waymind.cli.demos.army.art import LEGEND, draw_battle, draw_pointer, draw_selection_box
from waymind.cli.demos.army.battle import COLUMNS, FORMATIONS, ROWS, Battle, lay_out_field
from waymind.cli.demos.army.script import Script
from waymind.cli.scene import STEP, Scene
from waymind.draw.palette import MINT
from waymind.draw.pen import Pen

if TYPE_CHECKING:
    import pygame

_FORMATION_KEYS = {str(number): formation for number, formation in enumerate(FORMATIONS, 1)}
_SHIFT_KEYS = {"left shift", "right shift"}
_CLICK_SLACK = 4  # pixels: a press that moves no farther is a click


class ArmyGame(Scene):
    title = "Command the army"
    summary = "a small strategy game: formations, queued orders and attacks"
    seconds = 80.0  # at most: a recording ends with its script
    frames_a_second = 10
    legend = LEGEND
    controls = (
        ("Drag / click", "select"),
        ("A", "select all"),
        ("Right click", "march, or attack"),
        ("Shift", "select more, or queue"),
        ("H", "hold"),
        *_FORMATION_KEYS.items(),
        ("R", "restart"),
        ("Esc", "quit"),
    )

    def __init__(self) -> None:
        super().__init__(lay_out_field())
        self.battle = Battle(self.level)
        self._script = Script(self.battle)
        self._moves: Iterator[None] | None = self._script.moves()
        self._held: set[str] = set()
        self._pointer = wm.Vec2(0, 0)
        self._corner: wm.Vec2 | None = None  # where the left button went down

    def give_control(self) -> None:
        self._moves = None

    def stage_size(self) -> tuple[int, int]:
        return 19 * COLUMNS, 19 * ROWS

    def step(self) -> None:
        if self._moves:
            self.is_over = next(self._moves, True) is not None
            script = self._script
            self.title, self._pointer, self._corner = script.caption, script.pointer, script.corner
        self.battle.step(STEP)

    def status(self) -> str:
        battle = self.battle
        return f"formation: {battle.formation}    selected: {len(battle.selected)}"

    def draw(self, pen: Pen) -> None:
        draw_battle(pen, self.battle)
        if self._corner is not None:
            draw_selection_box(pen, self._corner, self._pointer)
        if self._moves:
            draw_pointer(pen, self._pointer)
        if not len(self.battle.enemies):
            again = "" if self._moves else "  Press R to play again"
            pen.label((COLUMNS / 2, 3), f" The field is won!{again} ", MINT, size=30)

    def handle(self, event: pygame.event.Event) -> None:
        import pygame

        if event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            self._pointer = self.camera.to_world(event.pos)
        match event.type, getattr(event, "button", None):
            case pygame.KEYDOWN, _:
                self._press(pygame.key.name(event.key))
            case pygame.KEYUP, _:
                self._held.discard(pygame.key.name(event.key))
            case pygame.MOUSEBUTTONDOWN, pygame.BUTTON_LEFT:
                self._corner = self._pointer
            case pygame.MOUSEBUTTONUP, pygame.BUTTON_LEFT:
                self._select()
            case pygame.MOUSEBUTTONDOWN, pygame.BUTTON_RIGHT:
                self.battle.order(self._pointer, queue=self._is_shifted)

    @property
    def _is_shifted(self) -> bool:
        return bool(self._held & _SHIFT_KEYS)

    def _press(self, key: str) -> None:
        self._held.add(key)
        if key in _FORMATION_KEYS:
            self.battle.formation = _FORMATION_KEYS[key]
        elif key == "h":
            self.battle.hold()
        elif key == "a":
            self.battle.selected = self.battle.army
        elif key == "r":
            self.battle = Battle(self.level)

    def _select(self) -> None:
        corner, self._corner = self._corner, None
        if corner is None:  # the button went down outside the window
            return
        if corner.distance_to(self._pointer) * self.camera.zoom > _CLICK_SLACK:
            self.battle.select_box(corner, self._pointer, add=self._is_shifted)
        else:
            self.battle.select_at(self._pointer, add=self._is_shifted)
