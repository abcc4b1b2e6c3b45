"""Something that moves and can be drawn, whether in a window or into a file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import waymind as wm
from waymind.draw.canvas import Canvas, Color
from waymind.draw.legend import PADDING, ROW_HEIGHT, TEXT_SIZE, TITLE_HEIGHT, Legend, draw_title, flowed
from waymind.draw.lens import Lens
from waymind.draw.lettering import text_width
from waymind.draw.levels import draw_cells, draw_obstacles
from waymind.draw.palette import FLOOR, GREY, PANEL, WHITE
from waymind.draw.pen import Key, Pen
from waymind.draw.pictures import size_for
from waymind.level.level import projection_of

if TYPE_CHECKING:
    import pygame

STEP = 1 / 60


class Scene:
    """Subclasses set what differs, and draw what moves."""

    title: str
    summary: str  # for the list of demos
    legend: Sequence[Key] = ()
    controls: Sequence[tuple[str, str]] = (("Esc", "quit"),)  # what to press, and what for
    seconds = 12.0  # of a recording, by default
    frames_a_second = 20  # of a recording
    most_frames = 800  # a longer recording is speeded up
    colors: Sequence[Color] = ()  # that a recording must have, though its first frame may not
    y_up = False
    is_over = False  # whether a recording may end early

    def __init__(self, level: wm.Level) -> None:
        self.level = level
        self.camera = wm.draw.Camera()

    @property
    def lens(self) -> Lens:
        return Lens(self.camera, projection_of(self.level))

    def pen_on(self, canvas: Canvas) -> Pen:
        return Pen(canvas, self.camera, projection=projection_of(self.level))

    def keys(self) -> Sequence[Key]:
        return self.legend

    def stage_size(self) -> tuple[int, int]:
        """The pixels that suit it, without the bars above and below."""
        return size_for(self.level, 800)

    def fit(self, width: int, height: int) -> None:
        """Put the camera on a stage of this size, which lies under the title."""
        camera = wm.draw.Camera.fit(self.level, (width, max(height, 1)), y_up=self.y_up)
        self.camera = wm.draw.Camera(camera.to_world((0, -TITLE_HEIGHT)), camera.zoom, y_up=self.y_up)

    def step(self) -> None:
        """Let `STEP` seconds pass."""
        raise NotImplementedError

    def setting(self) -> object:
        """All that the backdrop and the legend depend on. They are drawn again only when it changes."""
        return self.camera, self.level, self.level.version, self.keys()  # two levels may have one version

    def draw_backdrop(self, pen: Pen) -> None:
        draw_cells(pen, self.level)
        draw_obstacles(pen, self.level)

    def draw(self, pen: Pen) -> None:
        raise NotImplementedError

    def status(self) -> str:
        return ""

    def give_control(self) -> None:
        """Called if there is a window, and so someone to play."""

    def handle(self, event: pygame.event.Event) -> None:
        """React to a key or to the mouse."""


class Bars:
    """The title above a scene's stage, and its legend and controls below."""

    def __init__(self, scene: Scene, width: int, *, controls: bool) -> None:
        self._scene = scene
        self._legend = Legend(scene.keys(), width)
        listed = scene.controls if controls else ()
        widths = [text_width(press + purpose, TEXT_SIZE) + 14 for press, purpose in listed]
        self._controls = list(zip(listed, flowed(widths, width), strict=True))
        self._controls_height = (self._controls[-1][1][1] + 1) * ROW_HEIGHT + 8 if listed else 0
        self.footer_height = self._legend.height + self._controls_height
        self.height = TITLE_HEIGHT + self.footer_height

    def draw_title(self, canvas: Canvas) -> None:
        draw_title(canvas, self._scene.title, self._scene.status())

    def draw_footer(self, canvas: Canvas) -> None:
        pen, (width, height) = Pen(canvas), canvas.size
        top = height - self._controls_height
        self._legend.draw(canvas, top - self._legend.height)
        if self._controls:
            pen.rectangle(0, top, width, height, PANEL)
            pen.segments([(PADDING, top + 0.5), (width - PADDING, top + 0.5)], FLOOR)
        for (press, purpose), (left, row) in self._controls:
            middle, right = top + 4 + (row + 0.5) * ROW_HEIGHT, left + text_width(press, TEXT_SIZE) + 8
            pen.rectangle(left, middle - 8, right, middle + 9, FLOOR)
            canvas.text(left + 4, middle, press, WHITE, TEXT_SIZE)
            canvas.text(right + 6, middle, purpose, GREY, TEXT_SIZE)
