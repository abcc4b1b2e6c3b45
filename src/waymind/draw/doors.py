"""Doors: solid while shut, an outline while open, and with a keyhole if they take a key."""

from collections.abc import Iterable

from waymind.draw.palette import NIGHT, RED, SAND
from waymind.draw.pen import Key, Pen
from waymind.level.obstacles import Obstacle, footprint_of
from waymind.level.shapes import Link, door_of

SHUT = Key("shut door", "square", SAND)
LOCKED = Key("locked door", "lock", RED)
OPEN = Key("open door", "frame", SAND)

_MARK = 6  # pixels from the middle of a link's door to its side
_LARGEST_KEYHOLE = 5


def keys_of_doors(obstacles: Iterable[Obstacle]) -> list[Key]:
    """For every state that the doors among them can be in, so that a legend holds still as they swing."""
    doors = [door for obstacle in obstacles if (door := door_of(obstacle.shape))]
    states = {SHUT if door.key is None else LOCKED for door in doors}
    return [key for key in (SHUT, LOCKED) if key in states] + [OPEN] * bool(doors)


def draw_door(pen: Pen, obstacle: Obstacle, *, tinted: bool = False) -> None:
    """A link's door is a square at each end."""
    shape, is_locked = footprint_of(obstacle), lock_of(obstacle) is not None
    key = LOCKED if is_locked else SHUT
    if isinstance(shape, Link):
        centers = [end for end in (shape.start, shape.end) if pen.holds(end)[0]]
        outlines = [pen.square(center, _MARK) for center in centers]
    else:
        centers, outlines = [shape.center], [pen.outline(shape)]
    if obstacle.enabled:
        if not tinted or isinstance(shape, Link):
            pen.fill([outline for outline in outlines if (outline[0] == outline[-1]).all()], key.color)
        pen.lines(outlines, key.color, 2)
        if is_locked:
            across = (outlines[0].max(axis=0) - outlines[0].min(axis=0)).min() * pen.lens.scale
            pen.keyholes(centers, min(0.35 * across, _LARGEST_KEYHOLE), NIGHT)
    else:
        pen.lines(outlines, key.color, 1.5)
    pen.explain(key if obstacle.enabled else OPEN)


def lock_of(obstacle: Obstacle) -> str | None:
    """The tag of a door that takes a key."""
    door = door_of(obstacle.shape)
    return None if door is None or door.key is None else f"key: {door.key}"
