"""The town as a scene."""

from __future__ import annotations

from typing import TYPE_CHECKING

import waymind as wm
from waymind.cli.demos.quick_save import SAVE_CONTROLS, QuickSave
from waymind.cli.demos.town.art import COLORS, LEGEND, darkness_at, draw_life, draw_town
from waymind.cli.demos.town.people import HOUR, SAVED_TYPES, Town
from waymind.cli.demos.town.plan import SITES, build_town
from waymind.cli.scene import STEP, Scene
from waymind.draw.pen import Pen

if TYPE_CHECKING:
    import pygame

_TILE = 21  # pixels
_FAST = 4  # steps in the time of one
_CAPTIONS = {
    "sleep": "Home to bed, each with their own key",
    "work": "Off to work. Only the keeper can open the store",
    "market": "Over the bridge to market",
    "leisure": "An evening at the tavern, or on the bridge",
}


class TownDemo(Scene):
    title = "A day in town"
    summary = "a day in a town: homes, an upstairs, a bridge, doors and keys"
    seconds = 24 * HOUR  # at most, as the night passes quickly
    frames_a_second = 10
    most_frames = 1000
    legend = LEGEND
    colors = COLORS
    controls = (("Space", "pause"), ("F", "fast or slow"), ("Tab", "routes"), *SAVE_CONTROLS, ("Esc", "quit"))

    def __init__(self) -> None:
        rows = SITES["streets"].rows
        super().__init__(wm.Level(len(rows[0]), len(rows)))  # the stage, on which the areas are laid
        self.town = Town(build_town())
        self.quick_save = QuickSave[Town]("town", SAVED_TYPES)
        self.is_paused = self.is_fast = self.shows_routes = False

    def stage_size(self) -> tuple[int, int]:
        return _TILE * self.level.columns, _TILE * self.level.rows

    def step(self) -> None:
        for _ in range(0 if self.is_paused else _FAST if self.is_fast else 1):
            self.town.step(STEP)
        self.quick_save.step(STEP)
        people = self.town.people
        is_night = all(person.is_asleep for person in people)
        self.title = "The town sleeps" if is_night else _CAPTIONS[people[0].errand.doing]
        self.is_over = self.town.day > 1

    def setting(self) -> object:
        return self.camera, darkness_at(self.town.hour)

    def status(self) -> str:
        hours, tens = divmod(int(self.town.hour * 6), 6)
        return "PAUSED    " * self.is_paused + f"day {self.town.day + hours // 24}    {hours % 24:02}:{tens}0"

    def draw_backdrop(self, pen: Pen) -> None:
        draw_town(pen, darkness_at(self.town.hour))

    def draw(self, pen: Pen) -> None:
        draw_life(pen, self.town, routes=self.shows_routes)
        self.quick_save.draw(pen)

    def handle(self, event: pygame.event.Event) -> None:
        import pygame

        if loaded := self.quick_save.handle(event, self.town):
            self.town = loaded
        elif event.type == pygame.KEYDOWN:
            self.is_paused ^= event.key == pygame.K_SPACE
            self.is_fast ^= event.key == pygame.K_f
            self.shows_routes ^= event.key == pygame.K_TAB
