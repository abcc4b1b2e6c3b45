"""State machines and the guard, as fields."""

from typing import Any

from waymind.brains import Guard, StateMachine
from waymind.core import checks
from waymind.level.level import Level
from waymind.saves.records import Fields, Record
from waymind.saves.spans import EXTENDED, FINITE, MAGNITUDE, MAGNITUDE_OR_INFINITY, TIME, index_into, require
from waymind.world.handles.agent import Agent

MACHINE_ATTRIBUTES = frozenset(vars(StateMachine({"": print})))
GUARD_ATTRIBUTES = frozenset(vars(Guard()))

# Its keywords, which it keeps under their own names.
_SETTINGS = "pause", "patrol_speed", "search_time", "cover_time", "call_radius", "search_radius"
# The rest, by their names in a save.
_NUMBERS = {
    "own_speed": ("_own_speed", TIME),
    "informed_at": ("_informed_at", EXTENDED),
    "recalled_at": ("_recalled_at", EXTENDED),
    "seconds_there": ("_stood", MAGNITUDE),
    "seconds_held_up": ("_held_up", MAGNITUDE),
    "seconds_unthreatened": ("_unthreatened", MAGNITUDE),
    "seconds_since_choice": ("_since_choice", MAGNITUDE_OR_INFINITY),
}
_ANGLES = {"post_facing": "_post_facing", "heading": "_heading"}


def machine_fields(machine: StateMachine, level: Level) -> Record:
    return Record(_progress_of(machine), states=machine._states)


def fill_machine(blank: StateMachine, fields: Fields, level: Level) -> None:
    StateMachine.__init__(blank, fields["states"])
    _fill_progress(blank, fields)


def guard_fields(guard: Guard, level: Level) -> Record:
    fields = _progress_of(guard)
    fields.update({name: getattr(guard, f"_{name}") for name in _SETTINGS})
    fields.update({name: getattr(guard, attribute) for name, (attribute, _) in _NUMBERS.items()})
    fields.update({name: getattr(guard, attribute) for name, attribute in _ANGLES.items()})
    fields.update(patrol=tuple(guard._round), stop=guard._stop, target=guard._target, lead=guard._lead)
    fields.update(keeps_watch=bool(guard._keeps_watch))
    return fields


def fill_guard(blank: Guard, fields: Fields, level: Level) -> None:
    """Its states are its own methods, so they are made again and never saved."""
    Guard.__init__(blank, fields.argument("patrol"), **{name: fields[name] for name in _SETTINGS})
    _fill_progress(blank, fields)
    for name, (attribute, span) in _NUMBERS.items():
        setattr(blank, attribute, fields.number(name, span))
    for name, attribute in _ANGLES.items():
        setattr(blank, attribute, None if fields[name] is None else checks.number(fields[name], name))
    require(blank._agent is not None or blank.state == "patrol", "a guard must begin on patrol")
    has_round = blank._round or blank._agent is not None  # it has its post from its first update on
    blank._stop = fields.number("stop", index_into(len(blank._round) if has_round else 1))
    blank._target, blank._keeps_watch = fields.optional("target", Agent), fields.flag("keeps_watch")
    blank._lead = None if fields["lead"] is None else fields.point("lead", FINITE, FINITE)


def _progress_of(machine: StateMachine) -> Record:
    return Record(agent=machine._agent, state=machine.state, next=machine._next, elapsed=machine.elapsed)


def _fill_progress(blank: Any, fields: Fields) -> None:
    blank._agent, blank._elapsed = fields.optional("agent", Agent), fields.number("elapsed", MAGNITUDE)
    blank._state = blank._known(fields["state"], f"{fields.name}.state")
    blank._next = None if fields["next"] is None else blank._known(fields["next"], f"{fields.name}.next")
