"""F5 and F9: a demo's one saved game, and the notice that says how it went."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import typer

import waymind as wm
from waymind.core.errors import printable
from waymind.draw.legend import TITLE_HEIGHT
from waymind.draw.palette import MINT, YELLOW
from waymind.draw.pen import Pen

if TYPE_CHECKING:
    import pygame

SAVE_CONTROLS = ("F5", "save"), ("F9", "load")

_GOOD_NEWS_SECONDS, _BAD_NEWS_SECONDS = 1.5, 5.0
_TEXT_SIZE = 15
_LETTER_WIDTH, _LINE_HEIGHT = 8, 20  # pixels


class Rules(Protocol):
    """An object that holds all the state of a game, and leads to its world."""

    world: wm.World


Game = TypeVar("Game", bound=Rules)


class QuickSave(Generic[Game]):
    """The game goes into `world.data`, so its agents and obstacles come back as those of the loaded world."""

    def __init__(self, name: str, types: Sequence[type]) -> None:
        self.path = Path(typer.get_app_dir("waymind"), f"{name}.save")
        self.notice = ""
        self._types = types
        self._color, self._seconds_left = MINT, 0.0

    def handle(self, event: pygame.event.Event, game: Game, *, is_over: bool = False) -> Game | None:
        """Returns the game to go on with, if one has been loaded."""
        import pygame

        key = event.key if event.type == pygame.KEYDOWN else None
        try:
            if key == pygame.K_F9:
                return self._load(like=game)
            if key == pygame.K_F5 and is_over:  # it would replace the save that the player now needs
                self._complain("Not saved: the game is over")
            elif key == pygame.K_F5:
                self._save(game)
        except (wm.SaveFileError, OSError) as error:
            cause = str(error).removeprefix(f"{self.path}: ")
            self._complain(f"Not {'saved' if key == pygame.K_F5 else 'loaded'}: {cause}")
        return None

    def step(self, dt: float) -> None:
        self._seconds_left -= dt
        if self._seconds_left <= 0:
            self.notice = ""

    def draw(self, pen: Pen) -> None:
        screen, width = Pen(pen.canvas), pen.canvas.size[0]
        lines = textwrap.wrap(self.notice, max(width // _LETTER_WIDTH, 20), max_lines=3, placeholder=" ...")
        for row, line in enumerate(lines, 1):
            screen.label((width / 2, TITLE_HEIGHT + row * _LINE_HEIGHT), line, self._color, size=_TEXT_SIZE)

    def _save(self, game: Game) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        game.world.data["game"] = game
        game.world.save(self.path, self._types)
        self._confirm("Saved")

    def _load(self, like: Game) -> Game | None:
        if not self.path.exists():
            self._complain("No save yet: F5 makes one")
            return None
        game = wm.load_world(self.path, self._types).data.get("game")
        # Any sound world loads, and an object gets whatever attributes it was saved with.
        if not (isinstance(game, type(like)) and vars(game).keys() == vars(like).keys()):
            raise wm.SaveFileError("it is from another game, or another version of this one")
        self._confirm("Loaded")
        return game

    def _confirm(self, news: str) -> None:
        self.notice, self._color, self._seconds_left = news, MINT, _GOOD_NEWS_SECONDS

    def _complain(self, news: str) -> None:
        self.notice, self._color, self._seconds_left = printable(news), YELLOW, _BAD_NEWS_SECONDS
