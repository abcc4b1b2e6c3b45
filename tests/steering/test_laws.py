import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from waymind import steering
from waymind.steering.laws import braking_speed, intercept

coordinates = st.floats(-50, 50)


@given(st.floats(0, 100), st.floats(0.5, 500), st.floats(0.002, 0.2))
def test_braking_from_the_braking_speed_covers_just_the_distance(distance, acceleration, dt):
    speeds = np.arange(braking_speed(distance, acceleration, dt), 0, -acceleration * dt)
    assert speeds.sum() * dt == pytest.approx(distance, abs=1e-7)


@given(coordinates, coordinates, st.floats(-5, 5), st.floats(-5, 5), st.floats(0.5, 6))
def test_the_intercept_is_the_first_place_that_can_be_reached_in_time(x, y, vx, vy, speed):
    times = np.linspace(0, 20, 40_001)
    in_time = np.hypot(x + vx * times, y + vy * times) <= speed * times
    if in_time.sum() > 2 and math.hypot(x, y) > 0.01:
        when = times[in_time][0]
        assert intercept(x, y, vx, vy, speed, 20) == pytest.approx((x + vx * when, y + vy * when), abs=0.01)


def test_the_laws_with_no_world():
    assert steering.seek((1, 1), (4, 5), 10) == pytest.approx((6, 8))
    assert steering.flee((1, 1), (4, 5), 10) == pytest.approx((-6, -8))
    assert steering.flee((1, 1), (4, 5), 10, radius=4) == steering.seek((1, 1), (1, 1), 10) == (0, 0)
    assert steering.arrive((0, 0), (5, 0), 100, threshold=20) == (25, 0)
    assert steering.arrive((0, 0), (50, 0), 100, threshold=20) == (100, 0)
    assert steering.arrive((0, 0), (2, 0), 100, max_acceleration=4) == (4, 0)
    assert steering.pursue((0, 0), (4, 0), (0, 3), 5) == pytest.approx((4, 3))
    assert steering.evade((0, 0), (4, 0), (0, 3), 5).y < 0
    assert steering.keep_station((3, 3), (3, 3), (1, 2), 5, 10) == (1, 2)
    assert steering.accelerate((0, 0), (30, 40), 10, 0.5) == (3, 4)
    assert steering.wander((1, 0), 2, time=0.3, dt=0.1).length == pytest.approx(2)


@pytest.mark.parametrize(
    "call",
    [
        lambda: steering.seek((0, math.nan), (1, 1), 1),
        lambda: steering.seek((0, 0), (1, 1), -1),
        lambda: steering.arrive((0, 0), (1, 1), 1),
        lambda: steering.Seek("there"),
        lambda: steering.Seek((1, 1), weight=-1),
        lambda: steering.Arrive((1, 1), threshold=0),
        lambda: steering.FollowPath([]),
        lambda: steering.FollowPath([(1, 1)], mode="twice"),
        lambda: steering.FollowFlow(None),
        lambda: steering.Separation(radius=math.nan),
        lambda: steering.Priority(steering.Priority()),
        lambda: steering.Priority(steering.Wander),
        lambda: steering.Custom(3),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(wm.InputError):
        call()
