import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import waymind as wm
from waymind.level.grid import JOURNAL_LENGTH
from waymind.level.rects import Rect

SWIM = wm.Traversal("swim", [wm.Phase("stroke")], cost=9)
MATTERS = [
    {},
    {"height": 1, "traversal": "climb"},
    {"height": 0, "traversal": "jump"},
    {"base": 1, "height": 2, "traversal": "crouch"},
    {"base": 2.5, "height": 3, "blocks_movement": False},
    {"blocks_sight": False},
    {"height": 0, "traversal": SWIM},
]


def contents_of(level):
    """All that kernels can read of a level, apart from how stacks and obstacles happen to be numbered."""
    grid, stacks = level._grid, level._grid.stacks
    rows = stacks.table[grid.stack_ids]
    assert np.array_equal(grid.states, rows["state"])
    assert np.array_equal(grid.opacity, rows["opacity"])
    cells = [
        (
            row[["state", "speed", "needs", "traversal", "height"]].item(),
            stacks.terrains[row["terrain"]],
            stacks.spans[stack_id, : row["span_count"]].tolist(),
        )
        for stack_id, row in zip(grid.stack_ids.flat, rows.flat, strict=True)
    ]
    return cells, [link[:-1] for link in grid.links.tolist()]


def random_shape(random, **matter):
    centre = random.uniform(0, 10, 2)
    return [
        wm.Box(centre, random.uniform(0, 6, 2), random.uniform(0, 90), **matter),
        wm.Circle(centre, random.uniform(0, 3), **matter),
        wm.Polygon(centre + random.uniform(-4, 4, (4, 2)), **matter),
    ][random.integers(3)]


def edit_at_random(level, random, ground_edits):
    kind, obstacles = random.integers(8), level.obstacles()
    obstacle = obstacles[random.integers(len(obstacles))] if obstacles else None
    matter = MATTERS[random.integers(len(MATTERS))]
    if kind < 2 or obstacle is None:
        level.add(random_shape(random, **matter))
    elif kind == 2:
        level.add(wm.Link(*random.uniform(0, 10, (2, 2))))
    elif kind == 3 and not isinstance(obstacle.shape, wm.Link):
        level.move(obstacle, random.uniform(0, 10, 2), random.uniform(0, 360))
    elif kind == 4:
        level.set_enabled(obstacle, not obstacle.enabled)
    elif kind == 5:
        level.remove(obstacle)
    else:
        where = [random_shape(random), random.random((10, 10)) < 0.2, (3, 4)][random.integers(3)]
        options = {"blocks_movement": kind == 6, "blocks_sight": True} | matter
        paint = random.random() < 0.4
        ground_edits.append(
            lambda to: to.paint("mud", where, kind) if paint else to.set_cells(where, **options)
        )
        ground_edits[-1](level)


@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_an_edited_level_equals_one_built_afresh(seed):
    random, level, ground_edits = np.random.default_rng(seed), wm.Level(10, 10), []
    for step in range(40):
        before, version = contents_of(level)[0], level.version
        edit_at_random(level, random, ground_edits)
        noted = np.zeros((10, 10), bool)
        for rect in level._grid.changes_since(version):
            noted[rect.slices] = True
        changed = [old != new for old, new in zip(before, contents_of(level)[0], strict=True)]
        assert noted.ravel()[changed].all()
        if step == 20:
            level = pickle.loads(pickle.dumps(level))
    fresh = wm.Level(10, 10)
    for edit in ground_edits:
        edit(fresh)
    for obstacle in level.obstacles():
        if obstacle.enabled:
            fresh.add(obstacle.shape)
    assert contents_of(level) == contents_of(fresh)


def test_blocked_wins_over_traversable_and_removal_restores_what_lay_under():
    level = wm.Level.from_text("#...")
    fence = level.add(wm.Box((1.5, 0.5), (3, 1), traversal="jump"))
    wall = level.add(wm.Box((3, 0.5), (2, 1)))
    assert level.cell_states.tolist() == [[1, 2, 1, 1]]
    level.remove(wall)
    assert level.cell_states.tolist() == [[1, 2, 2, 0]]
    level.remove(fence)
    assert level.cell_states.tolist() == [[1, 0, 0, 0]]


def test_a_beam_over_a_crate_keeps_its_gap():
    level = wm.Level(3, 1)
    level.add(wm.Box((1.5, 0.5), (1, 1), height=1))
    level.add(wm.Box((1.5, 0.5), (1, 1), base=2, height=3))
    seen = [wm.line_of_sight(level, (0.5, 0.5), (2.5, 0.5), z, z) for z in (0, 0.5, 1.5, 2.5, 3.5)]
    assert seen == [False, False, True, False, True]


@pytest.mark.parametrize(
    ("matter", "state", "is_clear"),
    [({"blocks_sight": False}, 1, True), ({"blocks_movement": False}, 0, False), ({"height": 0}, 1, True)],
    ids=["glass", "smoke", "pit"],
)
def test_sight_and_movement_are_blocked_apart(matter, state, is_clear):
    level = wm.Level(3, 1)
    level.add(wm.Box((1.5, 0.5), (1, 1), **matter))
    assert level.cell_states[0, 1] == state
    assert wm.line_of_sight(level, (0.5, 0.5), (2.5, 0.5), 0, 0) is is_clear


def test_digging_takes_the_ground_and_leaves_obstacles():
    level = wm.Level.from_text("###")
    level.add(wm.Circle((1.5, 0.5), 0.4))
    level.set_cells([[True, True, False]])
    assert level.cell_states.tolist() == [[0, 1, 1]]


def test_a_terrain_remembers_its_last_cost():
    level = wm.Level(3, 1)
    level.paint("mud", (0, 0), cost=3, speed=0.5)
    level.paint("mud", (2, 0))
    assert level.cell_costs.tolist() == [[3, 1, 3]]


def test_a_move_keeps_what_it_is_not_given_and_turns_are_not_added_up():
    level = wm.Level(9, 9)
    for shape in wm.Box((4.5, 4.5), (3, 1)), wm.Polygon(wm.Box((4.5, 4.5), (3, 1)).points):
        plank = level.add(shape)
        level.move(plank, angle=90)
        level.move(plank, angle=90)
        level.move(plank, center=(1.5, 1.5))
        assert np.argwhere(level.cell_states).tolist() == [[0, 1], [1, 1], [2, 1]]
        level.remove(plank)


def test_what_changes_no_cell_is_no_edit():
    level = wm.Level(5, 5)
    crate = level.add(wm.Box((2.5, 2.5), (1, 1)))
    version = level.version
    level.move(crate, (2.6, 2.4))
    level.set_enabled(crate, True)
    level.set_cells((0, 0))
    assert (level.version, crate.shape.center) == (version, (2.6, 2.4))


def test_obstacles_are_found_by_name_and_ids_are_not_reused():
    level = wm.Level(5, 5)
    first, second, third = (
        level.add(wm.Circle((1, 1), 1, name=name)) for name in ("door[1]", "door2", "Door")
    )
    assert level.obstacles(name="door*") == [first, second]
    assert level.obstacles(name="door[1]") == [first]
    level.remove(third)
    assert level.add(wm.Circle((1, 1), 1)).id > third.id


def test_the_table_of_stacks_does_not_grow_as_a_crate_moves_or_crates_come_and_go():
    level, random = wm.Level.from_array(np.eye(12)), np.random.default_rng(0)
    level.paint("mud", wm.Circle((6, 6), 3), 2)
    level.add(wm.Box((6, 6), (12, 2), height=1))
    crate = level.add(wm.Box((6, 6), (3, 3)))
    for centre in random.uniform(0, 12, (300, 2)):
        level.move(crate, centre)
        level.remove(level.add(wm.Circle(centre, 2)))
    assert len(level._grid.stacks.contents) <= 2**5  # wall, mud, fence, crate and circle: each there or not


def test_terrains_and_grounds_go_with_their_last_cell():
    level = wm.Level(6, 6)
    for count in range(300):
        level.paint("fire", (count % 3, 5), cost=2 + count / 100)
        level.set_cells((count % 3, 0), True, True, height=1 + count / 100)
    assert len(level._grid.stacks.contents) <= 9
    assert len(level._grid.stacks.terrains) <= 6
    assert level.cell_costs[5, :4].tolist() == [2 + 297 / 100, 2 + 298 / 100, 2 + 299 / 100, 1]


@settings(max_examples=15)
@given(st.integers(0, 2**32))
def test_routes_follow_a_level_whose_ids_are_used_again(seed):
    random, level, costs = np.random.default_rng(seed), wm.Level(10, 10), np.ones((10, 10))
    finder = wm.Pathfinder(level)
    for _ in range(12):
        for _ in range(random.integers(1, 4)):
            where = random.random((10, 10)) < random.choice([0.3, 1])
            costs[where] = cost = random.choice([0.25, 1, 1, random.uniform(0.5, 5)])
            level.paint(str(random.integers(2)), where, cost, speed=random.uniform(0.5, 1))
        fresh = wm.Level(10, 10)
        for cost in np.unique(costs):
            fresh.paint("any", costs == cost, cost)
        assert np.array_equal(level.cell_costs, costs)
        ends = (0.5, 0.5), (9.5, 7.5)
        assert finder.find(*ends).cost == wm.Pathfinder(fresh).find(*ends).cost


def test_overlapping_smoke_leaves_only_the_stacks_that_cells_hold():
    level, random = wm.Level(24, 24), np.random.default_rng(0)
    stacks, centres = level._grid.stacks, random.uniform(6, 18, (40, 2))
    clouds = [level.add(wm.Circle(centre, 5, blocks_movement=False)) for centre in centres]
    assert set(stacks._ids.values()) == {0, 1, *level._grid.stack_ids.flat}
    assert len(stacks.contents) < 1.5 * len(stacks._ids)
    for cloud in clouds:
        level.remove(cloud)
    assert len(stacks._ids) == 2
    assert not level._grid.opacity.any()


def test_a_reader_that_has_missed_the_whole_journal_is_given_the_whole_level():
    level = wm.Level(4, 3)
    for count in range(JOURNAL_LENGTH + 1):
        level.set_cells((1, 1), count % 2 == 0)
    assert level._grid.changes_since(level.version) == []
    assert level._grid.changes_since(1) == [Rect(1, 1, 2, 2)]
    assert level._grid.changes_since(0) == [Rect(0, 0, 4, 3)]


BAD_EDITS = {
    "not a shape": lambda level, crate: level.add((1, 1)),
    "unknown traversal": lambda level, crate: level.add(wm.Circle((1, 1), 1, traversal="fly")),
    "link off the level": lambda level, crate: level.add(wm.Link((1, 1), (9, 1), traversal=SWIM)),
    "move to NaN": lambda level, crate: level.move(crate, (math.nan, 1)),
    "turn by text": lambda level, crate: level.move(crate, (1, 1), "90"),
    "move a link": lambda level, crate: level.move(level.obstacles()[1], (1, 1)),
    "another level's": lambda level, crate: level.remove(wm.Level(5, 4).add(crate.shape)),
    "enabled by text": lambda level, crate: level.set_enabled(crate, "no"),
    "cell off the level": lambda level, crate: level.set_cells((-1, 0), True),
    "transposed grid": lambda level, crate: level.set_cells(np.ones((5, 4)), True),
    "unknown ground": lambda level, crate: level.set_cells((0, 0), True, traversal="fly"),
    "free mud": lambda level, crate: level.paint("mud", (0, 0), cost=0),
    "mud off the level": lambda level, crate: level.paint("mud", (5, 0), cost=2),
}


@pytest.mark.parametrize("edit", BAD_EDITS.values(), ids=BAD_EDITS)
def test_bad_input_changes_nothing(edit):
    level = wm.Level(5, 4)
    crate = level.add(wm.Box((2, 2), (2, 2)))
    level.add(wm.Link((0, 0), (4, 3)))
    before = pickle.dumps(level)
    with pytest.raises(wm.InputError, match=r"must be .*, got "):
        edit(level, crate)
    assert pickle.dumps(level) == before


def test_a_removed_obstacle_cannot_be_used():
    level = wm.Level(5, 4)
    crate = level.add(wm.Box((2, 2), (2, 2), name="crate"))
    level.remove(crate)
    for use in level.remove, level.move, lambda crate: level.set_enabled(crate, True):
        with pytest.raises(wm.RemovedError, match="crate"):
            use(crate)


def test_a_level_holds_a_limited_number_of_traversals():
    level = wm.Level(2, 2)
    for number in range(59):
        level.add(wm.Circle((0, 0), 1, traversal=wm.Traversal(f"way {number}", SWIM.phases)))
    before = contents_of(level)
    with pytest.raises(wm.LimitError, match="at most 63"):
        level.add(wm.Circle((1, 1), 1, traversal=SWIM))
    assert contents_of(level) == before


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_is_edited_apart_through_its_own_handles(duplicate):
    level = wm.Level(3, 1)
    door = level.add(wm.Box((1.5, 0.5), (1, 1), traversal=SWIM))
    twin, twin_door = duplicate((level, door))
    twin.set_enabled(twin_door, False)
    assert (level.cell_states.tolist(), twin.cell_states.tolist()) == ([[0, 2, 0]], [[0, 0, 0]])
