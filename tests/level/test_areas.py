"""Joining levels, and what stays in its area."""

import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.paths.twins import random_level, seeds


def cells_of(area, grid):
    left, top = area.level.cell_at(area.origin)
    columns, rows = (round(side / area.level.cell_size) for side in area.size)
    return grid[top : top + rows, left : left + columns]


@settings(max_examples=30)
@given(seeds)
def test_each_area_is_a_copy_of_its_level_and_all_else_is_wall(seed):
    rng = np.random.default_rng(seed)
    parts = {f"{n}": random_level(rng, terrain=True, links=2, fences=2) for n in range(rng.integers(1, 7))}
    for part in parts.values():
        part.set_enabled(part.obstacles()[0], False)
    level = wm.Level.join(parts)
    states = level.cell_states
    assert list(level.areas) == list(parts)
    for part, area in zip(parts.values(), level.areas.values(), strict=True):
        assert np.array_equal(cells_of(area, level.cell_states), part.cell_states)
        assert np.array_equal(cells_of(area, level.cell_costs), part.cell_costs)
        assert [(type(o.shape), o.enabled) for o in area.obstacles()] == [
            (type(o.shape), o.enabled) for o in part.obstacles()
        ]
        for each, owner in (part.obstacles(), part), (area.obstacles(), level):
            for obstacle in each:
                owner.set_enabled(obstacle, not obstacle.enabled)
        assert np.array_equal(cells_of(area, level.cell_states), part.cell_states)
        cells_of(area, states)[:] = 1
    assert (states == 1).all()


def house():
    legend = {"b": {"marker": "bed"}, "D": {"traversal": wm.Door("brass")}}
    return wm.Level.from_text("b#.\n.D.\n.D.", 16, (-100, 40), legend=legend)


def test_points_and_markers_go_between_an_area_and_the_level():
    source = house()
    level = wm.Level.join({"town": wm.Level(20, 20, 16), "house": source})
    area = level.areas["house"]
    (bed,) = area.markers
    assert (area.name, area.size, area.level) == ("house", (48, 48), level)
    assert bed.position == area.to_level(source.markers[0].position) == area.origin + wm.Vec2(8, 8)
    assert level.markers == (bed,)
    assert level.area_at(bed.position) is area
    points = np.array([(-100, 40), (-53, 87)])
    assert np.array_equal(area.from_level(area.to_level(points)), points)
    assert area.to_level(np.zeros((0, 2))).shape == (0, 2)
    assert [level.area_at(p) for p in (area.origin + area.size, (-1, -1))] == [None, None]
    assert (source.areas, source.area_at((-90, 50))) == ({}, None)


def test_the_sources_are_left_alone():
    source = house()
    level = wm.Level.join({"one": source, "two": source})
    level.remove(level.areas["one"].obstacles("D")[0])
    assert [len(each.obstacles("D")) for each in (source, *level.areas.values())] == [1, 0, 1]


def test_a_joined_level_brings_its_own_areas_and_links():
    inn = wm.Level.join({"bar": house(), "attic": house()})
    inn.add(wm.Link(*(area.markers[0].position for area in inn.areas.values()), instant=True))
    level = wm.Level.join({"town": wm.Level(30, 30, 16), "inn": inn})
    assert list(level.areas) == ["town", "bar", "attic"]
    assert level.areas["attic"].from_level(level.markers[1].position) == (-92, 48)
    assert wm.Pathfinder(level).find(*(marker.position for marker in level.markers)).cost == 16


def test_two_levels_may_mean_different_traversals_by_one_name():
    parts = {}
    for cost in 1, 9:
        parts[f"{cost}"] = part = wm.Level(3, 1)
        part.define(wm.Traversal("vault", [wm.Phase("over")], cost=cost))
        part.set_cells((1, 0), True, traversal="vault")
    level = wm.Level.join(parts)
    ends = [area.to_level([(0.5, 0.5), (2.5, 0.5)]) for area in level.areas.values()]
    assert [wm.Pathfinder(level).find(*pair).cost for pair in ends] == [3, 11]


def test_no_edit_opens_the_wall_between_areas_or_spills_over_it():
    level = wm.Level.join({"a": wm.Level(5, 5), "b": wm.Level(5, 5)})
    a, b = level.areas.values()
    level.set_cells(np.ones((level.rows, level.columns), bool))
    assert not wm.Pathfinder(level).reachable(a.origin + (1, 1), b.origin + (1, 1))  # noqa: RUF005
    rock = level.add(wm.Circle(a.to_level((4, 4)), 50))
    assert (cells_of(a, level.cell_states).all(), cells_of(b, level.cell_states).any()) == (True, False)
    assert level.nearest_free(a.to_level((4, 4))) is None
    level.move(rock, b.to_level((1, 1)))
    assert (a.obstacles(), b.obstacles()) == ([], [rock])


def test_markers_are_a_tuple_that_picks_by_name_and_class():
    level, point = wm.Level(3, 3), wm.Vec2(1, 1)
    level.markers = markers = tuple(
        wm.Marker(n, name, kind, point)
        for n, (name, kind) in enumerate([("ann", "npc"), ("al", "foe"), ("[x]", "npc")])
    )
    assert isinstance(level.markers, tuple)
    assert level.markers == markers
    picks = [
        level.markers(),
        level.markers("a*"),
        level.markers(class_="npc"),
        level.markers("a?", class_="npc"),
    ]
    assert [[marker.id for marker in pick] for pick in picks] == [[0, 1, 2], [0, 1], [0, 2], []]
    assert level.markers("[x]") == [markers[2]]


def test_a_shut_door_blocks_movement_and_sight_and_set_door_keeps_it_as_open_as_it_is():
    level = house()
    (door,), ends = level.obstacles(), [(-92, 64), (-60, 64)]
    assert (door.shape.size, level.is_free(door.shape.center), wm.line_of_sight(level, *ends)) == (
        (16, 32),
        False,
        False,
    )
    level.set_enabled(door, False)
    level.set_door(door, wm.Door("iron"))
    assert (door.shape.traversal.key, door.enabled, wm.line_of_sight(level, *ends)) == ("iron", False, True)


def test_the_link_of_a_door_is_there_while_it_is_open_and_goes_when_it_is_removed():
    level = wm.Level.from_text(".#.")
    door = level.add(wm.Link((0.5, 0.5), (2.5, 0.5), instant=True, traversal=wm.Door("brass")))
    finder, found = wm.Pathfinder(level), []
    for change in [
        lambda: level.set_enabled(door, False),
        lambda: level.set_door(door, wm.Door("iron")),
        lambda: level.set_enabled(door, True),
        lambda: level.set_door(door, wm.Door()),
        lambda: (level.set_enabled(door, False), level.remove(door)),
    ]:
        change()
        found.append(finder.reachable((0.5, 0.5), (2.5, 0.5)))
    assert found == [True, True, False, True, False]


@pytest.mark.parametrize(
    ("levels", "error", "cause"),
    [
        (
            lambda: {"a": wm.Level(2, 2), "b": wm.Level(2, 2, 16)},
            wm.InputError,
            "cell size of 'b' must be 1, as",
        ),
        (lambda: [("a", wm.Level(2, 2))] * 2, wm.InputError, "'a' is used twice"),
        (lambda: {"a": house(), "b": wm.Level.join({"a": house()})}, wm.InputError, "'a' is used twice"),
        (lambda: dict.fromkeys("abcd", wm.Level(4100, 4100)), wm.LimitError, "at most 8192 cells a side"),
        (lambda: dict.fromkeys(map(str, range(70_000)), wm.Level(1, 1)), wm.LimitError, "number of areas"),
        (dict, wm.InputError, "one or more levels"),
        (lambda: [wm.Level(2, 2)], wm.InputError, "by name"),
        (lambda: {1: wm.Level(2, 2)}, wm.InputError, "an area's name"),
        (lambda: {"a": "town.tmx"}, wm.InputError, r"levels\['a'\]"),
    ],
)
def test_a_bad_join_is_refused_by_its_cause(levels, error, cause):
    with pytest.raises(error, match=cause):
        wm.Level.join(levels())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda level, area: area.to_level((-52, 50)), "in the area 'house', with -100 <= x < -52"),
        (lambda level, area: area.from_level([(1, 1), (1, 48)]), r"in the area 'house'.*\(1.0, 48.0\)"),
        (
            lambda level, area: level.add(wm.Link((1, 1), (60, 60))),
            "a link's end must be in one of the level's areas",
        ),
        (lambda level, area: level.add(wm.Link((1, 1), (9, 9), traversal=wm.Door())), "instant must be True"),
        (lambda level, area: level.set_cells((0, 0), True, traversal=wm.Door()), "goes on a shape"),
        (lambda level, area: level.set_door(area.obstacles()[0], "door"), "door must be"),
        (lambda level, area: level.set_door(house().obstacles()[0], wm.Door()), "one of this level's"),
        (lambda level, area: level.markers(class_=3), "class_"),
        (lambda level, area: wm.Door(key=["brass"]), "key must be a hashable"),
        (lambda level, area: wm.Door(open_time=-1), "open_time"),
        (lambda level, area: wm.Door(close_after=math.nan), "close_after"),
        (lambda level, area: wm.Door(muffle=-1), "muffle"),
        (lambda level, area: wm.Body(keys=3), "keys must be a collection"),
        (lambda level, area: wm.Body(opens_doors="no"), "opens_doors"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, cause):
    level = wm.Level.join({"house": house()})
    before = level.version, level.obstacles(), level.obstacles()[0].shape
    with pytest.raises(wm.InputError, match=cause):
        call(level, level.areas["house"])
    assert (level.version, level.obstacles(), level.obstacles()[0].shape) == before


@settings(max_examples=25)
@given(seeds)
def test_a_view_in_an_area_is_the_view_on_its_own_level(seed):
    rng = np.random.default_rng(seed)
    parts = {f"{n}": random_level(rng, fences=1) for n in range(4)}
    level, eye, radius = wm.Level.join(parts), (2.5, 3.25), rng.choice([None, 3, 30, 200])
    area = level.areas["2"]
    own, view = (
        wm.field_of_view(*each, radius=radius) for each in [(parts["2"], eye), (level, area.to_level(eye))]
    )
    for name in "visible", "in_sector", "occluded", "lit_walls", "firing_points":
        assert np.array_equal(cells_of(area, getattr(view, name)), getattr(own, name))
        assert getattr(view, name).sum() == getattr(own, name).sum()


@pytest.mark.parametrize("cell_size", [0.1, 0.3, 0.7])
def test_rounding_leaves_the_corner_of_each_area_in_it(cell_size):
    level = wm.Level.join({f"{n}": wm.Level(7 + n, 5 + n, cell_size) for n in range(30)})
    assert all(level.area_at(area.to_level((0, 0))) is area for area in level.areas.values())
