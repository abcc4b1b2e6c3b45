import subprocess
import sys
import tracemalloc

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind as wm
from waymind.draw import palette
from waymind.draw.clipping import clipped_outline, clipped_segments

ROOM = """
    ........
    ..#.....
    ........
    ........
"""


def room(cell_size=1, origin=(0, 0)):
    return wm.Level.from_text(ROOM, cell_size, origin)


def pixels_of(*things, **options):
    return np.asarray(wm.draw.image(*things, **{"size": (320, 160), "legend": False, **options}))


def count(pixels, color):
    return int((np.abs(pixels.astype(int) - color[:3]).max(axis=2) < 24).sum())


def busy_world(cell_size=1):
    level = room(cell_size)
    level.add(
        wm.Box(np.array([5.5, 2]) * cell_size, (cell_size, 4 * cell_size), height=0.5, traversal="jump")
    )
    level.markers = (wm.Marker(1, "spawn", "", wm.Vec2(7, 1) * cell_size),)
    world = wm.World(level)
    world.spawn(np.array([0.5, 1.5]) * cell_size, senses=wm.Senses()).go_to(np.array([7.5, 3.5]) * cell_size)
    world.spawn(np.array([3.5, 0.5]) * cell_size, team="other").go_to(np.array([2.5, 1.5]) * cell_size)
    world.step(0.1)
    return world


class Recorder:
    size = (200, 100)

    def __init__(self):
        self.points, self.texts = [np.zeros((0, 2))], []

    def polygons(self, outlines, color):
        self.points += outlines

    def lines(self, segments, color, width):
        self.points.append(segments.reshape(-1, 2))

    def discs(self, centers, radius, color):
        self.points.append(centers)

    def grid(self, colors, box):
        self.points.append(np.reshape(box, (2, 2)))

    def text(self, left, middle, text, color, size):
        self.texts.append(text)


def test_importing_waymind_imports_no_renderer():
    code = "import sys, waymind.draw; assert not {'PIL.ImageDraw', 'pygame'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("y_up", "row"), [(False, 1), (True, 2)])
@pytest.mark.parametrize(("cell_size", "origin"), [(1, (0, 0)), (32, (-64, 96)), (0.001, (5, 5))])
def test_a_wall_is_drawn_on_its_cell_in_any_units(cell_size, origin, y_up, row):
    is_wall = (pixels_of(room(cell_size, origin), y_up=y_up)[20::40, 20::40] == palette.NIGHT[:3]).all(axis=2)
    assert np.argwhere(is_wall).tolist() == [[row, 2]]


def test_a_world_in_pixels_looks_like_the_same_in_metres():
    difference = np.abs(pixels_of(busy_world(1)).astype(int) - pixels_of(busy_world(32)))
    assert difference.mean() < 0.5


def test_an_edit_shows_in_the_next_picture():
    level = room()
    assert count(pixels_of(level), palette.NIGHT) == 40 * 40
    level.set_cells((2, 1))
    assert count(pixels_of(level), palette.NIGHT) == 0


def test_each_kind_of_cell_has_a_colour_of_its_own():
    legend = {
        "g": {"blocks_sight": False},
        "p": {"height": 0},
        "s": {"blocks_movement": False},
        "f": {"traversal": "jump"},
        "m": {"cost": 3},
        "r": {"cost": 0.5},
    }
    row = pixels_of(wm.Level.from_text(".#gpsfmr", legend=legend), size=(320, 40))[20, 20::40]
    names = "FLOOR", "NIGHT", "NAVY", "NAVY", "ASH", "GREEN", "BROWN", "STEEL"
    assert list(map(tuple, row)) == [getattr(palette, name)[:3] for name in names]


def test_a_picture_takes_a_few_bytes_for_each_cell():
    level = wm.Level(4096, 4096)
    tracemalloc.start()
    pixels_of(level)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 4 * 4096**2


def test_a_thin_wall_on_a_wide_level_fades_and_does_not_vanish():
    walls = np.zeros((515, 4099), bool)
    walls[:, 2001] = True
    row = pixels_of(wm.Level.from_array(walls), size=(820, 103))[50, 5:-5, 2]
    assert 5 + row.argmin() == pytest.approx(400, abs=1)
    assert palette.NIGHT[2] < row.min() < palette.FLOOR[2] - 4


@pytest.mark.parametrize("layer", wm.draw.LAYERS)
def test_each_layer_draws_something_and_only_when_shown(layer):
    world = busy_world()
    field = wm.Pathfinder(world.level).flow_field((7.5, 3.5))
    assert pixels_of(world, field, show=[]).std(axis=(0, 1)).max() == 0
    assert pixels_of(world, field, show=layer).std(axis=(0, 1)).max() > 0


def test_answers_are_drawn_where_they_lie():
    level = room()
    path = wm.Pathfinder(level).find((0.5, 3.5), (7.5, 3.5))
    heat = np.zeros((4, 8))
    heat[0, :2] = 1, np.inf
    pixels = pixels_of(level, [path], wm.fields_of_view(level, [(0.5, 1.5)], radius=3.2), heat)
    assert tuple(pixels[140, 190]) == palette.SKY[:3]
    assert tuple(pixels[60, 140]) == palette.PINK[:3]  # right behind the wall
    assert tuple(pixels[20, 300]) == palette.FLOOR[:3]
    assert pixels[20, 20, 2] > pixels[20, 60, 2]


def test_many_cones_light_the_cells_that_are_seen():
    world = wm.World(room())
    world.spawn_many(np.full((50, 2), (0.5, 1.5)), senses=wm.Senses(fov=90, radius=6))
    lit = pixels_of(world, show=["cells", "cones"])[20::40, 20::40, 0] > palette.FLOOR[0]
    assert (lit == wm.field_of_view(world.level, (0.5, 1.5), 0, 90, 6).visible).all()


def test_an_agent_is_drawn_without_the_others():
    world = busy_world()
    assert count(pixels_of(world, show="agents"), palette.ORANGE) > 0
    assert count(pixels_of(world.agents[0], show="agents"), palette.ORANGE) == 0


def test_the_title_and_the_legend_go_outside_the_size():
    framed = pixels_of(room(), title="[b]café\n" * 40, legend=True)
    assert framed.shape[0] > 32 + 160
    assert (framed[32:192] == pixels_of(room())).all()


def test_the_overlay_follows_the_camera_and_lets_the_art_through():
    world = wm.World(room(32))
    world.spawn((208, 80))
    surface = pygame.Surface((500, 300))
    surface.fill((0, 0, 200))
    wm.draw.overlay(surface, world, camera=wm.draw.Camera(pygame.Vector2(32, 16), zoom=2))
    assert surface.get_at((342, 128))[:3] == palette.WHITE[:3]
    red, _, blue, _ = surface.get_at((96, 64))
    assert red > 50 < blue < 200
    assert surface.get_at((200, 200))[:3] == (0, 0, 200)


@pytest.mark.parametrize(("flags", "depth"), [(0, 32), (pygame.SRCALPHA, 32), (0, 24), (0, 16)])
def test_pygame_and_pillow_draw_alike(flags, depth):
    world, surface = busy_world(40), pygame.Surface((320, 160), flags, depth)
    show = set(wm.draw.LAYERS) - {"cells"}
    surface.fill(palette.NIGHT)
    wm.draw.overlay(surface, world, show=show)
    difference = pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int) - pixels_of(world, show=show)
    assert (np.abs(difference).max(axis=2) > 60).mean() < 0.02


@pytest.mark.parametrize("zoom", [1e-4, 1, 300, 1e7])
@pytest.mark.parametrize("corner", [(0.5, 1.5), (2, 1), (-1e6, 3)])
def test_nothing_far_off_the_canvas_reaches_a_renderer(corner, zoom):
    world, canvas, camera = busy_world(), Recorder(), wm.draw.Camera(corner, zoom)
    extras = wm.field_of_view(world.level, (1, 1)), wm.Pathfinder(world.level).flow_field((1, 1))
    wm.draw.paint(canvas, world, *extras, camera=camera)
    assert np.abs(np.concatenate(canvas.points)).max(initial=0) < 500
    wm.draw.overlay(pygame.Surface((200, 100)), world, *extras, camera=camera)


def test_tags_name_statuses_traversals_and_markers():
    world, canvas = busy_world(), Recorder()
    canvas.size = (640, 320)
    wm.draw.paint(canvas, world, camera=wm.draw.Camera.fit(world.level, canvas.size))
    assert sorted(canvas.texts) == ["jump", "spawn", "unreachable"]


@pytest.mark.parametrize("y_up", [False, True])
def test_the_camera_goes_there_and_back(y_up):
    camera = wm.draw.Camera.fit(room(16, (-32, 8)), (400, 400), y_up=y_up)
    assert camera.to_screen((32, 40)).tolist() == [200, 200]
    assert camera.to_world(camera.to_screen((3, 9))) == pytest.approx((3, 9))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wm.draw.image("level.tmx"), "subject must be"),
        (lambda: wm.draw.image(room(), "path"), "each extra must be"),
        (lambda: wm.draw.image(room(), np.zeros((8, 4))), "shape"),
        (lambda: wm.draw.image(room(), show=["cone"]), "one of cells"),
        (lambda: wm.draw.image(room(), size=(0, 5)), "size"),
        (lambda: wm.draw.image(room(), size=(10**6, 5)), "at most 8192"),
        (lambda: wm.draw.image(room(), camera=(0, 0)), "Camera"),
        (lambda: wm.draw.overlay(None, room()), "Surface"),
        (lambda: wm.draw.paint(object(), room()), "canvas must be"),
        (lambda: wm.draw.Camera(zoom=0), "zoom"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises(wm.InputError, match=message):
        call()


POINTS = st.tuples(st.integers(-30, 40), st.integers(-30, 40))
LOW, HIGH = np.full(2, 0.5), np.full(2, 9.5)


@given(POINTS, POINTS)
def test_a_clipped_segment_is_as_long_as_its_part_inside(start, end):
    samples = np.linspace(start, end, 4001)
    inside = ((samples >= LOW) & (samples <= HIGH)).all(axis=1).mean() * np.hypot(*np.subtract(end, start))
    clipped = clipped_segments(np.array([[start, end]], float), LOW, HIGH)
    assert np.hypot(*(clipped[:, 1] - clipped[:, 0]).T).sum() == pytest.approx(inside, abs=0.06)


@given(POINTS, POINTS)
def test_a_clipped_rectangle_has_the_area_of_the_overlap(a, b):
    x, y = clipped_outline(np.array([a, (b[0], a[1]), b, (a[0], b[1])], float), LOW, HIGH).T
    overlap = np.abs(np.clip(a, LOW, HIGH) - np.clip(b, LOW, HIGH)).prod()
    assert abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 == pytest.approx(overlap, abs=1e-9)


def test_those_who_stand_in_a_queue_are_marked():
    world = wm.World(wm.Level.from_text("...######...\n............\n...######..."))
    pair = world.spawn_many([(0.5, 1.5), (11.5, 1.5)])
    pair.go_to(pair.positions[::-1])

    def is_marked():
        return (pixels_of(world, show=["status"])[..., :3] == palette.ORANGE[:3]).all(axis=2).any()

    assert not is_marked()
    world.step(1.5)
    assert is_marked()
