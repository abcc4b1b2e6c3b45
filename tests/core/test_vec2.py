import pickle

import numpy as np
import pytest

from waymind import Vec2


def test_operators_do_arithmetic_with_any_pair():
    vector = Vec2(3, 4)
    results = [vector + np.ones(2), [1, 1] + vector, vector - (1, 1), (1, 1) - vector]  # noqa: RUF005
    results += [vector * 2, 2 * vector, vector / 2, -vector]
    assert results == [(4, 5), (4, 5), (2, 3), (-2, -3), (6, 8), (6, 8), (1.5, 2), (-3, -4)]
    assert {type(result) for result in results} == {Vec2}


def test_lengths():
    assert (Vec2(3, 4).length, Vec2(3, 4).distance_to((3, 1)), Vec2(3, 4).dot((2, 1))) == (5, 3, 10)
    assert (Vec2(3, 4).normalized(), Vec2(0, 0).normalized()) == ((0.6, 0.8), (0, 0))


def test_angles_run_from_x_toward_y_and_quarter_turns_are_exact():
    assert [Vec2.from_angle(angle, 2) for angle in (0, 90, -180, 630)] == [(2, 0), (0, 2), (-2, 0), (0, -2)]
    assert Vec2(3, 4).rotated(90) == (-4, 3)
    assert Vec2.from_angle(100).rotated(110).angle == pytest.approx(-150)


def test_it_is_still_a_tuple():
    assert {(1, 2): "found"}[pickle.loads(pickle.dumps(Vec2(1, 2)))] == "found"


@pytest.mark.parametrize("count", [1, 2, 3])
def test_with_many_points_it_applies_to_each(count):
    points = np.tile([10, 20], (count, 1))
    assert (Vec2(1, 2) + points).tolist() == (points + Vec2(1, 2)).tolist() == [[11, 22]] * count
    assert (Vec2(1, 2) - points).tolist() == [[-9, -18]] * count
