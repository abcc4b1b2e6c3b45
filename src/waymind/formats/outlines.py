"""The outlines that editors draw, kept exact through any scaling, turning and mirroring."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from waymind.core.affine import IDENTITY, ZERO, Affine
from waymind.core.vec2 import Vec2
from waymind.level.shapes import Box, Circle, Polygon, Shape

_ARC_STEP = 10  # degrees between the points that stand for a curve
_DIGITS = 9


class Outline(NamedTuple):
    """A figure and its place. Before it is placed, a box or an ellipse is of size 1 about the origin."""

    kind: Literal["point", "box", "ellipse", "polygon", "polyline"]
    place: Affine = IDENTITY
    points: tuple[Vec2, ...] = ()

    def moved(self, change: Affine) -> Outline:
        return self._replace(place=self.place.then(change))

    def corners(self) -> list[Vec2]:
        """The points of a polygon that follows it."""
        own = {"point": (ZERO,), "box": _SQUARE, "ellipse": _DISC}.get(self.kind, self.points)
        return [self.place(point) for point in own]

    def position(self) -> Vec2:
        """Its centre, or the first point of a line."""
        if self.kind == "polyline":
            return self.place(self.points[0])
        return self.place.origin if self.kind == "point" else self.shape().center

    def shape(self, **matter: Any) -> Shape:
        """The simplest shape that it is. A point has none."""
        across, down, center = self.place
        size = Vec2(across.length, down.length)
        square_cornered = abs(across.dot(down)) <= 1e-9 * size.x * size.y
        if self.kind == "box" and square_cornered:
            angle = across.angle if size.x else down.angle - 90
            return Box(center, size, round(angle, _DIGITS) + 0.0, **matter)
        if self.kind == "ellipse" and square_cornered and abs(size.x - size.y) <= 1e-9 * size.x:
            return Circle(center, size.x / 2, **matter)
        return Polygon(self.corners(), closed=self.kind != "polyline", **matter)


def filling(kind: Literal["box", "ellipse"], corner: Vec2, size: Vec2) -> Outline:
    """The figure that fills a rectangle. With no size, it is a point."""
    return Outline(kind if any(size) else "point", Affine.scaling(size, corner + size / 2))


def through(points: list[Vec2], closed: bool) -> Outline:
    """A polygon or a polyline, or what is left of one with too few points."""
    if len(points) < 2:
        return Outline("point", Affine(origin=points[0] if points else ZERO))
    return Outline("polygon" if closed and len(points) > 2 else "polyline", points=tuple(points))


def capsule(size: Vec2) -> Outline:
    """A rectangle whose short sides are half circles."""
    if size.x == size.y:
        return filling("ellipse", ZERO, size)
    radius, heading = min(size) / 2, 0 if size.x > size.y else 90
    reach = Vec2.from_angle(heading, max(size) / 2 - radius)
    end = [reach + Vec2.from_angle(heading + turn, radius) for turn in range(-90, 91, _ARC_STEP)]
    return through([size / 2 + point * side for side in (1, -1) for point in end], closed=True)


_SQUARE = (Vec2(-0.5, -0.5), Vec2(0.5, -0.5), Vec2(0.5, 0.5), Vec2(-0.5, 0.5))
_DISC = tuple(Vec2.from_angle(angle, 0.5) for angle in range(0, 360, _ARC_STEP))
