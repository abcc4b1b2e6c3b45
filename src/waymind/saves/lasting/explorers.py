"""The map of each agent that plans on what it has seen: what it knows, and what it wrongly believes."""

import numpy as np

from waymind.core.arrays import new_table
from waymind.level.doors import Door, Swing
from waymind.level.grid import BEFORE_ANY_EDIT, LinkRow
from waymind.level.rects import Rect
from waymind.level.shapes import Matter
from waymind.saves.lasting.cells import cells_record, fill_cells
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record
from waymind.saves.spans import COUNT, FLAG, MAGNITUDE, index_into, require, table_of
from waymind.saves.writer import Writer
from waymind.world.exploration import Explorer

_OF_A_LINK = {"cost": MAGNITUDE, "height": MAGNITUDE, "one_way": FLAG, "is_instant": FLAG, "obstacle": COUNT}
_ENDS = "start_x", "start_y", "end_x", "end_y"


def write_explorers(out: Writer) -> None:
    explorers = out.sim._explorers.by_slot.items()
    out.section("explorers", tuple(_record(each, agent=out.agent_at(slot)) for slot, each in explorers))


def read_explorers(part: Reader) -> None:
    cast = part.cast
    explorers = cast.sim._explorers.by_slot
    for fields in part.records("explorers"):
        explorers[cast.slot_of(fields)] = _explorer_in(fields, cast)
    explores = np.flatnonzero(cast.state.tables.routes["explores"]).tolist()
    require(sorted(explorers) == explores, "just those who do not know the level must have a map")


def _record(explorer: Explorer, **others: object) -> Record:
    beliefs, doors = explorer._beliefs, explorer._link_doors.items()
    return Record(
        others,
        explored=explorer.explored,
        cells=cells_record(beliefs, with_obstacles=True),
        obstacles=tuple(Record(id=its_id, matter=matter) for its_id, matter in explorer._obstacles.items()),
        links=table_of({name: beliefs.links[name] for name in (*_ENDS, "traversal", *_OF_A_LINK)}),
        doors=tuple(Record(link=link, door=swing.door, is_open=swing.opens) for link, swing in doors),
    )


def _explorer_in(fields: Fields, cast: Cast) -> Explorer:
    grid, explorer = cast.state.grid, Explorer(cast.state.grid)
    beliefs, frame = explorer._beliefs, grid.frame
    explorer.explored = fields.array("explored", FLAG, frame.shape)
    explorer._obstacles = {
        each.number("id", COUNT): each.of("matter", Matter) for each in fields.records("obstacles")
    }
    for obstacle, matter in explorer._obstacles.items():
        beliefs.admit(obstacle, matter, Rect(0, 0, frame.columns, frame.rows))
    fill_cells(beliefs, fields.record("cells"), grid.area_ids, explorer._obstacles)
    spans = cast.extent.on_level("start_") | cast.extent.on_level("end_") | _OF_A_LINK
    spans["traversal"] = index_into(len(grid.stacks.traversals.known))
    links = fields.table("links", spans)
    require(np.diff(links["obstacle"]) > 0, "links must be listed in the order of their ids")
    beliefs.links = new_table(LinkRow, len(links["obstacle"]))
    for name, column in links.items():
        beliefs.links[name] = column
    for door in fields.records("doors"):
        link = door.number("link", COUNT)
        explorer._link_doors[link] = Swing(door.of("door", Door), door.flag("is_open"))
        if link in links["obstacle"]:
            beliefs.swing_link(link, explorer._link_doors[link])
    explorer._reviewed_version, explorer._links_version = beliefs.version, BEFORE_ANY_EDIT
    return explorer
