"""The cells of a level, or of an explorer's map: a list of what a cell can hold, and a grid of those."""

from collections.abc import Collection

import numpy as np

from waymind.core import checks
from waymind.level.area_ids import AreaIds
from waymind.level.doors import Door
from waymind.level.grid import Grid
from waymind.level.shapes import Matter
from waymind.level.stacks import Stack, Terrain
from waymind.saves.records import Fields, Record
from waymind.saves.spans import COUNT, index_into, require


def cells_record(grid: Grid, *, with_obstacles: bool) -> Record:
    stacks, kinds = grid.stacks, dict[Stack, int]()
    codes = np.bincount(grid.stack_ids.ravel())
    for stack_id in codes.nonzero()[0].tolist():
        stack = stacks.contents[stack_id]
        codes[stack_id] = kinds.setdefault(
            stack if with_obstacles else stack._replace(obstacles=()), len(kinds)
        )
    known = dict.fromkeys([*stacks.terrains.lasting, *(kind.terrain for kind in kinds)])
    terrains = {terrain: index for index, terrain in enumerate(known)}
    return Record(
        terrains=tuple(map(terrain_record, terrains)),
        kinds=tuple(
            Record(ground=k.ground, terrain=terrains[k.terrain], obstacles=k.obstacles) for k in kinds
        ),
        grid=codes.astype(np.min_scalar_type(len(kinds))).take(grid.stack_ids),
    )


def fill_cells(grid: Grid, fields: Fields, area_ids: AreaIds, obstacles: Collection[int] = ()) -> None:
    """Any obstacles that the cells may hold must have been admitted."""
    stacks, terrains = grid.stacks, [terrain_in(each) for each in fields.records("terrains")]
    for terrain in terrains:
        stacks.terrains.keep_if_first(terrain)
    stack_ids = []
    for kind in fields.records("kinds"):
        ground, held = kind.of("ground", Matter), sorted(set(kind.numbers("obstacles", COUNT)))
        require(not isinstance(ground.traversal, Door), f"{kind.name}.ground must be no door")
        require(all(each in obstacles for each in held), f"{kind.name} must hold only known obstacles")
        terrain = terrains[kind.number("terrain", index_into(len(terrains)))]
        stack_ids.append(stacks.intern(Stack(ground, terrain, tuple(held))))
    codes = fields.array("grid", index_into(len(stack_ids)), grid.frame.shape)
    grid.fill_stacks(np.array(stack_ids, np.int32).take(codes), area_ids)


def terrain_record(terrain: Terrain) -> Record:
    return Record(terrain._asdict())


def terrain_in(fields: Fields) -> Terrain:
    cost = checks.positive(fields["cost"], f"{fields.name}.cost", infinite=True)
    return Terrain(fields.of("name", str), cost, checks.positive(fields["speed"], f"{fields.name}.speed"))
