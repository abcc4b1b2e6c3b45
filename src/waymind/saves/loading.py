"""Makes a world from the lasting part of a save, and then lays the exact part over it, or plans again."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from waymind.core.errors import SaveFileError, WaymindError, printable
from waymind.core.files import File
from waymind.core.release import VERSION
from waymind.saves.archive import EXACT, LASTING, Archive, name_of
from waymind.saves.exact.bookings import read_bookings
from waymind.saves.exact.systems import read_systems
from waymind.saves.exact.tables import check_clearances, read_slots, read_tables
from waymind.saves.lasting.agents import read_agents, read_ids, read_removed, slots_in_order
from waymind.saves.lasting.attributes import read_attributes
from waymind.saves.lasting.doors import read_doors
from waymind.saves.lasting.explorers import read_explorers
from waymind.saves.lasting.game import read_game
from waymind.saves.lasting.legs import read_legs
from waymind.saves.lasting.level import new_level, read_ground, read_obstacles
from waymind.saves.lasting.orders import read_orders
from waymind.saves.lasting.replanning import plan_again
from waymind.saves.lasting.routes import read_routes
from waymind.saves.lasting.rules import check_rules
from waymind.saves.lasting.searches import read_searches
from waymind.saves.lasting.senses import read_senses
from waymind.saves.lasting.steering import read_steering
from waymind.saves.reader import Cast, Reader, index_of, readers_of
from waymind.saves.values.names import Names, not_in_types
from waymind.world.world import Types, World

_log = logging.getLogger("waymind")


def load_world(file: File, types: Types = ()) -> World:
    """The world that `World.save` wrote, in this release or an earlier one, on a level of its own.

    It runs no code from the file and imports nothing. A `SaveFileError` names whatever is wrong.

    Args:
        file: A path or a binary file.
        types: The game's classes, functions and enums that it may name: a list, or a dictionary by name.
    """
    name, names = name_of(file, "read"), Names(types)
    with refusing(name):
        archive = Archive(file)
        if missing := [each for each in index_of(archive, LASTING).of("types", list) if each not in names]:
            raise not_in_types(missing)
        part = _read_parts(archive, names, name)
        read_attributes(part)
        read_game(part)
        part.cast.check_that_none_is_blank()
        return part.cast.world


@contextmanager
def refusing(name: str) -> Iterator[None]:
    """Turn whatever reading a file raises into the one error."""
    try:
        yield
    except WaymindError as error:
        raise SaveFileError(f"{name}: {printable(error)}") from None
    except OSError as error:
        raise SaveFileError(f"{name}: it cannot be read: {error.strerror or error}") from error
    except Exception as error:  # of a value in the wrong place, or from a game's `__setstate__`
        raise SaveFileError(
            f"{name}: it cannot be loaded: {type(error).__name__}: {printable(error)}"
        ) from error


def is_exact(archive: Archive) -> bool:
    return archive.release == VERSION and f"{EXACT}/index.json" in archive


def _read_parts(archive: Archive, names: Names, name: str) -> Reader:
    """A player keeps the game even if the exact part will not do: the other holds all that can be seen."""
    if not is_exact(archive):
        return _read_world(archive, names, exactly=False)
    try:
        return _read_world(archive, names, exactly=True)
    except Exception as error:
        part = _read_world(archive, names, exactly=False)
        _log.warning(
            "%s will not resume bit for bit, as its exact part is refused: %s", name, printable(error)
        )
        return part


def _read_world(archive: Archive, names: Names, *, exactly: bool) -> Reader:
    cast = Cast(new_level(index_of(archive, LASTING).record("frame"), names))
    part, *rest = readers_of(archive, [LASTING, EXACT] if exactly else [LASTING], names, cast)
    exact, count = next(iter(rest), None), part.rows("agents")
    read_ground(part)
    read_ids(part, names, read_slots(exact, count) if exact else slots_in_order(count))
    read_obstacles(part)
    read_agents(part)
    read_removed(part)
    queues, formations = read_legs(part)
    read_orders(part, queues)
    read_routes(part)
    read_doors(part)
    read_senses(part)
    read_explorers(part)
    read_searches(part)
    read_steering(part)
    if exact:
        read_tables(exact)
        read_bookings(exact)
        read_systems(exact, formations)
        check_clearances(cast.state)
    check_rules(cast)
    if not exact:
        plan_again(cast)
    return part
