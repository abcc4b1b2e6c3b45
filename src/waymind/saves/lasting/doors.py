"""The doors that agents are opening or have left open, and the players who wait for one."""

from typing import Any

from waymind.core.arrays import as_table
from waymind.level.level import obstacle_of
from waymind.level.shapes import door_of
from waymind.saves.reader import Cast, Reader
from waymind.saves.records import Fields, Record
from waymind.saves.spans import COUNT, FINITE, MAGNITUDE, require
from waymind.saves.writer import Writer
from waymind.world.doors.swings import Opener, SwingRow, doorways_in
from waymind.world.doors.system import Crosser, OpenDoor, Opening
from waymind.world.handles.agent import Agent

_OF_A_PART = {"due_at": MAGNITUDE, "delay": MAGNITUDE} | dict.fromkeys(
    ["left", "top", "right", "bottom"], FINITE
)


def write_doors(out: Writer) -> None:
    system = out.sim._doors
    parts: dict[int, list[Record]] = {door_id: [] for door_id in system._doors}
    for row in system._swings:
        parts[int(row["obstacle"])].append(Record({name: float(row[name]) for name in _OF_A_PART}))
    # Those that are due together swing in the order of their rows.
    in_order = dict.fromkeys([*system._swings["obstacle"].tolist(), *system._doors])
    doors = tuple(_door_record(out, door_id, system._doors[door_id], parts[door_id]) for door_id in in_order)
    crossers = tuple(
        Record(
            agent_id=agent_id,
            door=door,
            intent=intent if isinstance(intent, bool) else tuple(map(float, intent)),
        )
        for agent_id, (door, intent) in system._crossers.items()
    )
    out.section("doors", Record(doors=doors, crossers=crossers))


def read_doors(part: Reader) -> None:
    cast, fields = part.cast, part.section("doors")
    system, rows = cast.sim._doors, []
    for each in fields.records("doors"):
        door_id = each.number("obstacle", COUNT)
        require(door_id not in system._doors, "each door must be listed once")
        known = system._doors[door_id] = _door_in(each, cast, door_id)
        for swing in each.records("doorway"):
            numbers = (swing.number(name, span) for name, span in _OF_A_PART.items())
            rows.append((door_id, *known.opener, isinstance(known, Opening), *numbers))
    for each in fields.records("crossers"):
        intent = each["intent"] if isinstance(each["intent"], bool) else each.point("intent", FINITE, FINITE)
        system._crossers[each.number("agent_id", COUNT)] = Crosser(each.number("door", COUNT), intent)
    system._swings, system._moves_seen = as_table(SwingRow, rows), -1
    cast.state.doorways = doorways_in(system._swings)
    cast.state.grid.has_doors |= bool(system._doors or system._crossers)  # they may all have been removed


def _door_record(out: Writer, door_id: int, known: Opening | OpenDoor, parts: list[Record]) -> Record:
    obstacle = obstacle_of(out.state.level, door_id)
    return Record(
        obstacle=door_id,
        opener=out.world._roster.agent(known.opener.agent_id),
        is_for_crossing=known.opener.is_for_crossing,
        opening_from=known.place if isinstance(known, Opening) else None,
        has_moved=isinstance(known, OpenDoor) and obstacle is not None and obstacle.shape is not known.shape,
        doorway=tuple(parts),
    )


def _door_in(fields: Fields, cast: Cast, door_id: int) -> Opening | OpenDoor:
    opener = Opener(fields.of("opener", Agent).id, fields.flag("is_for_crossing"))
    shape: Any = obstacle.shape if (obstacle := obstacle_of(cast.level, door_id)) else None
    require(shape is None or door_of(shape) is not None, f"{fields.name} must be a door")
    if fields["opening_from"] is None:
        return OpenDoor(opener, None if fields.flag("has_moved") else shape)
    return Opening(opener, fields.point("opening_from", FINITE, FINITE))
