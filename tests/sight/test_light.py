"""Light, against a twin made of `line_of_sight`."""

import math

import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight.scenes import HEIGHTS, random_scene, seeds


def slow_light(level, point, height):
    light = level.ambient_light
    for lamp in (
        each.shape for each in level.obstacles() if isinstance(each.shape, wm.Lamp) and each.enabled
    ):
        offset = wm.Vec2(*point) - lamp.center
        turn = abs((offset.angle - lamp.facing + 180) % 360 - 180) if offset.length else 0
        is_in_cone = offset.length < lamp.radius and turn <= lamp.fov / 2 + 1e-9
        if is_in_cone and wm.line_of_sight(level, lamp.center, point, lamp.height, height):
            light += lamp.brightness * (1 - offset.length / lamp.radius)
    return min(light, 1)


def add_lamps(level, random, point, count):
    """`point` gives a random one in cell units."""
    level.ambient_light = random.choice([0, 0.2, 0.9])
    for _ in range(count):
        radius = random.choice([0, 1.5, 4, 9, 200, math.inf]) * level.cell_size
        cone = random.choice([0, 45, 90, 200]), random.choice([0, 90, 180, 300, 360, 360])
        center = level.origin + wm.Vec2(*point()) * level.cell_size
        level.add(wm.Lamp(center, radius, random.choice([0.2, 1, 3]), *cone, random.choice(HEIGHTS)))


@settings(max_examples=120)
@given(seeds)
def test_light_at_points_and_on_the_map_is_the_slow_sum_as_lamps_move_and_go_out(seed):
    scene = random_scene(seed, **({"cell_size": 16, "origin": (-40, 8)} if seed % 2 else {}))
    level, random = scene.level, scene.random
    add_lamps(level, random, scene.point, 3)
    lamps = level.obstacles()[-3:]
    centers = [level.center_of_cell((x, y)) for y in range(level.rows) for x in range(level.columns)]
    for lamp in lamps:
        height = random.choice(HEIGHTS)
        points = [level.origin + wm.Vec2(*scene.point()) * level.cell_size for _ in range(8)]
        assert wm.light_at(level, points, height) == pytest.approx(
            [slow_light(level, p, height) for p in points]
        )
        assert wm.light_map(level, height).ravel() == pytest.approx(
            [slow_light(level, c, height) for c in centers]
        )
        level.set_enabled(lamp, bool(random.integers(2)))
        level.move(lamp, points[0], random.choice([0, 90, 135]))


def test_a_lamp_is_an_obstacle_that_blocks_nothing_and_whose_changes_are_no_edits():
    level = wm.Level(9, 9)
    assert (level.ambient_light, wm.light_at(level, (1, 1)), wm.light_map(level).min()) == (1, 1, 1)
    level.ambient_light = 0.1
    torch = level.add(wm.Lamp((1.5, 4.5), 8, fov=60, name="torch"))
    assert wm.light_at(level, (5.5, 4.5)) == pytest.approx(0.6)
    level.move(torch, angle=90)
    assert (wm.light_at(level, (5.5, 4.5)), torch.angle, torch.shape.facing) == (0.1, 90, 90)
    assert wm.light_at(level, [(1.5, 8.5)] * 2, height=[0, 1]) == pytest.approx([0.6, 0.6])
    assert (level.obstacles("torch"), level.version, level.cell_states.any()) == ([torch], 0, False)
    level.remove(torch)
    assert (wm.light_map(level) == 0.1).all()


def test_a_route_that_pays_for_light_keeps_to_the_dark():
    level = wm.Level(21, 11)
    level.ambient_light = 0
    level.add(wm.Lamp((10.5, 5.5), 4))
    path = wm.Pathfinder(level).find((0.5, 5.5), (20.5, 5.5), extra_cost=50 * wm.light_map(level))
    assert wm.light_at(level, path.cells + 0.5).max() == 0


def test_lamps_come_along_into_areas_and_light_no_other():
    cellar = wm.Level(4, 4, origin=(10, 10))
    cellar.ambient_light = 0
    cellar.add(wm.Lamp((11, 11), 99))
    level = wm.Level.join({"cellar": cellar, "attic": wm.Level(4, 4)})
    assert wm.light_map(level).sum() == pytest.approx(wm.light_map(cellar).sum())
    assert [len(area.obstacles()) for area in level.areas.values()] == [1, 0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda level, lamp: setattr(level, "ambient_light", 1.5), "ambient_light"),
        (lambda level, lamp: level.add(wm.Lamp((9, 1), 3)), "a lamp's center must be on the level"),
        (lambda level, lamp: level.move(lamp, (-1, 1)), "a lamp's center must be on the level"),
        (lambda level, lamp: level.move(lamp, (1, 1), math.nan), "angle"),
        (lambda level, lamp: level.set_door(lamp, wm.Door()), "a shape or an instant link"),
        (lambda level, lamp: level.set_cells(lamp.shape), "where"),
        (lambda level, lamp: wm.Lamp((1, 1), -1), "radius"),
        (lambda level, lamp: wm.Lamp((1, 1), 1, brightness=-1), "brightness"),
        (lambda level, lamp: wm.Lamp((1, 1), 1, fov=400), "fov"),
        (lambda level, lamp: wm.light_at(level, [(1, 1), (1, 9)]), r"points\[1\]"),
        (lambda level, lamp: wm.light_at(level, (1, 1), -1), "height"),
        (lambda level, lamp: wm.light_map(level, math.nan), "height"),
        (lambda level, lamp: wm.Senses(radius=4, dark_radius=5), "dark_radius"),
        (lambda level, lamp: wm.Senses(suspicion=2), "suspicion"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, cause):
    level = wm.Level(5, 5)
    level.ambient_light, lamp = 0, level.add(wm.Lamp((2, 2), 3))
    before = wm.light_map(level).tolist(), lamp.shape, level.obstacles()
    with pytest.raises(wm.InputError, match=cause):
        call(level, lamp)
    assert (wm.light_map(level).tolist(), lamp.shape, level.obstacles()) == before
