"""One area at a time, instant links, doors and reaches."""

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.draw.test_pictures import count
from waymind.draw import palette


class Sketch:
    """A canvas that keeps what it is given, in world units."""

    size = (600, 600)
    camera = wm.draw.Camera((0, 0), 10)

    def __init__(self, *things, **options):
        self.segments, self.texts = [], []
        wm.draw.paint(self, *things, camera=self.camera, **options)

    def lines(self, segments, color, width):
        self.segments += [(color[:3], ends / self.camera.zoom) for ends in segments]

    def text(self, left, middle, text, color, size):
        self.texts.append(text)

    def polygons(self, *_):
        pass

    discs = grid = polygons

    def length(self, color):
        return sum(np.hypot(*(ends[1] - ends[0])) for own, ends in self.segments if own == color[:3])


def pixels_of(*things, **options):
    return np.asarray(wm.draw.image(*things, **{"size": (400, 400), "legend": False, **options}))


def inn(**link):
    level = wm.Level.join({"hall": wm.Level(10, 6), "attic": wm.Level(8, 5, origin=(-3, 2))})
    hall, attic = level.areas.values()
    level.add(wm.Link(hall.to_level((8.5, 1.5)), attic.to_level((-1.5, 3.5)), **link))
    return level, hall, attic


def furnished(seed):
    """The hall is always the same, and the attic never."""
    level, hall, attic = inn(instant=True)
    world, random = wm.World(level), np.random.default_rng(seed)
    world.spawn(hall.to_level((2, 3)), senses=wm.Senses(fov=360, radius=40), team="host")
    a, b, c, d = attic.origin + random.uniform((3, 1), (7, 4), (4, 2))
    level.add(wm.Box(a, (30, 0.5), height=0.5, traversal="jump" if seed else wm.Door("brass")))
    level.paint("rug", wm.Circle(b, 0.7), cost=0.5 + seed)
    level.markers = [wm.Marker(1, f"chest {seed}", "", wm.Vec2(*c))]
    lodger = world.spawn(level.nearest_free(c), senses=wm.Senses(fov=360, radius=40), team=f"lodger {seed}")
    lodger.go_to(level.nearest_free(d))
    lodger.go_to(wm.Circle(b, 1), queue=True)
    world.step(0.05)
    finder, heat = wm.Pathfinder(level), np.ones((level.rows, level.columns))
    heat[level.cell_at(d)[::-1]] = 5 + seed
    here = lodger.position
    return world, heat, wm.field_of_view(level, here), finder.find(here, lodger.goal), finder.reach(here, 1)


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("zoom", [0.1, 1, 14])
def test_nothing_of_another_area_shows_even_with_it_before_the_camera(zoom, y_up):
    camera = wm.draw.Camera((-2, 24 if y_up else -2), zoom, y_up=y_up)

    def pictures(**options):
        return [pixels_of(*furnished(seed), camera=camera, legend=True, **options) for seed in (0, 1)]

    assert np.array_equal(*pictures(area="hall"))
    assert not np.array_equal(*pictures())


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("side", [7, 1500], ids=["cells", "blocks of cells"])
def test_an_area_looks_like_the_level_that_it_is_a_copy_of(side, y_up):
    part = wm.Level.from_array(np.random.default_rng(1).random((side, side)) < 0.3, 2, (10, -4))
    level = wm.Level.join({"first": wm.Level(3, side + 3, 2), "part": part})
    assert level.areas["part"].origin != (0, 0)
    alone = pixels_of(part, y_up=y_up, size=(350, 350))
    assert np.array_equal(alone, pixels_of(level, area="part", y_up=y_up, size=(350, 350)))
    assert wm.draw.image(level, area="part").size == wm.draw.image(part).size


def test_with_no_camera_an_overlay_lies_on_the_areas_own_map():
    part = wm.Level(6, 4, 20, origin=(40, 20))
    part.add(wm.Box((90, 50), (20, 20)))
    level = wm.Level.join({"first": wm.Level(9, 9, 20), "part": part})
    alone, joined = pygame.Surface((200, 120)), pygame.Surface((200, 120))
    wm.draw.overlay(alone, part)
    wm.draw.overlay(joined, level, area=level.areas["part"])
    assert joined.get_at((90, 50)) != pygame.Color("black")
    assert pygame.image.tobytes(alone, "RGB") == pygame.image.tobytes(joined, "RGB")


def test_a_camera_fits_an_area():
    _, _, attic = inn()
    camera = wm.draw.Camera.fit(attic, (160, 200))
    assert camera.to_screen([attic.origin, attic.origin + attic.size]).tolist() == [[0, 50], [160, 150]]


def test_a_team_has_one_colour_in_every_area():
    level, hall, attic = inn()
    world = wm.World(level)
    world.spawn(hall.to_level((2, 2)), team="first")
    world.spawn(attic.to_level((2, 4)), team="second")
    pixels = pixels_of(world, area=attic, show="agents")
    assert count(pixels, palette.TEAMS[1]) > 500
    assert count(pixels, palette.TEAMS[0]) == 0


@pytest.mark.parametrize("link", [{"instant": True}, {}, {"instant": True, "traversal": wm.Door()}])
@pytest.mark.parametrize(("area", "walked"), [(None, 11), ("hall", 7), ("attic", 4)])
def test_routes_and_paths_are_drawn_only_where_they_are_walked(link, area, walked):
    level, hall, attic = inn(**link)
    start, goal = hall.to_level((1.5, 1.5)), attic.to_level((2.5, 3.5))
    walker = wm.World(level).spawn(start)
    walker.go_to(goal)
    walker.go_to(start, queue=True)
    walker.world.step(1e-3)
    route = Sketch(walker, show="routes", area=area)
    assert route.length(palette.SKY) == pytest.approx(walked, abs=0.01)
    assert route.length(palette.VIOLET) == 0
    path = Sketch(level, wm.Pathfinder(level).find(start, goal), show="routes", area=area)
    goal_ring = 0 if area == "hall" else 2 * np.pi * 0.6
    assert path.length(palette.SKY) == pytest.approx(walked + goal_ring, abs=0.1)
    assert path.length(palette.WHITE) == 0


@pytest.mark.parametrize("radius", [0.4, 1.2])
@pytest.mark.parametrize("instant", [False, True])
def test_no_line_crosses_a_teleporter_within_one_map(instant, radius):
    level, body = wm.Level(40, 9), wm.Body(radius)
    level.add(wm.Link((5.5, 0.5), (34.5, 0.5), cost=1, instant=instant))
    walker = wm.World(level).spawn((2, 5), body)
    walker.go_to((38, 5))
    walker.world.step(0.01)
    for things in [walker], [level, wm.Pathfinder(level).find((2, 5), (38, 5), body)]:
        xs = np.array([ends[:, 0] for _, ends in Sketch(*things).segments])
        assert ((xs.max(axis=1) > 15) & (xs.min(axis=1) < 25)).any() != instant


def test_a_slow_crossing_between_areas_is_not_dashed():
    level, hall, attic = inn(cost=20)
    walker = wm.World(level).spawn(hall.to_level((7.5, 1.5)))
    walker.go_to(attic.to_level((2.5, 3.5)))
    walker.world.step(1.5)
    assert walker.crossing
    assert Sketch(walker, show="routes", area=hall).length(palette.WHITE) == 0


def test_the_flow_has_no_arrow_toward_another_area():
    level, hall, attic = inn(instant=True)
    field = wm.Pathfinder(level).flow_field(attic.to_level((2.5, 3.5)))
    has_arrow = pixels_of(level, field, area=hall, show="flow", size=(400, 240))[20::40, 20::40, 0] > 40
    assert np.argwhere(~has_arrow).tolist() == [[1, 8]]


@pytest.mark.parametrize(
    ("link", "in_hall", "in_attic"),
    [
        ({}, "to attic", "to hall"),
        ({"one_way": True}, "to attic", "from hall"),
        ({"instant": True, "traversal": wm.Door("[b]{0}")}, "to attic, key: [b]{0}", "to hall, key: [b]{0}"),
    ],
)
def test_each_end_of_a_link_names_the_area_at_the_other(link, in_hall, in_attic):
    level, *_ = inn(**link)
    assert Sketch(level, area="hall").texts == [in_hall]
    assert Sketch(level, area="attic").texts == [in_attic]
    whole = Sketch(level)
    assert set(whole.texts) == {in_hall, in_attic, "hall", "attic"}
    assert whole.length(palette.MINT) < 2 * 2 * np.pi * 0.6  # two rings, and no line


def test_an_open_door_of_a_link_is_still_marked_and_a_plain_link_that_is_off_is_not():
    for link, texts in ({"traversal": wm.Door()}, ["to attic"]), ({}, []):
        level, *_ = inn(instant=True, **link)
        level.set_enabled(level.obstacles()[0], False)
        assert Sketch(level, area="hall").texts == texts


@pytest.mark.parametrize("shape", [wm.Box((2.5, 2.5), (1, 1)), wm.Circle((2.5, 2.5), 0.5)])
def test_a_door_looks_shut_locked_or_open(shape):
    level = wm.Level(5, 5)
    door = level.add(shape)

    def middle():
        return tuple(pixels_of(level)[215, 215])

    level.set_door(door, wm.Door())
    assert (middle(), Sketch(level).texts) == (palette.SAND[:3], [])
    level.set_door(door, wm.Door(0))
    assert (middle(), Sketch(level).texts) == (palette.RED[:3], ["key: 0"])
    level.set_enabled(door, False)
    assert middle() == palette.FLOOR[:3]
    assert count(pixels_of(level), palette.RED) > 100


def test_a_walk_through_a_door_is_not_dashed():
    level = wm.Level.from_text("..#..\n..D..\n..#..", legend={"D": {"traversal": wm.Door()}})
    path = wm.Pathfinder(level).find((0.5, 1.5), (4.5, 1.5))
    sketch = Sketch(level, path, show="routes")
    assert path.crossings
    assert sketch.length(palette.WHITE) == 0
    assert sketch.length(palette.SKY) > 4


def test_a_reach_tints_its_cells_and_has_a_border():
    level = wm.Level.from_text("\n".join([".........."] * 4 + ["....#....."] + [".........."] * 5))
    reach = wm.Pathfinder(level).reach((3.5, 4.5), 2, diagonal_cost=None)
    is_tinted = (pixels_of(level, reach) != pixels_of(level))[20::40, 20::40].any(axis=2)
    assert np.array_equal(is_tinted, np.isfinite(reach.costs))
    # A diamond five cells across, less the arm that the wall takes.
    assert Sketch(level, [reach], show="routes").length(palette.BLUE) == pytest.approx(20)
    assert np.array_equal(pixels_of(level, reach, show="cells"), pixels_of(level, show="cells"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: wm.draw.image(inn()[0], area="cellar"), r"name of one \('hall', 'attic'\), got 'cellar'"),
        (lambda: wm.draw.image(inn()[0], area=["hall"]), "an Area or the name of one"),
        (lambda: Sketch(inn()[0], area=inn()[1]), "one of this level's"),
        (lambda: wm.draw.image(wm.Level(3, 3), area="hall"), "a level that has no areas"),
        (lambda: wm.draw.image(inn()[1]), "with the area as `area=`"),
        (lambda: wm.draw.Camera.fit("hall", (10, 10)), "a Level or an Area"),
        (lambda: wm.draw.image(inn()[0], wm.Pathfinder(wm.Level(3, 3)).reach((1, 1), 1)), "Reach to draw"),
    ],
)
def test_a_wrong_area_gets_a_clear_error(call, message):
    with pytest.raises(wm.InputError, match=message):
        call()
