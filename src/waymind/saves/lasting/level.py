"""The level as edited. Its ground is read before there is a world, and the rest once agents have handles."""

import math

import numpy as np

from waymind.core import checks
from waymind.core.affine import IDENTITY, Affine
from waymind.core.errors import bad_input
from waymind.core.limits import MAX_AREAS, MAX_MAGNITUDE, MAX_TRAVERSALS
from waymind.level.areas import Area, rect_of
from waymind.level.areas.table import AreaTable
from waymind.level.frame import Frame
from waymind.level.grid import BEFORE_ANY_EDIT
from waymind.level.lamps import Lamp
from waymind.level.level import Level, grid_of
from waymind.level.obstacles import Obstacle, cells_of, is_held_open
from waymind.level.shapes import Link, Marker, Markers, Shape
from waymind.level.traversals import Traversal
from waymind.saves.lasting.cells import cells_record, fill_cells, terrain_in, terrain_record
from waymind.saves.reader import Reader
from waymind.saves.records import Fields, Record, patch_record, rect_record
from waymind.saves.spans import COUNT, FINITE, require
from waymind.saves.values.encoding import At
from waymind.saves.values.instances import blank_of
from waymind.saves.values.names import Names
from waymind.saves.writer import Writer

LEVEL_ATTRIBUTES = frozenset(vars(Level(1, 1)))


def write_level(out: Writer) -> None:
    level, grid = out.state.level, out.state.grid
    sizes = {name: getattr(level, name) for name in ("columns", "rows", "cell_size", "tile_size")}
    frame = Record(sizes, origin=tuple(level.origin), type=out.name_of(type(level), Level))
    if level._projection != IDENTITY:
        frame["projection"] = Record((name, tuple(xy)) for name, xy in level._projection._asdict().items())
    out.section("frame", frame)
    areas = level.areas.values()
    out.section(
        "ground",
        Record(
            traversals=tuple(grid.stacks.traversals.known),
            paints=tuple(map(terrain_record, level._terrains.values())),
            cells=cells_record(grid, with_obstacles=False),
            areas=tuple(
                Record(name=a.name, rect=rect_record(rect_of(a)), origin=a._own_origin) for a in areas
            ),
        ),
    )
    out.extend_section("obstacles", [obstacle_record(each, is_removed=False) for each in level.obstacles()])
    out.section(
        "level",
        Record(
            version=level.version,
            next_obstacle_id=level._next_id,
            ambient_light=level.ambient_light,
            markers=At("level.markers", tuple(_checked_markers(level.markers))),
            area_markers=tuple(At(f"level.areas[{a.name!r}].markers", tuple(a.markers)) for a in areas),
        ),
    )


def obstacle_record(obstacle: Obstacle, *, is_removed: bool) -> Record:
    return Record(
        id=obstacle.id,
        shape=At(f"the shape of {obstacle!r}", obstacle.shape),
        angle=obstacle._angle,
        cells=patch_record(cells_of(obstacle)),
        enabled=obstacle.enabled,
        held_open=is_held_open(obstacle),
        removed=is_removed,
    )


def new_level(frame: Fields, names: Names) -> Level:
    """From a section that holds nothing but plain JSON."""
    level: Level = blank_of(Level if frame["type"] is None else names.of_game(frame["type"]), Level)
    sizes = (frame[name] for name in ("columns", "rows", "cell_size", "origin"))
    Level.__init__(level, *sizes, tile_size=frame["tile_size"])
    if "projection" in frame.keys():  # noqa: SIM118
        level._projection = _projection_in(frame.record("projection"))
    return level


def read_ground(part: Reader) -> None:
    level, fields = part.cast.level, part.section("ground")
    grid, traversals = grid_of(level), fields.all_of("traversals", Traversal)
    checks.whole(len(traversals), "the number of traversals", least=1, limit=MAX_TRAVERSALS)
    grid.stacks.traversals.known = traversals
    level._terrains = {terrain.name: terrain for terrain in map(terrain_in, fields.records("paints"))}
    areas = [
        Area(level, area.of("name", str), area.rect("rect", grid.frame), area.point("origin", FINITE, FINITE))
        for area in fields.records("areas")
    ]
    level._areas = _table_of(areas, grid.frame)
    fill_cells(grid, fields.record("cells"), level._areas.ids)


def read_obstacles(part: Reader) -> None:
    level, records = part.cast.level, part.records("obstacles")
    fields = part.section("level")
    level._next_id, level.ambient_light = fields.number("next_obstacle_id", COUNT), fields["ambient_light"]
    for record in records:
        _lay(part.cast.obstacle(record["id"]), record, level)
    level._obstacles = dict(sorted(level._obstacles.items()))
    level.markers = _checked_markers(fields.of("markers", tuple))
    of_areas = fields.all_of("area_markers", tuple)
    require(len(of_areas) == len(level.areas), "each area must have its markers")
    for area, markers in zip(level.areas.values(), of_areas, strict=True):
        area._markers = Markers(_checked_markers(markers))
    grid = grid_of(level)
    grid.forget_edits(fields.number("version", COUNT))
    sim = part.cast.sim
    sim._locomotion._old_states[:], sim._locomotion._old_version = grid.states, BEFORE_ANY_EDIT


def _lay(blank: Obstacle, fields: Fields, level: Level) -> None:
    grid, shape = grid_of(level), fields["shape"]
    require(not vars(blank) and fields["id"] < level._next_id, "each obstacle must have an id of its own")
    if not isinstance(shape, Shape | Link | Lamp):
        raise bad_input(f"{fields.name}.shape", "a shape, a link or a lamp", shape)
    cells = fields.patch("cells", grid.frame)
    require((cells is not None) == isinstance(shape, Shape), "a shape, and nothing else, must have cells")
    Obstacle.__init__(blank, grid, fields["id"], shape, cells)
    blank._angle = checks.number(fields["angle"], f"{fields.name}.angle")
    if not fields.flag("removed"):
        level._obstacles[blank.id] = blank
        blank._lay()
        blank._switch(fields.flag("enabled"), by_game=fields.flag("held_open"))


def _projection_in(fields: Fields) -> Affine:
    projection = Affine(*(fields.point(name, FINITE, FINITE) for name in Affine._fields))
    require(abs(projection.determinant) >= 1 / MAX_MAGNITUDE, "the projection must not flatten the ground")
    return projection


def _table_of(areas: list[Area], frame: Frame) -> AreaTable:
    checks.whole(len(areas), "the number of areas", limit=MAX_AREAS)
    sizes, names = [math.prod(rect_of(area).shape) for area in areas], {area.name for area in areas}
    require(all(sizes) and len(names) == len(areas), "each area must have cells, and its own name")
    require(sum(sizes) <= frame.rows * frame.columns, "areas must not overlap")
    table = AreaTable(areas, frame)
    require(np.count_nonzero(table.ids) == sum(sizes), "areas must not overlap")
    return table


def _checked_markers(markers: tuple[object, ...]) -> tuple[Marker, ...]:
    checked = tuple(checks.instance(marker, "each of level.markers", Marker) for marker in markers)
    for marker in checked:
        checks.instance(marker.name, "a marker's name", str)
        checks.instance(marker.class_, "a marker's class", str)
    return checked
