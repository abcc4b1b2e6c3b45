"""Obstacles: the shapes, links and lamps that lie on a level's ground and can be taken off it again."""

from dataclasses import replace

from waymind.core.arrays import as_table
from waymind.core.atomic import see_through
from waymind.core.errors import OffLevelError, bad_input
from waymind.level.area_ids import NO_AREA, area_id_at
from waymind.level.doors import Door, Swing
from waymind.level.grid import Grid, LinkRow, Links
from waymind.level.lamps import Lamp
from waymind.level.raster import rasterize
from waymind.level.rects import Patch
from waymind.level.shapes import Box, Circle, Link, Shape, door_of
from waymind.level.traversals import PLAIN_LINK, Traversal


class Obstacle:
    """A handle on a shape, a link or a lamp in a level, from `level.add`. Change it through the level."""

    def __init__(self, grid: Grid, obstacle_id: int, shape: Shape | Link | Lamp, patch: Patch | None) -> None:
        self._grid = grid
        self._id = obstacle_id
        self._shape = shape
        self._angle = shape.angle if isinstance(shape, Box) else 0.0
        self._enabled = False
        self._patch = patch
        self._is_held_open = False  # by the game, so that no world shuts it

    @property
    def id(self) -> int:
        """A number that no other obstacle of its level ever has."""
        return self._id

    @property
    def shape(self) -> Shape | Link | Lamp:
        """The `Box`, `Circle`, `Polygon`, `Link` or `Lamp`, where it is now."""
        return self._shape

    @property
    def name(self) -> str:
        """The shape's name."""
        return self._shape.name

    @property
    def angle(self) -> float:
        """A box's angle, a lamp's facing, or how far another shape has been turned since it was added."""
        return self._shape.facing if isinstance(self._shape, Lamp) else self._angle

    @property
    def enabled(self) -> bool:
        """False while it is switched off, as an open door is, and after its removal."""
        return self._enabled

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Obstacle {self._id}: {type(self._shape).__name__}{name}>"

    def _lay(self, swing: Swing | None = None) -> None:
        """This, `_lift` and `_switch` may be repeated from any point."""
        grid, shape = self._grid, self._shape
        if isinstance(shape, Lamp):
            grid.lighting.light(self._id, shape, grid.frame)
        elif isinstance(shape, Link):
            grid.add_link(_row_of(shape, self._id, grid))
            if door := door_of(shape):
                grid.swing_link(self._id, Swing(door, opens=False))
        else:
            self._patch = self._patch or cells_under(shape, grid)
            if isinstance(shape.traversal, str | Traversal):
                grid.stacks.traversals.index(shape.traversal)
            grid.lay(self._id, shape, self._patch, swing)
        self._enabled = True

    def _lift(self, swing: Swing | None = None) -> None:
        """The link of a door is still there when the door is open, and goes only with this."""
        grid, shape = self._grid, self._shape
        if isinstance(shape, Lamp):
            grid.lighting.put_out(self._id)
        elif isinstance(shape, Link):
            if (door := door_of(shape)) and self._id in grid.links["obstacle"]:
                grid.swing_link(self._id, Swing(door, opens=True))
            grid.remove_link(self._id)
        elif self._patch and self._enabled:
            grid.lift(self._id, shape, self._patch, swing)
        self._enabled = False

    def _switch(self, enabled: bool, *, by_game: bool) -> None:
        self._is_held_open = by_game and not enabled
        if enabled == self._enabled:
            return
        door = door_of(self._shape)
        swing = Swing(door, opens=not enabled) if door else None
        if swing and isinstance(self._shape, Link):
            self._grid.swing_link(self._id, swing)
            self._enabled = enabled
        elif enabled:
            self._lay(swing)
        else:
            self._lift(swing)

    def _set_door(self, door: Door) -> None:
        if isinstance(self._shape, Lamp):
            raise bad_input("obstacle", "a shape or an instant link", self)
        shape, was_enabled, is_held_open = (
            replace(self._shape, traversal=door),
            self._enabled,
            self._is_held_open,
        )

        def refit() -> None:
            self._grid.moves += 1
            self._lift()
            self._shape = shape
            if was_enabled or isinstance(shape, Link):
                self._lay()
            self._switch(was_enabled, by_game=is_held_open)

        if shape != self._shape:
            see_through(refit)

    def _carry(self, lamp: Lamp) -> None:
        frame = self._grid.frame
        frame.locate(lamp.center, "a lamp's center")

        def move() -> None:
            self._grid.moves += 1
            self._shape = lamp
            if self._enabled:
                self._lay()

        if lamp != self._shape:
            see_through(move)

    def _reshape(self, shape: Shape, angle: float) -> None:
        patch = cells_under(shape, self._grid)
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
    """The cells that it covers, or `None` for a link or a lamp."""
    return obstacle._patch


def footprint_of(obstacle: Obstacle) -> Shape | Link:
    """Its shape. A lamp is just a point."""
    shape = obstacle.shape
    return Circle(shape.center, 0) if isinstance(shape, Lamp) else shape


def swing_door(door: Obstacle, *, opens: bool) -> None:
    """For an agent, and not for the game."""
    door._switch(not opens, by_game=False)


def is_held_open(door: Obstacle) -> bool:
    return door._is_held_open


def cells_under(shape: Shape, grid: Grid) -> Patch:
    """A shape stays in the area that holds its centre."""
    rect, mask = rasterize(shape, grid.frame)
    if area := area_id_at(grid.area_ids, *grid.frame.to_cells(shape.center, "center")):
        mask = mask & (grid.area_ids[rect.slices] == area)
    return Patch(rect, mask).trimmed()


def _row_of(link: Link, obstacle: int, grid: Grid) -> Links:
    frame, areas = grid.frame, set()
    ends: list[float] = []
    for point, name in (link.start, "a link's start"), (link.end, "a link's end"):
        ends += frame.locate(point, name)
        areas.add(area_id_at(grid.area_ids, *ends[-2:]))
        if grid.area_count and NO_AREA in areas:
            raise bad_input(name, "in one of the level's areas", point, OffLevelError)
    is_instant = link.instant or len(areas) > 1
    cost = (
        link.cost or (frame.tile_size if is_instant else link.start.distance_to(link.end))
    ) / frame.cell_size
    index = grid.stacks.traversals.index(
        link.traversal if isinstance(link.traversal, str | Traversal) else PLAIN_LINK
    )
    return as_table(LinkRow, [(*ends, cost, link.height, link.one_way, index, is_instant, 0, 0, 0, obstacle)])
