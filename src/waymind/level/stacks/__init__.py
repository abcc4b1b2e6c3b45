"""A stack is all that lies in a cell: ground, terrain and obstacles."""

from waymind.level.stacks.rows import (
    BLOCKED,
    CLEAR,
    FREE,
    NO_OBSTACLE,
    OPAQUE,
    PARTLY_OPAQUE,
    TRAVERSABLE,
    Spans,
    StackRow,
    StackTable,
)
from waymind.level.stacks.table import AIR, WALL, Stack, Stacks, spliced
from waymind.level.stacks.terrains import PLAIN, Terrain

__all__ = [
    "AIR",
    "BLOCKED",
    "CLEAR",
    "FREE",
    "NO_OBSTACLE",
    "OPAQUE",
    "PARTLY_OPAQUE",
    "PLAIN",
    "TRAVERSABLE",
    "WALL",
    "Spans",
    "Stack",
    "StackRow",
    "StackTable",
    "Stacks",
    "Terrain",
    "spliced",
]
