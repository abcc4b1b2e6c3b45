"""The attributes that a game has set on its obstacles and areas."""

from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.level.areas import Area
from waymind.level.level import Level, grid_of
from waymind.level.obstacles import Obstacle
from waymind.level.rects import Rect
from waymind.level.shapes import Circle
from waymind.saves.reader import Reader
from waymind.saves.records import Record
from waymind.saves.values.encoding import At
from waymind.saves.values.instances import restore, state_of
from waymind.saves.writer import Writer

OUR_ATTRIBUTES: dict[type, frozenset[str]] = {
    Obstacle: frozenset(vars(Obstacle(grid_of(Level(1, 1)), 0, Circle((0, 0), 1), None))),
    Area: frozenset(vars(Area(Level(1, 1), "", Rect(0, 0, 1, 1), Vec2(0, 0)))),
}


def write_attributes(out: Writer) -> None:
    owners: list[Obstacle | Area] = [*out.world.level.obstacles(), *out.world.level.areas.values()]
    given = [each for each in owners if vars(each).keys() - OUR_ATTRIBUTES[type(each)]]
    out.extend_section("attributes", [attributes_record(each) for each in given])


def attributes_record(owner: Obstacle | Area) -> Record:
    return Record(owner=owner, state=At(repr(owner), state_of(owner, OUR_ATTRIBUTES[type(owner)])))


def read_attributes(part: Reader) -> None:
    for fields in part.records("attributes"):
        owner = fields["owner"]
        if type(owner) not in OUR_ATTRIBUTES:
            raise bad_input(f"{fields.name}.owner", "an obstacle or an area", owner)
        restore(owner, fields["state"], OUR_ATTRIBUTES[type(owner)])
