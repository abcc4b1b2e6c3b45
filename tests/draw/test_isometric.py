"""Levels with a projection, judged by where `to_screen` and `from_screen` say that things are."""

import tracemalloc

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.draw.test_pictures import Recorder, busy_world
from waymind.core.affine import Affine
from waymind.draw import palette
from waymind.level.level import set_projection

SIZE = (360, 240)
PROJECTIONS = {
    "diamonds": Affine(wm.Vec2(1, 0.5), wm.Vec2(-1, 0.5), wm.Vec2(128, 0)),
    "wide": Affine(wm.Vec2(1.5, -0.5), wm.Vec2(1.5, 0.5), wm.Vec2(0, 96)),
    "mirrored": Affine(wm.Vec2(-0.4, 0.7), wm.Vec2(0.9, 0.2), wm.Vec2(-30, 11)),
}


def slanted(level, name="diamonds"):
    set_projection(level, PROJECTIONS[name])
    return level


@pytest.fixture(params=PROJECTIONS)
def level(request):
    return slanted(wm.Level(12, 8, 16, (-16, 32)), request.param)


def over_black(*things, **options):
    surface = pygame.Surface(SIZE)
    wm.draw.overlay(surface, *things, **options)
    return pygame.surfarray.array3d(surface).swapaxes(0, 1).astype(int)


def as_image(*things, **options):
    return np.asarray(wm.draw.image(*things, size=SIZE, legend=False, **options)).astype(int)


def near(pixels, color):
    return np.abs(pixels - color[:3]).max(axis=2) < 40


def camera_on(level, point, zoom, y_up=False):
    corner = level.to_screen(point) - wm.Vec2(SIZE[0], -SIZE[1] if y_up else SIZE[1]) / (2 * zoom)
    return wm.draw.Camera(corner, zoom, y_up=y_up)


def ground_under(level, camera):
    """The point under the centre of each `[y, x]` pixel."""
    centers = np.stack(np.meshgrid(*map(np.arange, SIZE)), axis=2).reshape(-1, 2) + 0.5
    screen = centers / camera.zoom * (1, -1 if camera.y_up else 1) + camera.top_left
    return level.from_screen(screen).reshape(SIZE[1], SIZE[0], 2)


def pixels_over(grid, level, camera):
    """Which pixels lie over the true cells of a grid."""
    cells = ((ground_under(level, camera) - level.origin) // level.cell_size).astype(int)
    columns, rows = (cells + 1).clip(0, (level.columns + 1, level.rows + 1)).transpose(2, 0, 1)
    return np.pad(grid, 1)[rows, columns]


def inner(mask, depth=1):
    shifts = range(-depth, depth + 1)
    return np.all([np.roll(mask, (y, x), (0, 1)) for y in shifts for x in shifts], axis=0)


def box_of(mask):
    """The centre and the size of what is true."""
    places = np.argwhere(mask)[:, ::-1]
    return (places.min(axis=0) + places.max(axis=0) + 1) / 2, np.ptp(places, axis=0) + 1


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("zoom", [0.4, 1, 3.7, 500])
def test_each_pixel_is_tinted_by_the_cell_under_it(level, zoom, y_up):
    walls = np.random.default_rng(1).random((8, 12)) < 0.4
    walls[4, 5:7] = True, False
    for row, column in np.argwhere(walls).tolist():
        center = level.origin + wm.Vec2(column + 0.5, row + 0.5) * 16
        level.set_cells(wm.Box(center, (16, 16)), blocks_movement=True, blocks_sight=True)
    camera = camera_on(level, (80.01, 96.003), zoom, y_up)
    expected = pixels_over(walls, level, camera)
    assert 0.01 < expected.mean() < 0.9
    assert (over_black(level, camera=camera).any(axis=2) != expected).mean() < 1e-3
    is_floor = as_image(level, camera=camera)[..., 2] > (palette.FLOOR[2] + palette.NIGHT[2]) / 2
    assert not is_floor[inner(expected)].any()
    assert is_floor[inner(pixels_over(~walls, level, camera))].all()


def test_grids_reaches_views_and_darkness_lie_on_their_cells(level):
    camera, finder = wm.draw.Camera.fit(level, SIZE), wm.Pathfinder(level)
    heat, reach = np.random.default_rng(2).random((8, 12)) < 0.3, finder.reach((40, 88), 40)
    view = wm.field_of_view(level, (40, 88), radius=50)
    for extra, cells in (heat, heat), (reach, np.isfinite(reach.costs)), (view, view.visible):
        is_drawn, expected = (
            over_black(level, extra, camera=camera).any(axis=2),
            pixels_over(cells, level, camera),
        )
        assert is_drawn[inner(expected)].all()
        assert is_drawn[inner(~expected, 2)].mean() < 0.01  # a view has its outline too
    level.ambient_light = 0
    is_dark = over_black(level, camera=camera, show="light").any(axis=2)
    assert (is_dark != pixels_over(np.ones((8, 12), bool), level, camera)).mean() < 1e-3


@pytest.mark.parametrize("draw", [over_black, as_image])
@pytest.mark.parametrize("zoom", [1, 5])
def test_a_body_is_the_ellipse_under_its_sprite(level, draw, zoom):
    world = wm.World(level)
    agent = world.spawn((70, 90), wm.Body(radius=12))
    camera = camera_on(level, (72, 89), zoom)
    is_white = near(draw(world, camera=camera, show="agents"), palette.WHITE)
    offsets = ground_under(level, camera) - agent.position
    is_body = np.linalg.norm(offsets, axis=2) < 12
    assert not is_white[inner(~is_body, 2)].any()
    assert is_white[inner(is_body) & (offsets[..., 0] < -2)].all()  # its nose is dark
    assert box_of(is_white)[0] == pytest.approx(camera.to_screen(level.to_screen(agent.position)), abs=1)


def test_routes_and_outlines_are_where_the_game_shows_them(level):
    box = wm.Box((80, 96), (30, 50), 20, height=0.5, traversal="jump")
    level.add(box)
    path, camera = wm.Pathfinder(level).find((0, 48), (160, 48)), wm.draw.Camera.fit(level, SIZE)
    pixels = as_image(level, path, camera=camera, show=["obstacles", "routes"])
    x, y = camera.to_screen(level.to_screen(np.linspace((10, 48), (150, 48), 9))).astype(int).T
    assert near(pixels, palette.SKY)[y, x].all()
    outline = as_image(level, camera=camera, show="obstacles")[..., 1] > 90
    corners = camera.to_screen(level.to_screen(np.array(box.points)))
    assert box_of(outline)[1] == pytest.approx(np.ptp(corners, axis=0), abs=3)


def test_marks_look_as_they_do_on_an_upright_level(level):
    def marks_on(ground):
        ground.markers = (wm.Marker(1, "", "", wm.Vec2(20, 60)),)
        ground.add(wm.Lamp((80, 96), 10))
        ground.add(wm.Link((140, 60), (20, 140), instant=True, one_way=True))
        ground.add(wm.Link((140, 140), (80, 50), instant=True, traversal=wm.Door()))
        world = wm.World(ground)
        speck = world.spawn((80, 140), wm.Body(radius=0.1))
        world.spawn((50, 100)).go_to(speck)
        for point in (20, 60), (80, 96), (140, 60), (20, 140), (140, 140), (80, 140):
            camera = camera_on(ground, point + wm.Vec2(0.013, 0.007), 2)
            x, y = camera.to_screen(ground.to_screen(point)) - (180.1, 120.1)
            camera = wm.draw.Camera(camera.to_world((x, y)), 2)
            yield as_image(world, camera=camera, show=["light", "obstacles", "markers", "routes", "agents"])[
                108:132, 168:192
            ]

    for mark, upright in zip(marks_on(level), marks_on(wm.Level(12, 8, 16, (-16, 32))), strict=True):
        assert upright.max() > 150
        assert np.abs(mark - upright).max() < 60


def test_flow_arrows_point_the_way_on_the_screen(level):
    canvas, goal = Recorder(), wm.Box((168, 96), (16, 128))
    camera = wm.draw.Camera.fit(level, (canvas.size[0] - 30, canvas.size[1] - 30))
    camera = wm.draw.Camera(camera.to_world((-15, -15)), camera.zoom)
    wm.draw.paint(canvas, level, wm.Pathfinder(level).flow_field(goal), camera=camera, show="flow")
    shafts, lefts, rights = np.diff(canvas.points[-1].reshape(-1, 3, 2, 2), axis=2)[:, :, 0].swapaxes(0, 1)
    east = (level.to_screen((1, 0)) - level.to_screen((0, 0))).normalized()
    assert shafts @ east == pytest.approx(np.hypot(*shafts.T))
    assert np.hypot(*lefts.T) == pytest.approx(np.hypot(*rights.T))


@pytest.mark.parametrize("y_up", [False, True])
def test_a_fitted_camera_touches_the_corners_of_the_diamond(level, y_up):
    is_floor = (as_image(level, y_up=y_up) != palette.NIGHT[:3]).any(axis=2)
    middle, extent = box_of(is_floor)
    assert middle == pytest.approx(np.divide(SIZE, 2), abs=1.5)
    assert (extent / SIZE).max() > 0.99
    assert is_floor.sum() == pytest.approx(
        wm.draw.Camera.fit(level, SIZE).zoom ** 2 * 192 * 128 * area_of_a_unit(level), rel=0.05
    )


def area_of_a_unit(level):
    return abs(np.linalg.det(level.to_screen(np.eye(2)) - level.to_screen((0, 0))))


def test_an_image_is_as_wide_as_the_diamond_needs():
    assert wm.draw.image(slanted(wm.Level(30, 15, 16)), legend=False).size == (900, 450)


def test_one_area_is_cut_off_along_its_slanted_edges():
    inn = wm.Level.join({name: slanted(wm.Level(8, 8, 16)) for name in ("hall", "yard")})
    hall, yard = inn.areas.values()
    inn.ambient_light = 0
    world = wm.World(inn)
    world.spawn(yard.to_level((20, 20)))
    world.spawn(hall.to_level((100, 100))).go_to(wm.Circle(hall.to_level((120, 64)), 80))
    inn.markers = (
        wm.Marker(1, "", "", hall.to_level((64, 64)), shape=wm.Box(hall.to_level((64, 64)), (900, 40))),
    )
    camera = camera_on(inn, hall.to_level((64, 64)), 1)
    beyond = np.abs(ground_under(inn, camera) - hall.to_level((64, 64))).max(axis=2) - 64
    assert over_black(world, camera=camera)[beyond > 11].any()
    is_drawn = over_black(world, camera=camera, area=hall).any(axis=2)
    assert is_drawn[beyond < -0.1].all()
    assert not is_drawn[beyond > 11].any()


def test_with_no_camera_an_area_is_where_its_own_map_would_be():
    attic = slanted(wm.Level(5, 8, 16))
    attic.set_cells(wm.Box((40, 40), (16, 48)), blocks_movement=True, blocks_sight=True)
    inn = wm.Level.join({"hall": slanted(wm.Level(20, 11, 16)), "attic": attic})
    assert over_black(attic).any()
    assert (over_black(inn, area="attic") == over_black(attic)).all()


@pytest.mark.parametrize("zoom", [1e-4, 1, 300, 1e7])
@pytest.mark.parametrize("corner", [(0.5, 1.5), (2, 1), (-1e6, 3)])
def test_nothing_far_off_the_canvas_reaches_a_renderer(corner, zoom):
    world, canvas = busy_world(), Recorder()
    level = slanted(world.level)
    camera = wm.draw.Camera(level.to_screen(corner), zoom)
    extras = wm.field_of_view(level, (1, 1)), wm.Pathfinder(level).flow_field((1, 1))
    wm.draw.paint(canvas, world, *extras, camera=camera)
    assert np.abs(np.concatenate(canvas.points)).max(initial=0) < 500
    wm.draw.overlay(pygame.Surface((200, 100)), world, *extras, camera=camera)


@pytest.mark.parametrize("zoom", [0.05, 8])
def test_a_large_level_costs_by_the_pixel_and_keeps_its_thin_walls(zoom):
    walls = np.zeros((2048, 2048), bool)
    walls[1024] = True
    level = slanted(wm.Level.from_array(walls))
    camera = camera_on(level, (1024, 1024), zoom)
    assert over_black(level, camera=camera)[80:160].any(axis=(1, 2))[20:60].all()
    surface = pygame.Surface(SIZE)
    tracemalloc.start()
    wm.draw.overlay(surface, level, camera=camera)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < walls.size / 2
