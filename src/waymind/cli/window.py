"""Playing a scene in a pygame window."""

import math

import pygame

from waymind.cli.scene import STEP, Bars, Scene
from waymind.draw.palette import NIGHT
from waymind.draw.pygame_canvas import PygameCanvas

_MOST_STEPS_A_FRAME = 4  # past this a slow scene slows down, and does not fall ever farther behind
_DESKTOP_SHARE = 0.88


class Window:
    def __init__(self, scene: Scene, size: tuple[int, int] | None = None) -> None:
        pygame.display.init()
        title = scene.title.encode(errors="backslashreplace").decode()  # a file's name need not be Unicode
        pygame.display.set_caption(f"waymind: {title}")
        self._scene = scene
        self._drawn_for: object = None  # what the backdrop and the footer last showed
        self.surface = pygame.display.set_mode(size or self._roomy_size(), pygame.RESIZABLE)
        self._lay_out()
        scene.give_control()

    def play(self, seconds: float | None = None) -> None:
        """Run in real time, until the window is closed or the seconds have passed."""
        clock, owed, left = pygame.time.Clock(), 0.0, math.inf if seconds is None else round(seconds / STEP)
        while left > 0:
            owed = min(owed + clock.tick(round(1 / STEP)) / 1000 / STEP, _MOST_STEPS_A_FRAME)
            steps = int(min(max(round(owed), 1), left))
            owed, left = max(owed - steps, 0), left - steps
            if not self.frame(steps):
                break

    def frame(self, steps: int = 1) -> bool:
        """Take input, step and draw. Returns whether the window is to stay open."""
        scene = self._scene
        for event in pygame.event.get():
            if event.type == pygame.QUIT or (event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE):
                return False
            scene.handle(event)
        if self.surface.get_size() != self._size:
            self._lay_out()
        for _ in range(steps):
            scene.step()
        self._draw()
        pygame.display.flip()
        return True

    def _draw(self) -> None:
        scene, (width, height) = self._scene, self._size
        if self._drawn_for != (setting := (self._size, scene.setting())):
            self._drawn_for, self._bars = setting, Bars(scene, width, controls=True)
            self._backdrop = pygame.Surface(self._size)
            self._backdrop.fill(NIGHT)
            scene.draw_backdrop(scene.pen_on(PygameCanvas(self._backdrop)))
            self._bars.draw_footer(PygameCanvas(self._backdrop))
        canvas, footer_top = PygameCanvas(self.surface), height - self._bars.footer_height
        self.surface.blit(self._backdrop, (0, 0))
        scene.draw(scene.pen_on(canvas))
        self.surface.blit(self._backdrop, (0, footer_top), (0, footer_top, width, height))
        self._bars.draw_title(canvas)

    def _lay_out(self) -> None:
        width, height = self._size = self.surface.get_size()
        self._scene.fit(width, height - Bars(self._scene, width, controls=True).height)

    def _roomy_size(self) -> tuple[int, int]:
        (width, height), (most_x, most_y) = self._scene.stage_size(), pygame.display.get_desktop_sizes()[0]
        bars = Bars(self._scene, width, controls=True).height
        zoom = min(1.5, _DESKTOP_SHARE * most_x / width, (_DESKTOP_SHARE * most_y - bars) / height)
        width, height = round(width * zoom), round(height * zoom)
        return width, height + Bars(self._scene, width, controls=True).height


def play(scene: Scene, seconds: float | None) -> None:
    try:
        Window(scene).play(seconds)
    finally:
        pygame.display.quit()
