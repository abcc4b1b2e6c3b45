"""Playing a scene with no window: for its results alone, or into a GIF or a PNG."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from waymind.cli.output import with_progress
from waymind.cli.scene import STEP, Bars, Scene
from waymind.draw.canvas import Color
from waymind.draw.palette import FLOOR, INKS, NIGHT, PANEL, YELLOW, mixed
from waymind.draw.pillow_canvas import PillowCanvas

_UNCHANGED = 255  # the transparent index, for a pixel that stays as it was
_LAST_FRAME_MS = 1200


class Studio:
    """Takes pictures of a scene."""

    def __init__(self, scene: Scene, oversampling: int = 3) -> None:
        width, height = scene.stage_size()
        self._scene, self._bars = scene, Bars(scene, width, controls=False)
        scene.fit(width, height)
        self._size, self._oversampling = (width, height + self._bars.height), oversampling
        self._drawn_for: object = None  # what the backdrop last showed
        footer = PillowCanvas((width, self._bars.footer_height), PANEL)
        self._bars.draw_footer(footer)
        self._footer = footer.finished()

    def picture(self) -> Image.Image:
        if self._drawn_for != (setting := self._scene.setting()):
            self._drawn_for, self._backdrop = setting, PillowCanvas(self._size, NIGHT, self._oversampling)
            self._scene.draw_backdrop(self._scene.pen_on(self._backdrop))
        canvas = self._backdrop.copy()
        self._scene.draw(self._scene.pen_on(canvas))
        self._bars.draw_title(canvas)
        picture = canvas.finished()
        picture.paste(self._footer, (0, picture.height - self._footer.height))
        return picture


def record(scene: Scene, seconds: float, path: Path | None) -> None:
    """Play for so long. A GIF shows all of it, and a PNG its last moment."""
    steps = with_progress(range(1, max(round(seconds / STEP), 1) + 1), "Recording" if path else "Running")
    if path and path.suffix.lower() == ".gif":
        every = max(round(1 / (STEP * scene.frames_a_second)), math.ceil(seconds / STEP / scene.most_frames))
        frame_ms = 10 * round(100 / scene.frames_a_second)
        _save_gif(_frames(scene, steps, every), path, frame_ms, scene.colors)
        return
    for _ in steps:
        if not scene.is_over:
            scene.step()
    if path:
        Studio(scene).picture().save(path)


def _frames(scene: Scene, steps: Iterable[int], every: int) -> Iterator[Image.Image]:
    studio, is_taken = Studio(scene, oversampling=2), False
    for number in steps:
        if not scene.is_over:
            scene.step()
            is_taken = (number - 1) % every == 0
            if is_taken:
                yield studio.picture()
    if not is_taken:
        yield studio.picture()


def _save_gif(pictures: Iterator[Image.Image], path: Path, frame_ms: int, exact: Iterable[Color]) -> None:
    """One palette serves every frame, so that nothing flickers, and a frame holds only what has changed."""
    frames: list[Image.Image] = []
    for picture in pictures:
        if not frames:
            palette, shown = _palette_for(picture, exact), np.full(picture.size[::-1], _UNCHANGED, np.uint8)
        indices = np.asarray(picture.quantize(palette=palette, dither=Image.Dither.NONE))
        frames.append(Image.fromarray(np.where(indices == shown, np.uint8(_UNCHANGED), indices)))
        frames[-1].putpalette(colors := bytes(palette.getpalette() or ()).ljust(768, b"\xff"))
        shown = indices
    frames[0].save(
        path,
        save_all=True,
        append_images=frames[1:],
        duration=[frame_ms] * (len(frames) - 1) + [_LAST_FRAME_MS],
        loop=0,
        palette=colors,
        transparency=_UNCHANGED,
        disposal=1,
        optimize=False,
    )


def _palette_for(first: Image.Image, exact: Iterable[Color]) -> Image.Image:
    """The colours of the first frame, the `exact` ones, and the shades of every ink that may come later."""
    grounds = (NIGHT, FLOOR, mixed(FLOOR, YELLOW, 0.22))
    shades = {
        mixed(ground, ink, share)[:3]
        for ground in grounds
        for ink in INKS
        for share in (0, 0.2, 0.45, 0.7, 1)
    } | {color[:3] for color in exact}
    own = first.quantize(_UNCHANGED - len(shades), Image.Quantize.MEDIANCUT).getpalette() or []
    colors = sorted(shades | set(zip(own[::3], own[1::3], own[2::3], strict=True)))
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for color in colors for channel in color])
    return palette
