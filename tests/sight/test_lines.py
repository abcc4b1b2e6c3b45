import math

import numpy as np
import pytest
from hypothesis import given, settings

import waymind as wm
from tests.sight import exact
from tests.sight.scenes import random_scene, seeds


@settings(max_examples=60)
@given(seeds)
def test_lines_and_rays_equal_exact_geometry(seed):
    scene = random_scene(seed, side=5)
    boxes = exact.boxes_of(scene)
    for _ in range(12):
        a, b, (height, target_height) = scene.point(), scene.point(), scene.heights()
        share = exact.first_stop(boxes, (*a, height), (*b, target_height))
        hit = wm.raycast(scene.level, a, b, height, target_height)
        assert wm.line_of_sight(scene.level, a, b, height, target_height) is (share is None)
        assert (hit is None) == (share is None)
        if hit:
            assert hit.distance == pytest.approx(share * math.dist(a, b))
            assert hit.point == pytest.approx(wm.Vec2(*a) + (wm.Vec2(*b) - a) * float(share))
            assert np.abs(hit.point - (hit.cell + np.array(0.5))).max() <= 0.5 + 1e-9
            assert any(base - 1e-9 <= hit.height <= top + 1e-9 for base, top in scene.blocks[hit.cell])
