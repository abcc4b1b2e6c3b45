"""The level, as its users see and edit it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.affine import IDENTITY, Affine
from waymind.core.atomic import see_through
from waymind.core.errors import RemovedError, bad_input
from waymind.core.limits import MAX_AGENTS, MAX_SIDE
from waymind.core.vec2 import Cell, PointLike, Vec2
from waymind.level.area_ids import area_id_at
from waymind.level.areas import Area, rect_of
from waymind.level.areas.joining import checked_parts, join
from waymind.level.areas.table import AreaTable
from waymind.level.body import Body, body_or_default, radius_in_cells
from waymind.level.doors import Door
from waymind.level.frame import Frame
from waymind.level.grid import Grid
from waymind.level.lamps import Lamp
from waymind.level.obstacles import Obstacle, cells_under
from waymind.level.raster import patch_of
from waymind.level.rects import Patch, Rect, blocks_of, runs_of
from waymind.level.sampling import generator_of, scatter
from waymind.level.shapes import Box, Link, Marker, Markers, Matter, Shape, door_of, name_test, placed
from waymind.level.stacks import FREE, PLAIN, WALL, Terrain
from waymind.level.text import Legend, read_drawing, read_legend
from waymind.level.traversals import Traversal


class Level:
    """A grid of cells that sight, routes and motion all read. The very next query sees an edit.

    Args:
        columns: Its width in cells.
        rows: Its height in cells.
        cell_size: The side of a cell in world units.
        origin: Where cell (0, 0) starts.
        tile_size: What default lengths scale with, if that is not the cell.
    """

    def __init__(
        self,
        columns: int,
        rows: int,
        cell_size: float = 1.0,
        origin: PointLike = (0, 0),
        *,
        tile_size: float | None = None,
    ) -> None:
        frame = Frame(
            checks.whole(columns, "columns", least=1, limit=MAX_SIDE),
            checks.whole(rows, "rows", least=1, limit=MAX_SIDE),
            checks.positive(cell_size, "cell_size"),
            checks.point(origin, "origin"),
            checks.positive(cell_size if tile_size is None else tile_size, "tile_size"),
        )
        self._frame = frame
        self._grid = Grid(frame)
        self._obstacles: dict[int, Obstacle] = {}
        self._terrains: dict[str, Terrain] = {}
        self._next_id = 0
        self._markers = Markers()
        self._projection = IDENTITY  # from the ground to the screen
        self._areas = AreaTable([], frame)

    @classmethod
    def from_array(
        cls,
        walls: ArrayLike,
        cell_size: float = 1.0,
        origin: PointLike = (0, 0),
        *,
        tile_size: float | None = None,
    ) -> Self:
        """A level from a grid indexed `[y, x]`, in which true is a wall."""
        grid = checks.grid(walls, "walls")
        level = cls(grid.shape[1], grid.shape[0], cell_size, origin, tile_size=tile_size)
        level._grid.fill(grid != 0)
        return level

    @classmethod
    def from_text(
        cls, text: str, cell_size: float = 1.0, origin: PointLike = (0, 0), *, legend: Legend | None = None
    ) -> Self:
        """A level from a drawing, in which `#` is a wall, and `.` and a space are floor.

        It may be an indented string, whose blank lines and margins are dropped. Otherwise, if it has no
        `.`, every space is floor.

        Args:
            text: One line for each row. Where spaces are floor, a row may leave out those at its end.
            cell_size: The side of a cell in world units.
            origin: Where the first character's cell starts.
            legend: What other characters mean: `"wall"`, `"floor"`, or a dictionary of a `Box`'s
                keywords, of `terrain`, `cost` and `speed`, or of a `marker`'s name. If it has a space
                among its keys, margins are kept. Each block of a `Door` becomes an obstacle, named by
                its character.
        """
        drawing = read_drawing(checks.instance(text, "text", str), read_legend(legend))
        rows, columns = drawing.codes.shape
        level = cls(columns, rows, cell_size, origin)
        walls = [code for code, symbol in drawing.symbols.items() if symbol.matter == WALL]
        level._grid.fill(np.isin(drawing.codes, walls))
        for code, (matter, terrain, _) in drawing.symbols.items():
            if matter and door_of(matter):
                for block in blocks_of(runs_of(drawing.codes == code)):
                    add_block(level, block, matter, chr(code))
            elif matter and matter != WALL:
                level.set_cells(drawing.codes == code, **vars(matter))
            if terrain:
                level.paint(terrain.name, drawing.codes == code, terrain.cost, terrain.speed)
        level.markers = tuple(
            Marker(index, name, "", level.center_of_cell((column, row)))
            for index, (column, row, name) in enumerate(drawing.markers())
        )
        return level

    @classmethod
    def join(cls, levels: "Mapping[str, Level] | Iterable[tuple[str, Level]]") -> Self:
        """One level whose `areas` are copies of some others, by name. Add links to lead between them.

        All must have one cell size. The tile size, the ambient light and `to_screen` are the first one's.
        One that was itself joined brings its own areas, under their own names.
        """
        return join(cls, checked_parts(levels, Level))

    def __repr__(self) -> str:
        return f"<Level of {self.columns} x {self.rows} cells of size {self.cell_size:g}>"

    @property
    def columns(self) -> int:
        """The width in cells."""
        return self._frame.columns

    @property
    def rows(self) -> int:
        """The height in cells."""
        return self._frame.rows

    @property
    def cell_size(self) -> float:
        """The side of a cell in world units."""
        return self._frame.cell_size

    @property
    def tile_size(self) -> float:
        """What default lengths scale with: the side of a cell before any subdividing."""
        return self._frame.tile_size

    @property
    def origin(self) -> Vec2:
        """Where cell (0, 0) starts."""
        return self._frame.origin

    @property
    def size(self) -> Vec2:
        """The width and height in world units."""
        return Vec2(self.columns, self.rows) * self.cell_size

    @property
    def version(self) -> int:
        """A number that grows with every edit but those of light, to tell when a picture is out of date."""
        return self._grid.version

    @property
    def cell_states(self) -> NDArray[np.uint8]:
        """A new `[y, x]` grid: 0 is free, 1 blocked, and 2 crossed by a traversal."""
        return self._grid.states.copy()

    @property
    def cell_costs(self) -> NDArray[np.float64]:
        """A new `[y, x]` grid of terrain costs."""
        return np.asarray(self._grid.stacks.costs()[self._grid.stack_ids])

    @property
    def ambient_light(self) -> float:
        """The light that is everywhere, from 0 to 1. It can be set. Lamps matter only while it is under 1."""
        return self._grid.lighting.ambient

    @ambient_light.setter
    def ambient_light(self, light: float) -> None:
        self._grid.lighting.set_ambient(checks.between(light, "ambient_light", 0, 1))

    @property
    def markers(self) -> Markers:
        """A tuple of the named places of its file. `markers(name, class_=...)` picks some, with wildcards."""
        return self._markers

    @markers.setter
    def markers(self, markers: Iterable[Marker]) -> None:
        self._markers = Markers(markers)

    @property
    def areas(self) -> Mapping[str, Area]:
        """The maps that it was joined from, or those of a world file, by name. Any other level has none."""
        return self._areas.by_name

    def area_at(self, point: PointLike) -> Area | None:
        """The area that holds a point, or `None`."""
        return self._areas.at(*self._frame.to_cells(point, "point"))

    def to_screen(self, point: Any) -> Any:
        """Where the editor shows a point of an isometric map. On any other level, it is the point itself.

        An (n, 2) array gives an array. `scale` and `y_up` hold for the screen as they do for the ground.
        """
        return _projected(self._projection, point, "point")

    def from_screen(self, pixel: Any) -> Any:
        """The point of the ground that `to_screen` puts at a pixel. An (n, 2) array gives an array."""
        return _projected(self._projection.inverse(), pixel, "pixel")

    def contains(self, point: PointLike) -> bool:
        """Whether a point is on the level."""
        x, y = self._frame.to_cells(point, "point")
        return 0 <= x < self.columns and 0 <= y < self.rows

    def cell_at(self, point: PointLike) -> Cell:
        """The (column, row) that holds a point."""
        x, y = self._frame.locate(point, "point")
        return int(x), int(y)

    def center_of_cell(self, cell: PointLike) -> Vec2:
        """The point in the middle of a (column, row)."""
        column, row = self._frame.locate_cell(cell, "cell")
        return self._frame.to_world(column + 0.5, row + 0.5)

    def is_free(self, point: PointLike) -> bool:
        """Whether a point is on ground that can be walked. Off the level, it is not."""
        return self.contains(point) and bool(self._grid.states[self.cell_at(point)[::-1]] == FREE)

    def nearest_free(self, point: PointLike) -> Vec2 | None:
        """The point itself if it is free, or else the nearest centre of a free cell.

        The point may be off the level. The answer is in its area or one that is open to that, and `None`
        only if no cell there is free.
        """
        if self.is_free(point):
            return checks.point(point, "point")
        cell = self._areas.nearest_free_cell(self._grid.states, *self._frame.to_cells(point, "point"))
        return None if cell is None else self.center_of_cell(cell)

    def random_points(
        self,
        n: int,
        seed: int | np.random.Generator = 0,
        body: Body | None = None,
        inside: Shape | Area | ArrayLike | None = None,
        spacing: float = 0,
    ) -> NDArray[np.float64]:
        """(n, 2) points, drawn evenly from wherever a body fits. It raises if it finds no room for them all.

        Args:
            n: How many.
            seed: A number, or a NumPy generator to draw from.
            body: Whose radius must clear the walls. By default that of `Body()`.
            inside: A shape, an area, or a boolean `[y, x]` grid to keep to. By default, the whole level.
            spacing: The least distance between two points in one area.
        """
        count, frame = checks.whole(n, "n", limit=MAX_AGENTS), self._frame
        radius = radius_in_cells(body_or_default(body), frame)
        gap = checks.non_negative(spacing, "spacing") / frame.cell_size
        points = scatter(self._grid, count, generator_of(seed), self._region_of(inside), radius, gap)
        return frame.many_to_world(points)

    def add(self, shape: Shape | Link | Lamp) -> Obstacle:
        """Lay a `Box`, `Circle`, `Polygon`, `Link` or `Lamp` on the level, and return a handle on it."""
        if not isinstance(shape, Shape | Link | Lamp):
            raise bad_input("shape", "a Box, Circle, Polygon, Link or Lamp", shape)
        return self._add(shape, None)

    def move(self, obstacle: Obstacle, center: PointLike | None = None, angle: float | None = None) -> None:
        """Give an obstacle another centre, another angle or both."""
        shape = self._own(obstacle).shape
        if isinstance(shape, Link):
            raise bad_input("obstacle", "a shape: to move a link, remove it and add another", obstacle)
        if isinstance(shape, Lamp):
            center = shape.center if center is None else center
            facing = shape.facing if angle is None else checks.number(angle, "angle")
            obstacle._carry(replace(shape, center=checks.point(center, "center"), facing=facing))
        else:
            moved = placed(shape, center, angle, obstacle.angle)
            obstacle._reshape(moved, obstacle.angle if angle is None else float(angle))

    def set_enabled(self, obstacle: Obstacle, enabled: bool) -> None:
        """Switch an obstacle off or on, as a door opens or shuts."""
        own, enabled = self._own(obstacle), checks.flag(enabled, "enabled")
        see_through(lambda: own._switch(enabled, by_game=True))

    def set_door(self, obstacle: Obstacle, door: Door) -> None:
        """Make a shape or an instant link this door, as to lock or unlock it. It stays as open as it is."""
        self._own(obstacle)._set_door(checks.instance(door, "door", Door))

    def remove(self, obstacle: Obstacle) -> None:
        """Take an obstacle away for good, restoring what lay under it."""
        self._own(obstacle)

        def take_away() -> None:
            obstacle._lift()
            self._obstacles.pop(obstacle.id, None)

        see_through(take_away)

    def obstacles(self, name: str | None = None) -> list[Obstacle]:
        """The obstacles, links and lamps in order of adding. `name` may hold the wildcards `*` and `?`."""
        if name is None:
            return list(self._obstacles.values())
        has_name = name_test(name, "name")
        return [obstacle for obstacle in self._obstacles.values() if has_name(obstacle.name)]

    def set_cells(
        self,
        where: Shape | ArrayLike,
        blocks_movement: bool = False,
        blocks_sight: bool = False,
        *,
        height: float = np.inf,
        base: float = 0.0,
        traversal: str | Traversal | None = None,
    ) -> None:
        """Dig or build the ground in a cell, under a shape, or where a boolean grid is true.

        The keywords mean what they do for a `Box`. Obstacles lie on top of the ground, and stay.
        """
        patch = self._patch_of(where)
        if isinstance(traversal, Door):
            raise bad_input("traversal", "no Door: that goes on a shape, with `level.add`", traversal)
        ground = Matter(
            blocks_movement=blocks_movement,
            blocks_sight=blocks_sight,
            height=height,
            base=base,
            traversal=traversal,
        )
        if traversal is not None:
            self._grid.stacks.traversals.index(traversal)
        self._grid.edit(patch, lambda stack: stack._replace(ground=ground))

    def paint(
        self, name: str, where: Shape | ArrayLike, cost: float | None = None, speed: float | None = None
    ) -> None:
        """Lay a terrain in a cell, under a shape, or where a boolean grid is true.

        Args:
            name: What `Body.costs` calls it.
            where: The cells to paint. Their old terrain is replaced.
            cost: What a route pays for each unit of length on it. Plain ground costs 1, and infinity
                keeps routes off. By default, what this name was last painted with, or else 1.
            speed: The share of their top speed that bodies reach on it, with the same default.
        """
        last = self._terrains.get(checks.instance(name, "name", str), PLAIN)
        terrain = Terrain(
            name,
            last.cost if cost is None else checks.positive(cost, "cost", infinite=True),
            last.speed if speed is None else checks.positive(speed, "speed"),
        )
        self._grid.edit(self._patch_of(where), lambda stack: stack._replace(terrain=terrain))
        self._terrains[name] = terrain

    def define(self, traversal: Traversal) -> None:
        """Make a traversal's name known before any obstacle uses it. Adding one does this too."""
        self._grid.stacks.traversals.index(checks.instance(traversal, "traversal", Traversal))

    def _patch_of(self, where: Shape | ArrayLike) -> Patch:
        return cells_under(where, self._grid) if isinstance(where, Shape) else patch_of(where, self._frame)

    def _region_of(self, inside: Shape | Area | ArrayLike | None) -> Shape | Patch:
        if isinstance(inside, Shape):
            return inside
        if inside is not None and not isinstance(inside, Area):
            return patch_of(inside, self._frame, "inside")
        if inside and inside.level is not self:
            raise bad_input("inside", "an area of this level, and not of another", inside.name)
        rect = rect_of(inside) if inside else Rect(0, 0, self.columns, self.rows)
        return Patch(rect, np.ones(rect.shape, np.bool_))

    def _add(self, shape: Shape | Link | Lamp, cells: Patch | None) -> Obstacle:
        obstacle = Obstacle(self._grid, self._next_id, shape, cells)

        def lay() -> None:
            obstacle._lay()
            self._obstacles[obstacle.id], self._next_id = obstacle, obstacle.id + 1

        see_through(lay)
        return obstacle

    def _own(self, obstacle: Obstacle) -> Obstacle:
        if checks.instance(obstacle, "obstacle", Obstacle)._grid is not self._grid:
            raise bad_input("obstacle", "one of this level's", obstacle)
        if obstacle.id not in self._obstacles:
            raise RemovedError(f"{obstacle!r} has been removed from the level")
        return obstacle


def _projected(projection: Affine, points: Any, name: str) -> Any:
    if checks.is_one_point(points):
        return projection(checks.point(points, name))
    return projection.of_many(checks.points(points, name))


def projection_of(level: Level) -> Affine:
    """From the ground to the screen. It is the identity unless the level is isometric."""
    return level._projection


def set_projection(level: Level, projection: Affine) -> None:
    level._projection = projection


def grid_of(level: Any) -> Grid:
    """The arrays behind a user's level, for the layers above."""
    return checks.instance(level, "level", Level)._grid


def share_area(level: Level, one: PointLike, other: PointLike) -> bool:
    """Whether two points are in one area, or in areas that are open to each other."""
    first, second = (
        area_id_at(level._grid.area_ids, *level._frame.to_cells(at, "point")) for at in (one, other)
    )
    return first == second


def add_obstacle(level: Level, shape: Shape | Link | Lamp, cells: Patch | None = None) -> Obstacle:
    """A loader may say which cells the shape covers until it is moved."""
    return level._add(shape, cells)


def add_block(level: Level, block: Rect, matter: Matter, name: str = "") -> None:
    """A box over a rectangle of cells."""
    left, top, right, bottom = block
    center = level._frame.to_world((left + right) / 2, (top + bottom) / 2)
    level.add(Box(center, Vec2(right - left, bottom - top) * level.cell_size, name=name, **vars(matter)))


def own_obstacle(level: Level, obstacle: Obstacle) -> Obstacle:
    """A user's obstacle, which must be in this level."""
    return level._own(obstacle)


def obstacle_count(level: Level) -> int:
    return len(level._obstacles)


def obstacle_of(level: Level, obstacle_id: int) -> Obstacle | None:
    """The handle for an id from a kernel, or `None` for plain ground or a removed obstacle."""
    return level._obstacles.get(obstacle_id)
