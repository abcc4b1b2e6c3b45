"""Writes a save: the lasting part, and then the exact one."""

from collections.abc import Callable
from typing import Any

from waymind.core.errors import InputError, SaveFileError
from waymind.core.files import File
from waymind.saves.archive import EXACT, LASTING, name_of, write_archive
from waymind.saves.exact.bookings import write_bookings
from waymind.saves.exact.systems import write_systems
from waymind.saves.exact.tables import write_tables
from waymind.saves.lasting.agents import removed_record, write_agents
from waymind.saves.lasting.attributes import attributes_record, write_attributes
from waymind.saves.lasting.doors import write_doors
from waymind.saves.lasting.explorers import write_explorers
from waymind.saves.lasting.game import write_game
from waymind.saves.lasting.legs import write_legs
from waymind.saves.lasting.level import obstacle_record, write_level
from waymind.saves.lasting.orders import write_orders
from waymind.saves.lasting.routes import write_routes
from waymind.saves.lasting.searches import search_record
from waymind.saves.lasting.senses import write_senses
from waymind.saves.lasting.steering import write_steering
from waymind.saves.records import Record
from waymind.saves.values.names import Names
from waymind.saves.writer import Writer
from waymind.world.world import Types, World


def save_world(world: World, file: File, types: Types) -> None:
    name, names = name_of(file, "write"), Names(types)
    try:
        out = Writer(world, names)
        _write_parts(out)
        write_archive(file, out.documents, out.arrays)
    except InputError as error:
        raise SaveFileError(f"{name}: {error}") from error.__cause__
    except (OSError, ValueError, RecursionError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SaveFileError(f"{name}: it cannot be written: {cause}") from error


def _write_parts(out: Writer) -> None:
    write_level(out)
    write_agents(out)
    formations = write_legs(out)
    write_orders(out)
    write_routes(out)
    write_steering(out)
    write_doors(out)
    write_senses(out)
    write_explorers(out)
    write_game(out)
    write_attributes(out)
    _write_what_handles_lead_to(out)
    out.section("types", tuple(out.names.used))
    out.end_part(LASTING)

    write_tables(out)
    write_bookings(out)
    write_systems(out, formations)
    out.end_part(EXACT)


def _write_what_handles_lead_to(out: Writer) -> None:
    """Each may hold handles of its own, as a team or a key."""
    sections: dict[str, tuple[dict[int, Any], Callable[[Any], Record]]] = {
        "removed_agents": (out.removed_agents, removed_record),
        "obstacles": (out.removed_obstacles, lambda obstacle: obstacle_record(obstacle, is_removed=True)),
        "attributes": (out.removed_obstacles, attributes_record),
        "searches": (out.searches, lambda search: search_record(search, out)),
    }
    written, has_grown = dict.fromkeys(sections, 0), True
    while has_grown:
        for name, (found, record_of) in sections.items():
            new, written[name] = list(found.values())[written[name] :], len(found)
            out.extend_section(name, [record_of(each) for each in new])
        has_grown = any(written[name] < len(found) for name, (found, _) in sections.items())
