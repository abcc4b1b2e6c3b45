"""Drawing in world units on any canvas.

A radius lies on the ground, and slants with it. A width or the `size` of a mark is in pixels, whatever
the zoom, and a mark stays upright.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core.affine import IDENTITY, Affine
from waymind.core.vec2 import PointLike, Vec2
from waymind.draw.camera import Camera
from waymind.draw.canvas import Canvas, Color, Coordinates
from waymind.draw.clipping import clipped_outline, clipped_segments
from waymind.draw.lens import Lens
from waymind.draw.lettering import text_width
from waymind.draw.palette import NIGHT, WHITE, faded
from waymind.level.areas import Area
from waymind.level.shapes import Circle, Polygon, Shape

Glyph = Literal[
    "square",
    "disc",
    "ring",
    "line",
    "dashes",
    "arrow",
    "diamond",
    "cone",
    "cross",
    "tracks",
    "frame",
    "lock",
    "target",
]

_MARGIN = 8  # pixels round the canvas in which things are still drawn
_LARGEST_DISC = 48  # pixels of radius, past which one is a polygon
_DASH, _GAP = 5, 4
_DIAMOND = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_TRACK = np.array([(-0.9, 0.58), (0.9, 0.58), (0.9, 1), (-0.9, 1)])  # in radii, ahead and aside
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
_KEYHOLE_SLOT = np.array([(0, -0.6), (0.5, 1), (-0.5, 1)])
_CROSS = np.array([[(-1, -1), (1, 1)], [(-1, 1), (1, -1)]])


class Key(NamedTuple):
    """An entry in a legend."""

    label: str
    glyph: Glyph
    color: Color
    is_lit: bool = True  # false for what has been switched off


class Pen:
    """A canvas under a camera and a level's projection. It keeps the `keys` that explain what it has drawn.

    With an `area`, it makes no mark for a point elsewhere, and cuts lines and fills off at the area's edge.
    """

    def __init__(
        self,
        canvas: Canvas,
        camera: Camera | None = None,
        area: Area | None = None,
        projection: Affine = IDENTITY,
    ) -> None:
        self.canvas = canvas
        self.camera = camera or Camera()
        self.lens = Lens(self.camera, projection)
        self.area = area
        self.keys: dict[Key, None] = {}
        self._low, self._high = np.full(2, -float(_MARGIN)), np.add(canvas.size, float(_MARGIN))
        self._fence: Coordinates | None = None  # the corners of an area that is no rectangle on the canvas
        if area is not None and self.lens.is_slanted:
            spare = Vec2(1, 1) * self.pixels(_MARGIN)
            self._fence = np.array([area.origin - spare, area.origin + area.size + spare])
        elif area is not None:
            corners = self.lens.to_pixels([area.origin, area.origin + area.size])
            self._low, self._high = np.clip(
                [corners.min(axis=0) - _MARGIN, corners.max(axis=0) + _MARGIN], self._low, self._high
            )
        self._labelled: list[tuple[float, float, float, float]] = []

    @cached_property
    def ground_corners(self) -> list[Vec2]:
        """The points under the corners of the canvas."""
        width, height = self.canvas.size
        return [self.lens.to_ground((x, y)) for x in (0, width) for y in (0, height)]

    def explain(self, key: Key) -> None:
        self.keys[key] = None

    def pixels(self, count: float) -> float:
        """So many pixels, in world units."""
        return count / self.lens.scale

    def holds(self, points: ArrayLike) -> NDArray[np.bool_]:
        """For each point, whether it is in the area. With none, all are."""
        places = np.reshape(points, (-1, 2))
        if self.area is None:
            return np.ones(len(places), np.bool_)
        offsets = places - self.area.origin
        return np.asarray(((offsets >= 0) & (offsets < self.area.size)).all(axis=1))

    def shows(self, points: ArrayLike, reach: ArrayLike = 0) -> NDArray[np.bool_]:
        """For each point, whether anything within its reach could be on the canvas."""
        pixels, spare = self.lens.to_pixels(points), np.reshape(reach, (-1, 1)) * max(self.lens.radii)
        is_near = ((pixels + spare >= self._low) & (pixels - spare <= self._high)).all(axis=1)
        return np.asarray(is_near & self.holds(points))

    def fill(self, outlines: Iterable[Any], color: Color) -> None:
        if self._fence is not None:
            outlines = (clipped_outline(np.reshape(outline, (-1, 2)), *self._fence) for outline in outlines)
        clipped = (
            clipped_outline(self.lens.to_pixels(outline), self._low, self._high) for outline in outlines
        )
        if shown := [outline for outline in clipped if len(outline) >= 3]:
            self.canvas.polygons(shown, color)

    def rectangle(self, left: float, top: float, right: float, bottom: float, color: Color) -> None:
        self.fill([[(left, top), (right, top), (right, bottom), (left, bottom)]], color)

    def segments(self, ends: ArrayLike, color: Color, width: float = 1, *, dashed: bool = False) -> None:
        if self._fence is not None:
            ends = clipped_segments(np.reshape(ends, (-1, 2, 2)), *self._fence)
        segments = clipped_segments(self.lens.to_pixels(ends).reshape(-1, 2, 2), self._low, self._high)
        if len(segments):
            self.canvas.lines(_dashes(segments) if dashed else segments, color, width)

    def lines(self, lines: Iterable[Any], color: Color, width: float = 1, *, closed: bool = False) -> None:
        ends = [legs_of(line, closed=closed) for line in lines]
        if ends:
            self.segments(np.concatenate(ends), color, width)

    def stamp(self, centers: ArrayLike, offsets: Coordinates, color: Color, width: float = 1) -> None:
        """The same line about each centre."""
        self.lines(np.reshape(centers, (-1, 1, 2))[self.holds(centers)] + offsets, color, width)

    def discs(self, centers: ArrayLike, radius: float, color: Color) -> None:
        shown = np.reshape(centers, (-1, 2))[self.shows(centers, radius)]
        if radius > self.pixels(_LARGEST_DISC):
            self.fill([self.arc(center, radius) for center in shown], color)
        elif len(shown) and self.lens.is_slanted:
            ellipse = self.arc((0, 0), radius)
            self.canvas.polygons(
                list(self.lens.to_pixels(shown[:, None] + ellipse).reshape(len(shown), -1, 2)), color
            )
        elif len(shown):
            self.canvas.discs(self.lens.to_pixels(shown), radius * self.lens.scale, color)

    def rings(self, centers: ArrayLike, radius: float, color: Color, width: float = 1) -> None:
        self.stamp(centers, self.arc((0, 0), radius), color, width)

    def arc(self, center: PointLike, radius: float, start: float = 0, sweep: float = 360) -> Coordinates:
        """Enough points of a circle for it to look round."""
        count = int(np.clip(6 * np.sqrt(radius * self.lens.scale) * abs(sweep) / 360, 6, 180))
        return np.asarray(np.asarray(center) + radius * directions(start + np.linspace(0, sweep, count + 1)))

    def outline(self, shape: Shape) -> Coordinates:
        """The points of a line round a shape, which ends where it began unless the shape is open."""
        if isinstance(shape, Circle):
            points = self.arc(shape.center, shape.radius)
            points[-1] = points[0]
            return points
        is_open = isinstance(shape, Polygon) and not shape.closed
        return np.array(shape.points if is_open else (*shape.points, shape.points[0]))

    def square(self, center: PointLike, size: float) -> Coordinates:
        """Such a line, `size` pixels from a point on every side."""
        return np.asarray(np.asarray(center) + self.lens.upright(_SQUARE * self.pixels(size)))

    def dots(self, centers: ArrayLike, size: float, color: Color) -> None:
        """Discs that are marks, and so stay round."""
        radius = self.pixels(size)
        if len(shown := self.lens.to_pixels(centers)[self.shows(centers, radius)]):
            self.canvas.discs(shown, radius * self.lens.scale, color)

    def hoops(self, centers: ArrayLike, size: float, color: Color, width: float = 1) -> None:
        """Rings that are marks."""
        self.stamp(centers, self.lens.upright(self.arc((0, 0), self.pixels(size))), color, width)

    def keyholes(self, centers: ArrayLike, size: float, color: Color) -> None:
        if len(shown := self.lens.to_pixels(centers)[self.shows(centers)]):
            self.canvas.discs(shown - (0, 0.4 * size), 0.55 * size, color)
            self.canvas.polygons(list(shown[:, None] + _KEYHOLE_SLOT * size), color)

    def diamonds(self, centers: ArrayLike, size: float, color: Color) -> None:
        if len(shown := self.lens.to_pixels(centers)[self.shows(centers)]):
            self.canvas.polygons(list(shown[:, None] + _DIAMOND * size), color)

    def crosses(self, centers: ArrayLike, size: float, color: Color, width: float = 2) -> None:
        strokes = self.lens.upright(_CROSS * self.pixels(size))
        self.segments(np.reshape(centers, (-1, 1, 1, 2)) + strokes, color, width)

    def tracks(self, centers: ArrayLike, aheads: ArrayLike, color: Color) -> None:
        """A tank's, on both sides of each disc. `aheads` lead from the centres to the fronts."""
        middle, ahead = np.reshape(centers, (-1, 1, 2)), np.reshape(aheads, (-1, 1, 2))
        along, aside = middle + _TRACK[:, :1] * ahead, _TRACK[:, 1:] * ahead[..., ::-1] * (1, -1)
        outlines = np.concatenate([along + aside, along - aside])
        self.fill(outlines, color)
        self.lines(outlines, NIGHT, closed=True)

    def arrows(
        self, tails: ArrayLike, tips: ArrayLike, color: Color, width: float = 1, head: float = 5
    ) -> None:
        start, end = np.reshape(tails, (-1, 2)), np.reshape(tips, (-1, 2))
        back = self.lens.slanted(start - end)
        back = back * self.pixels(head) / np.maximum(np.hypot(*back.T), self.pixels(head))[:, None]
        back, side = self.lens.upright(back), self.lens.upright(back[:, ::-1] * (0.6, -0.6))
        self.segments(np.stack([start, end, end + back + side, end, end + back - side, end], 1), color, width)

    def label(
        self, point: PointLike, text: str, color: Color = WHITE, *, size: int = 12, lift: float = 0
    ) -> None:
        """A tag centred `lift` pixels above a point. One that would cover an earlier tag is left out."""
        if not self.shows(np.asarray(point))[0]:
            return
        (x, y), (width, height) = self.lens.to_pixels(np.asarray(point))[0].tolist(), self.canvas.size
        half_width, half_height = text_width(text, size) / 2 + 3, size / 2 + 2
        x = min(max(x, half_width), width - half_width)
        y = round(min(max(y - lift, half_height), height - half_height))
        left, top, right, bottom = x - half_width, y - half_height, x + half_width, y + half_height
        if any(left < r and l < right and top < b and t < bottom for l, t, r, b in self._labelled):  # noqa: E741
            return
        self._labelled.append((left, top, right, bottom))
        plate = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        self.canvas.polygons([plate], faded(NIGHT, 0.88))
        self.canvas.text(left + 3, y, text, color, size)

    def forget_labels(self) -> None:
        """Let the next tags cover those so far."""
        self._labelled.clear()


def directions(degrees: ArrayLike) -> Coordinates:
    radians = np.radians(degrees)
    return np.stack([np.cos(radians), np.sin(radians)], axis=-1)


def legs_of(line: ArrayLike, *, closed: bool = False) -> Coordinates:
    """The (n, 2, 2) ends of the legs of a line through points."""
    points = np.asarray(line, np.float64).reshape(-1, 2)
    if closed:
        points = np.concatenate([points, points[:1]])
    return np.stack([points[:-1], points[1:]], axis=1)


def _dashes(segments: Coordinates) -> Coordinates:
    dashes = []
    for start, end in segments:
        length = max(float(np.hypot(*(end - start))), 1e-9)
        firsts = np.arange(0, length, _DASH + _GAP)
        shares = np.stack([firsts, np.minimum(firsts + _DASH, length)], axis=1) / length
        dashes.append(start + shares[..., None] * (end - start))
    return np.concatenate(dashes)
