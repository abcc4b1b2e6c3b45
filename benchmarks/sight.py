"""Fields of view of radius 32."""

import numpy as np
import tcod.constants
import tcod.map

import waymind as wm
from benchmarks.maps import GAME_MAPS, HARD_MAPS, free_points
from benchmarks.measuring import race, versus

RADIUS = 32


def view(maps):
    for name in [*GAME_MAPS, *HARD_MAPS]:
        ours, theirs = _race_views(maps.level(name), 300, _one_by_one)
        yield versus(f"`field_of_view`, {name}", ours / 300, "tcod", theirs / 300, 1.25)


def views(maps):
    for name in [*GAME_MAPS, *HARD_MAPS]:
        ours, theirs = _race_views(maps.level(name), 1000, _all_at_once)
        yield versus(f"`fields_of_view`, 1,000 eyes, {name}", ours, "tcod", theirs, 3)


def _one_by_one(level, eyes):
    return [wm.field_of_view(level, eye, radius=RADIUS).window for eye in eyes.tolist()]


def _all_at_once(level, eyes):
    return wm.fields_of_view(level, eyes, radius=RADIUS)


def _race_views(level, count, look):
    eyes, clear = free_points(level, count, np.random.default_rng(0)), level.cell_states == 0
    cells = eyes.astype(int).tolist()

    def their_view(x, y):
        left, top = max(x - RADIUS, 0), max(y - RADIUS, 0)
        cropped = clear[top : y + RADIUS + 1, left : x + RADIUS + 1]
        algorithm = tcod.constants.FOV_SYMMETRIC_SHADOWCAST
        return tcod.map.compute_fov(
            cropped, (y - top, x - left), RADIUS, light_walls=False, algorithm=algorithm
        )

    for eye, cell, ours in zip(eyes[:20], cells, _all_at_once(level, eyes), strict=False):
        _check(level, eye, ours, their_view(*cell))
    return race(lambda: look(level, eyes), lambda: [their_view(*cell) for cell in cells], rounds=15)


def _check(level, eye, ours, theirs):
    """Ours must equal the sight lines. tcod's walls are diamonds, so it must see at least as much."""
    targets = np.argwhere(ours.in_sector)[:, ::-1] + 0.5
    assert np.array_equal(ours.visible[ours.in_sector], wm.line_of_sight(level, eye, targets))
    assert np.array_equal(ours.window, wm.field_of_view(level, eye, radius=RADIUS).window)
    assert np.count_nonzero(ours.window & ~theirs) <= 0.05 * theirs.size
