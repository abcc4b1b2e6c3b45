import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pygame
import pytest

import waymind as wm
from waymind.core import checks

NEVER_NUMBERS = [
    Decimal("nan"),
    Decimal("snan"),
    np.float16("inf"),
    np.float16("nan"),
    None,
    "1",
    b"1",
    [1],
    1j,
    math.nan,
    -math.inf,
    10**400,
    object(),
    np.ones(2),
]


@pytest.mark.parametrize("value", [2, 2.0, np.float32(2), np.uint8(2), Fraction(2), Decimal(2), np.array(2)])
def test_any_real_number_comes_out_a_float(value):
    result = checks.number(value, "speed")
    assert (result, type(result)) == (2, float)


@pytest.mark.parametrize("value", [*NEVER_NUMBERS, math.inf, 1e13], ids=lambda value: repr(value)[:12])
def test_anything_else_is_refused_by_name(value):
    with pytest.raises(wm.InputError, match=r"speed must be .*, got "):
        checks.number(value, "speed")
    with pytest.raises(wm.InputError, match="start"):
        checks.point((1, value), "start")
    with pytest.raises(wm.InputError, match="starts"):
        checks.points([(1, 2), (1, value)], "starts")


def test_ranges_include_just_what_they_say():
    assert checks.positive(math.inf, "cost", infinite=True) == math.inf
    assert checks.non_negative(0, "radius") == 0
    assert checks.between(360, "fov", 0, 360) == 360
    assert checks.whole(np.int8(3), "count", least=3, limit=3) == 3
    for check, value, message in [
        (checks.positive, 0, "positive, got 0"),
        (checks.non_negative, -0.5, "zero or more, got -0.5"),
        (checks.whole, 2.0, "a whole number, got 2.0"),
        (checks.flag, "no", "true or false, got 'no'"),
        (checks.flag, 2, "true or false, got 2"),
        (checks.cell, (1.5, 2), "whole numbers"),
    ]:
        with pytest.raises(wm.InputError, match=message):
            check(value, "value")


@pytest.mark.parametrize("kind", [tuple, list, np.array, np.float32, pygame.Vector2, wm.Vec2._make])
def test_any_pair_is_a_point(kind):
    assert checks.is_one_point(kind((1, 2)))
    assert checks.point(kind((1, 2)), "point") == wm.Vec2(1.0, 2.0)
    assert not checks.is_one_point([kind((1, 2))] * 2)
    assert checks.points([kind((1, 2))] * 2, "points").tolist() == [[1, 2], [1, 2]]


@pytest.mark.parametrize("value", [5, (1,), (1, 2, 3), "12", [[1, 2], [3]], np.ones((2, 3))], ids=str)
def test_other_shapes_are_no_points(value):
    for check in checks.point, checks.points:
        with pytest.raises(wm.InputError, match="goal"):
            check(value, "goal")


def test_arrays_come_out_as_new_ones_in_the_form_that_kernels_take():
    given = np.ones((2, 3), np.float64).T
    given.flags.writeable = False
    for result, dtype in (checks.points(given, "points"), np.float64), (checks.mask(given, "mask"), np.bool_):
        assert (result.dtype, result.flags.c_contiguous, result.flags.writeable) == (dtype, True, True)
        assert not np.shares_memory(result, given)


def test_a_grid_of_the_wrong_shape_gives_both_shapes():
    with pytest.raises(wm.InputError, match=r"\(3, 7\).*got \(7, 3\)"):
        checks.grid(np.zeros((7, 3)), "walls", (3, 7))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: wm.draw.Camera().to_screen([[1, 2], [3]]),
        lambda: wm.Phase("up", to=np.ones(2)),
        lambda: wm.steering.FollowPath([(1, 1)], np.ones(2)),
    ],
)
def test_an_array_in_the_wrong_place_gets_our_error(misuse):
    with pytest.raises(wm.InputError, match="must be"):
        misuse()


def test_a_huge_value_does_not_flood_the_message():
    with pytest.raises(wm.InputError) as raised:
        checks.point(list(range(100_000)), "goal")
    assert len(str(raised.value)) < 100


@pytest.mark.parametrize("value", [np.array(1), np.array("jump"), np.array(None)], ids=repr)
@pytest.mark.parametrize(
    "use",
    [
        lambda world, value: world.remove(value),
        lambda world, value: world.group(value),
        lambda world, value: world.agent(0).memory.share(value),
        lambda world, value: wm.Body(abilities=value),
        lambda world, value: wm.draw.image(world, show=value),
        lambda world, value: wm.load_level("keep.tmx", solid=value),
        lambda world, value: wm.load_level("keep.tmx", traversals=value),
    ],
)
def test_an_array_of_no_dimensions_is_no_collection(use, value):
    world = wm.World(wm.Level(3, 3))
    world.spawn((1, 1))
    with pytest.raises(wm.InputError, match="must be"):
        use(world, value)
