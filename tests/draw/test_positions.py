"""The marks for what `find_positions` found."""

import numpy as np
import pygame

import waymind as wm
from waymind.draw.answers import POSITION

ZOOM = 40


def marked(level, *extras, **options):
    """How many pixels of each cell the extras change, as a `[y, x]` grid."""
    options |= {"size": (level.columns * ZOOM, level.rows * ZOOM), "camera": wm.draw.Camera(zoom=ZOOM)}
    before, after = (np.array(wm.draw.image(level, *each, legend=False, **options)) for each in ([], extras))
    return (before != after).any(axis=2).reshape(level.rows, ZOOM, level.columns, ZOOM).sum(axis=(1, 3))


def test_each_place_has_a_mark_and_a_better_one_is_larger():
    level = wm.Level(12, 6)
    places = wm.find_positions(wm.Pathfinder(level), (2.5, 2.5), count=4, spacing=2)
    areas = marked(level, places)
    columns, rows = places.positions.astype(int).T
    assert np.count_nonzero(areas) == np.count_nonzero(areas[rows, columns]) == 4
    assert (np.diff(areas[rows, columns]) < 0).all()
    assert np.array_equal(marked(level, [places]), areas)
    assert not marked(level, places, show="cells").any()


def test_no_places_or_those_of_another_area_leave_no_mark():
    level = wm.Level.join({"yard": wm.Level(4, 4), "shed": wm.Level(4, 4)})
    ask = wm.Pathfinder(level), level.areas["yard"].to_level((1, 1))
    assert marked(level, wm.find_positions(*ask), area="yard").any()
    assert not marked(level, wm.find_positions(*ask), area="shed").any()
    assert not marked(level, wm.find_positions(*ask, count=0)).any()


def test_an_overlay_marks_the_best_place():
    level, surface = wm.Level(5, 5, ZOOM), pygame.Surface((5 * ZOOM, 5 * ZOOM))
    wm.draw.overlay(surface, level, wm.find_positions(wm.Pathfinder(level), (100, 60), count=1))
    assert surface.get_at((100, 60)) == POSITION.color
