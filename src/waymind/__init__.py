"""Game characters that see, plan and move on one grid model of the level."""

from waymind import brains, draw, events, steering
from waymind.core.errors import (
    InputError,
    LevelFileError,
    LimitError,
    OffLevelError,
    RemovedError,
    SaveFileError,
    WaymindError,
)
from waymind.core.jit import warm_up
from waymind.core.vec2 import Vec2
from waymind.formats import load_level
from waymind.level.areas import Area
from waymind.level.body import Body
from waymind.level.doors import Door
from waymind.level.lamps import Lamp
from waymind.level.level import Level
from waymind.level.obstacles import Obstacle
from waymind.level.shapes import Box, Circle, Link, Marker, Polygon
from waymind.level.traversals import Phase, Traversal
from waymind.paths import Crossing, FlowField, Path, Pathfinder, PathStatus, Reach
from waymind.saves import load_world
from waymind.sight import (
    Hit,
    View,
    Views,
    field_of_view,
    fields_of_view,
    light_at,
    light_map,
    line_of_sight,
    raycast,
    raycast_many,
)
from waymind.tactics.cover import Cover, Fire, find_cover
from waymind.tactics.exposure import exposure
from waymind.tactics.positions import Positions, find_positions
from waymind.world.fog import Fog
from waymind.world.handles.agent import Agent
from waymind.world.handles.brains import Brain
from waymind.world.handles.group import Group
from waymind.world.handles.memory import Memory, Recollection
from waymind.world.handles.scans import Scan
from waymind.world.handles.search import Search
from waymind.world.recorder import Recorder
from waymind.world.senses import Senses
from waymind.world.status import AgentStatus
from waymind.world.world import World

__all__ = [
    "Agent",
    "AgentStatus",
    "Area",
    "Body",
    "Box",
    "Brain",
    "Circle",
    "Cover",
    "Crossing",
    "Door",
    "Fire",
    "FlowField",
    "Fog",
    "Group",
    "Hit",
    "InputError",
    "Lamp",
    "Level",
    "LevelFileError",
    "LimitError",
    "Link",
    "Marker",
    "Memory",
    "Obstacle",
    "OffLevelError",
    "Path",
    "PathStatus",
    "Pathfinder",
    "Phase",
    "Polygon",
    "Positions",
    "Reach",
    "Recollection",
    "Recorder",
    "RemovedError",
    "SaveFileError",
    "Scan",
    "Search",
    "Senses",
    "Traversal",
    "Vec2",
    "View",
    "Views",
    "WaymindError",
    "World",
    "brains",
    "draw",
    "events",
    "exposure",
    "field_of_view",
    "fields_of_view",
    "find_cover",
    "find_positions",
    "light_at",
    "light_map",
    "line_of_sight",
    "load_level",
    "load_world",
    "raycast",
    "raycast_many",
    "steering",
    "warm_up",
]
