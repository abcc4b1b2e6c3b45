"""Random levels with areas, links, doors and keys, and the same levels as a body's plain maze."""

from dataclasses import replace

import numpy as np

import waymind as wm
from tests.paths.twins import center, free_cells, random_level
from waymind.level.level import add_obstacle
from waymind.level.obstacles import cells_of
from waymind.level.shapes import door_of

KEYS = ["brass", "iron", 7]


def random_door(rng):
    return wm.Door(key=[None, *KEYS][rng.integers(4)])


def random_body(rng, **options):
    keys = [key for key in KEYS if rng.random() < 0.4]
    return wm.Body(keys=keys, opens_doors=bool(rng.random() < 0.85), **options)


def random_joined_level(rng, *, areas=4, links=8, doors=10, terrain=False, fences=0):
    parts = {f"area {n}": random_level(rng, side=12, terrain=terrain, fences=fences) for n in range(areas)}
    level = wm.Level.join(parts)
    for _ in range(links):
        start, end = free_cells(level, rng, 2)
        door = random_door(rng) if rng.random() < 0.3 else None
        options = {"cost": rng.choice([None, rng.uniform(0.1, 12)]), "one_way": bool(rng.random() < 0.3)}
        if start != end:
            level.add(wm.Link(center(start), center(end), traversal=door, instant=True, **options))
    for cell in free_cells(level, rng, min(doors, np.count_nonzero(level.cell_states == 0))):
        size = [(1, 1), (1, 5), (5, 1)][rng.integers(3)]
        level.add(wm.Box(center(cell), size, traversal=random_door(rng)))
    return level


def doors_of(level):
    return [each for each in level.obstacles() if door_of(each.shape)]


def change_a_door(level, rng):
    door = rng.choice(doors_of(level))
    if rng.random() < 0.7:
        level.set_enabled(door, not door.enabled)
    else:
        level.set_door(door, random_door(rng))


def without_doors(level, body):
    """A copy in which each door is a wall or is gone, as the body finds it, and each link has a cost."""
    plain = wm.Level(level.columns, level.rows)
    grid = level._grid
    for stack_id in np.unique(grid.stack_ids).tolist():
        ground, terrain, _ = grid.stacks.contents[stack_id]
        plain.set_cells(grid.stack_ids == stack_id, **vars(ground))
        plain.paint(terrain.name, grid.stack_ids == stack_id, terrain.cost)
    plain._grid.fill_stacks(np.where(grid.area_ids == 0, 1, plain._grid.stack_ids), grid.area_ids)
    for obstacle in level.obstacles():
        shape, is_door = obstacle.shape, bool(door_of(obstacle.shape))
        if not (is_door or obstacle.enabled):
            continue
        is_open = is_door and (
            not obstacle.enabled or (body.opens_doors and shape.traversal.key in {None, *body.keys})
        )
        if isinstance(shape, wm.Link):
            if is_open or not is_door:
                plain.add(replace(shape, traversal=None, cost=shape.cost or 1.0))
        elif not is_open:
            add_obstacle(plain, replace(shape, traversal=None) if is_door else shape, cells_of(obstacle))
    return plain
