"""Obstacles: the shapes and links that lie on a level's ground and can be taken off it again."""

from waymind.core.arrays import as_table
from waymind.core.atomic import see_through
from waymind.level.grid import Grid, LinkRow
from waymind.level.raster import rasterize
from waymind.level.rects import Patch
from waymind.level.shapes import Box, Link, Shape
from waymind.level.traversals import PLAIN_LINK


class Obstacle:
    """A handle on a shape or a link in a level, from `level.add`. Change it through the level."""

    def __init__(self, grid: Grid, obstacle_id: int, shape: Shape | Link, patch: Patch | None) -> None:
        self._grid = grid
        self._id = obstacle_id
        self._shape = shape
        self._angle = shape.angle if isinstance(shape, Box) else 0.0
        self._enabled = False
        self._patch = patch

    @property
    def id(self) -> int:
        """A number that no other obstacle of its level ever has."""
        return self._id

    @property
    def shape(self) -> Shape | Link:
        """The `Box`, `Circle`, `Polygon` or `Link`, where it is now."""
        return self._shape

    @property
    def name(self) -> str:
        """The shape's name."""
        return self._shape.name

    @property
    def angle(self) -> float:
        """A box's angle, or how far another shape has been turned since it was added."""
        return self._angle

    @property
    def enabled(self) -> bool:
        """False while it is switched off, as an open door is, and after its removal."""
        return self._enabled

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Obstacle {self._id}: {type(self._shape).__name__}{name}>"

    def _lay(self) -> None:
        """This and `_lift` may be repeated from any point."""
        grid, shape, own = self._grid, self._shape, self._id
        if isinstance(shape, Link):
            self._lay_link(shape)
        else:
            self._patch = self._patch or rasterize(shape, grid.frame).trimmed()
            if shape.traversal is not None:
                grid.stacks.traversals.index(shape.traversal)
            grid.stacks.admit(own, shape)
            grid.edit(self._patch, lambda s: s._replace(obstacles=tuple(sorted({*s.obstacles, own}))))
        self._enabled = True

    def _lay_link(self, link: Link) -> None:
        frame = self._grid.frame
        ends = (*frame.locate(link.start, "a link's start"), *frame.locate(link.end, "a link's end"))
        cost = (link.cost or link.start.distance_to(link.end)) / frame.cell_size
        traversal = self._grid.stacks.traversals.index(link.traversal or PLAIN_LINK)
        self._grid.add_link(
            as_table(LinkRow, [(*ends, cost, link.height, link.one_way, traversal, self._id)])
        )

    def _lift(self) -> None:
        grid, own = self._grid, self._id
        if self._patch is None:
            grid.remove_link(own)
        else:
            grid.edit(self._patch, lambda s: s._replace(obstacles=tuple(o for o in s.obstacles if o != own)))
            grid.stacks.forget(own)
        self._enabled = False

    def _reshape(self, shape: Shape, angle: float) -> None:
        patch = rasterize(shape, self._grid.frame).trimmed()
        old = self._patch
        # A move within the same cells is no edit, so that nothing has to catch up with it.
        is_elsewhere = not (old and old.rect == patch.rect and (old.mask == patch.mask).all())
        relay = self._enabled and is_elsewhere

        def move() -> None:
            self._grid.moves += is_elsewhere
            if relay:
                self._lift()
            self._shape, self._angle, self._patch = shape, angle, patch
            if relay:
                self._lay()

        see_through(move)


def cells_of(obstacle: Obstacle) -> Patch | None:
    """The cells that it covers, or `None` for a link."""
    return obstacle._patch
