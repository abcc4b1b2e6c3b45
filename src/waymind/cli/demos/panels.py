"""Several small worlds side by side, each with a caption."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

import waymind as wm
from waymind.cli.scene import STEP, Scene
from waymind.draw.canvas import Color, Coordinates
from waymind.draw.levels import draw_cells
from waymind.draw.palette import WHITE, faded
from waymind.draw.pen import Pen

_GAP = 8  # pixels
_CAPTION = 26
_TRAIL_EVERY = 3  # steps


class Panel:
    """A world in pixels, and the tracks that its agents have left."""

    def __init__(self, caption: str, world: wm.World, trail_seconds: float) -> None:
        self.caption, self.world = caption, world
        self._tracks: deque[Coordinates] = deque(maxlen=round(trail_seconds / STEP / _TRAIL_EVERY))

    def step(self) -> None:
        if round(self.world.time / STEP) % _TRAIL_EVERY == 0:
            self._tracks.append(self.world.agents.positions)
        self.world.step(STEP)

    def draw(self, pen: Pen) -> None:
        raise NotImplementedError

    def forget_trails(self) -> None:
        self._tracks.clear()

    def draw_trails(self, pen: Pen, agents: wm.Group, color: Color) -> None:
        trails = np.stack([*self._tracks, self.world.agents.positions], axis=1)[agents.ids]
        pen.lines(trails, faded(color, 0.4), 1.5)


class Panels(Scene):
    def __init__(self, panels: Sequence[Panel], columns: int) -> None:
        self.panels, self._columns = panels, columns
        self._pitch = panels[0].world.level.size + wm.Vec2(_GAP, _CAPTION)
        rows = -(-len(panels) // columns)
        super().__init__(wm.Level(round(columns * self._pitch.x + _GAP), round(rows * self._pitch.y + _GAP)))

    def stage_size(self) -> tuple[int, int]:
        return self.level.columns, self.level.rows

    def step(self) -> None:
        for panel in self.panels:
            panel.step()

    def draw_backdrop(self, pen: Pen) -> None:
        for panel, own in self._pens(pen):
            draw_cells(own, panel.world.level, ruled=False)
            left, top = own.camera.to_screen((0, 0)).tolist()
            pen.canvas.text(left + 1, top - 11, panel.caption, WHITE, 13)

    def draw(self, pen: Pen) -> None:
        for panel, own in self._pens(pen):
            panel.draw(own)

    def _pens(self, pen: Pen) -> Iterator[tuple[Panel, Pen]]:
        for index, panel in enumerate(self.panels):
            row, column = divmod(index, self._columns)
            corner = (_GAP + column * self._pitch.x, _CAPTION + row * self._pitch.y)
            yield panel, Pen(pen.canvas, wm.draw.Camera(pen.camera.top_left - corner, pen.camera.zoom))
