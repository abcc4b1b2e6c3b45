"""What is the game's: brains, `world.data` and other attributes, and the events that are yet to come."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from waymind.brains import Guard, StateMachine
from waymind.brains.tree import Tree
from waymind.level.level import Level
from waymind.saves.lasting.level import LEVEL_ATTRIBUTES
from waymind.saves.reader import Reader
from waymind.saves.records import Record
from waymind.saves.spans import MAGNITUDE, require
from waymind.saves.values.encoding import At
from waymind.saves.values.events import events_in
from waymind.saves.values.instances import restore, state_of
from waymind.saves.writer import Writer
from waymind.world.handles import events
from waymind.world.handles.agent import Agent
from waymind.world.world import World

_WORLD_ATTRIBUTES = frozenset([*World._saved_hints, *World._unsaved_names])


def write_game(out: Writer) -> None:
    world, roster = out.world, out.world._roster
    brains = {agent: brain for agent, brain in roster.brains._by_agent.items() if not agent.removed}
    _check_brains(brains, world.level)
    reported = [event for report in out.state.reports for event in events.events_in(report, roster.agent)]
    out.section(
        "game",
        Record(
            world=At("world", state_of(world, _WORLD_ATTRIBUTES)),
            level=At("world.level", state_of(world.level, LEVEL_ATTRIBUTES)),
            brains=tuple(
                Record(
                    agent=agent,
                    brain=At(f"world.agent({agent.id}).brain", brain),
                    events=tuple(roster.brains._inboxes.get(agent, ())),
                )
                for agent, brain in brains.items()
            ),
            # These are empty, unless it is saved in the midst of a step or has had one cut short.
            events=(*world._unreturned_events, *reported),
            events_for_brains=(*roster.brains.unsorted, *reported),
            brains_due=tuple(agent for agent, brain in roster.brains._round if brains.get(agent) is brain),
            step_seconds=roster.brains._round_seconds,
        ),
    )


def read_game(part: Reader) -> None:
    """It comes last, so that a `__setstate__` finds the rest of the world in place."""
    world, level, fields = part.cast.world, part.cast.level, part.section("game")
    brains = world._roster.brains
    for each in fields.records("brains"):
        agent = each.of("agent", Agent)
        agent.brain = each["brain"]
        if inbox := events_in(each, "events", level):
            brains._inboxes[agent] = inbox
    _check_brains(brains._by_agent, level)
    world._unreturned_events = events_in(fields, "events", level)
    brains.unsorted = events_in(fields, "events_for_brains", level)
    due = fields.all_of("brains_due", Agent)
    brains._round = deque((agent, brain) for agent in due if (brain := brains.of(agent)) is not None)
    brains._round_seconds = fields.number("step_seconds", MAGNITUDE)
    restore(level, fields["level"], LEVEL_ATTRIBUTES)
    restore(world, fields["world"], _WORLD_ATTRIBUTES)


def _check_brains(brains: Mapping[Agent, Any], level: Level) -> None:
    """Refuse one of ours that would raise in a step."""
    owners: dict[int, Agent] = {}
    for agent, brain in brains.items():
        name = f"the brain of agent {agent.id}"
        if isinstance(brain, StateMachine | Tree):
            owner = owners.setdefault(id(brain), brain._agent or agent)
            require(owner is agent, f"{name} must not be another's")
        if isinstance(brain, Guard):
            points = [*brain._round, *([brain._lead] if brain._lead else [])]
            require(all(map(level.contains, points)), f"{name} must patrol and search on the level")
