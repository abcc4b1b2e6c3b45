"""Ways to save, to change a save, and to list all that a game can observe of a world."""

import hashlib
import io
import logging
import zipfile
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from enum import Enum

import numpy as np

import waymind as wm
from waymind.brains import StateMachine
from waymind.brains import tree as bt


def saved(world, types=()):
    file = io.BytesIO()
    world.save(file, types)
    return file.getvalue()


def members_of(save):
    with zipfile.ZipFile(io.BytesIO(save)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(members, method=zipfile.ZIP_STORED):
    """A save with checksums that are right."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def lasting_part(save):
    return packed({name: each for name, each in members_of(save).items() if not name.startswith("exact/")})


@contextmanager
def no_warnings_logged():
    records, handler, logger = [], logging.Handler(), logging.getLogger("waymind")
    handler.emit = records.append
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
    assert [record.getMessage() for record in records] == []


def loaded(save, types=()):
    with no_warnings_logged():
        return wm.load_world(io.BytesIO(save), types)


def reloaded(world, types=(), *, exact=True):
    save = saved(world, types)
    return loaded(save if exact else lasting_part(save), types)


def plain(value):
    """What JSON can hold, and is equal for the like values of two worlds."""
    match value:
        case Enum():
            return value.name
        case None | bool() | int() | str():
            return value
        case float():
            return value if np.isfinite(value) else str(value)
        case np.ndarray() if value.size > 64:
            return f"{value.shape} {hashlib.sha256(value.astype(float).round(9).tobytes()).hexdigest()[:16]}"
        case np.ndarray() | np.generic():
            return plain(value.tolist())
        case wm.Agent():
            return f"agent {value.id}" + (f", removed, of {value.team}" if value.removed else "")
        case wm.Obstacle():
            return [f"obstacle {value.id}", plain(value.shape), value.angle, value.enabled]
        case wm.Area():
            return f"area {value.name}"
        case wm.Group():
            return plain(value.ids)
        case wm.FlowField():
            return ["field", plain(value.costs)]
        case wm.Path():
            return plain([value.status, value.cost, value.points, value.crossings])
        case wm.Search():
            return plain([value.point, value.time, value.ids, value.ended, value.likelihood])
        case StateMachine():
            return plain([type(value).__name__, value.state, value.elapsed, getattr(value, "target", None)])
        case bt.Tree():
            return plain([value.active, value.interval, value.blackboard])
        case set() | frozenset():
            return sorted(map(plain, value), key=str)
        case list() | tuple():
            return [plain(each) for each in value]
    if hasattr(value, "items"):
        return [[plain(key), plain(each)] for key, each in value.items()]
    names = [field.name for field in fields(value)] if is_dataclass(value) else vars(value)
    return {"is": type(value).__name__} | {name: plain(getattr(value, name)) for name in names}


AGENT = """id body radius position area velocity desired_velocity facing max_speed crouching elevation team
brain status goal goals route explored phase crossing cover searches senses visibility eye_height sight_radius
seen memory"""
LEVEL = "columns rows cell_size tile_size origin version cell_states cell_costs ambient_light markers"


def observed(world, fogs=()):
    """By name, so that a difference can be told where it is. Asking for a fog changes it, but alike."""
    level, agents = world.level, list(world.agents)
    facts = {
        "time": world.time,
        "data": world.data,
        "obstacles": level.obstacles(),
        "light": wm.light_map(level),
    }
    facts |= {f"level.{name}": getattr(level, name) for name in LEVEL.split()}
    facts |= {f"area {name}": (each.origin, each.size, each.markers) for name, each in level.areas.items()}
    facts |= {f"fog of {team}": world.fog_of_war(team) for team in fogs}
    for agent in agents:
        facts |= {f"agent {agent.id}.{name}": getattr(agent, name) for name in AGENT.split()}
        facts[f"agent {agent.id}.awareness"] = [agent.awareness_of(other) for other in agents if agent.senses]
    return {name: plain(fact) for name, fact in facts.items()}


def trace(world, frames, dt=1 / 60):
    """The events and the bits of some frames."""
    seen = []
    for _ in range(frames):
        events, group = world.step(dt), world.agents
        seen.append(
            (plain(events), group.positions.tobytes(), group.velocities.tobytes(), group.facings.tobytes())
        )
    return seen
