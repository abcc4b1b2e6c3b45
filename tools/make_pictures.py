"""Make the pictures in docs/images. Run it from the checkout: `python -m tools.make_pictures [NAME ...]`."""

import os
import sys
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import numpy as np
from PIL import Image

import waymind as wm
from tools import learning_pictures
from tools.crowd_pictures import pedestrians, streams
from waymind.cli import main
from waymind.cli.demos import DEMOS
from waymind.cli.demos.stealth.heist import TILE, load_manor
from waymind.cli.demos.town.art import is_under_the_bridge
from waymind.cli.recording import record
from waymind.cli.scene import STEP
from waymind.draw.palette import ORANGE, PINK
from waymind.draw.pen import Key, Pen
from waymind.draw.pictures import draw_all, framed
from waymind.draw.pillow_canvas import PillowCanvas

FOLDER = Path(__file__).parents[1] / "docs" / "images"
YARD = """
    ################################
    #..............#...............#
    #..............#...............#
    #....##........#.......##......#
    #....##................##......#
    #..............................#
    #..............#...............#
    #.........#....#....#..........#
    #.........#....#....#..........#
    #.........#....#....#####......#
    #..............#...............#
    #...###........................#
    #..............................#
    #..............#.........##....#
    #..............#.........##....#
    ################################
"""
SIZE = (832, 416)


def yard() -> wm.Level:
    return wm.Level.from_text(YARD)


def level(path: Path) -> None:
    level = wm.Level(96, 48, 1 / 3, tile_size=1)
    level.set_cells(wm.Box((16, 3), (1, 6)), blocks_movement=True, blocks_sight=True)
    level.add(wm.Box((5.5, 4), (6, 2), 25))
    level.add(wm.Circle((11, 11), 2.5))
    level.add(wm.Polygon([(21, 9), (28, 8), (29, 14), (25, 12), (22, 14)]))
    level.add(wm.Box((4, 12), (2, 2), height=1, traversal="climb"))
    level.add(wm.Box((16, 11), (0.7, 10), height=0.6, traversal="jump"))
    level.add(wm.Link((13, 2), (20, 2), one_way=True))
    level.paint("mud", wm.Circle((26, 4), 2.6), cost=3)
    wm.draw.image(level, size=(864, 432), title="Shapes, and the cells that they cover").save(path)


def sight(path: Path) -> None:
    level = yard()
    view = wm.field_of_view(level, (13.2, 5.2), facing=80, fov=250, radius=14)
    wm.draw.image(level, view, size=SIZE, title="A field of view and its firing points").save(path)


def paths(path: Path) -> None:
    level = yard()
    level.paint("mud", wm.Box((21, 11.5), (4, 3)), cost=4)
    level.add(wm.Box((15.5, 12), (1, 2), height=0.6, traversal="jump"))
    finder, goal = wm.Pathfinder(level), (29.5, 12.5)
    routes = finder.find_many([(2.5, 2.5), (2.5, 13.5)], goal)
    title = "Two routes, and the flow field to their goal"
    wm.draw.image(level, finder.flow_field(goal), routes, size=SIZE, title=title).save(path)


def light(path: Path) -> None:
    level = yard()
    level.ambient_light = 0.05
    level.add(wm.Lamp((11.5, 4.5), 9))
    level.add(wm.Lamp((28.5, 3.5), 14, 1.5, facing=140, fov=50))
    level.set_enabled(level.add(wm.Lamp((4.5, 12.5), 9)), False)
    route = wm.Pathfinder(level).find((2.5, 2.5), (29.5, 13.5), extra_cost=20 * wm.light_map(level))
    wm.draw.image(level, route, size=SIZE, title="A lamp, a torch, and a route that keeps to the dark").save(
        path
    )


def tactics(path: Path) -> None:
    level, eyes = yard(), [(13.5, 3.5), (27.5, 1.5)]
    finder, seen = wm.Pathfinder(level), wm.exposure(level, eyes, radius=11)
    route = finder.find((2.5, 2.5), (29.5, 13.5), extra_cost=20 * seen)
    places = [cover.position for cover in wm.find_cover(finder, (12.5, 12.5), eyes, within=25)]
    canvas = PillowCanvas(SIZE, (0, 0, 0, 255))
    pen = Pen(canvas, wm.draw.Camera.fit(level, SIZE))
    draw_all(pen, level, [seen, route], wm.draw.LAYERS)
    pen.diamonds(places, 5, PINK)
    pen.discs(eyes, 0.4, ORANGE)
    pen.explain(Key("cover", "diamond", PINK))
    pen.explain(Key("threat", "disc", ORANGE))
    framed(pen, canvas.finished(), "How many threats see each cell, a route that sneaks, and cover").save(
        path
    )


def orders(path: Path) -> None:
    world = wm.World(wm.Level(40, 16))
    ogre, knight = world.spawn((10, 6), wm.Body(radius=0.9), team="foe"), world.spawn((22, 8), team="foe")
    dock = world.level.add(wm.Box((34.5, 7.5), (1, 1)))
    block = np.mgrid[:4, :5].reshape(2, -1).T
    world.spawn_many(block + np.array([1, 11]), team="archers").go_to(ogre, within=5, in_sight=True)
    world.spawn_many(block[:10] + np.array([16, 1]), team="infantry").go_to(knight)
    world.spawn_many(block[:12] + np.array([27, 11]), team="haulers").go_to(dock, settle=False)
    world.step(20)
    title = "In range of an ogre, round a knight, and taking turns beside a crate"
    wm.draw.image(world, show=["cells", "obstacles", "agents"], size=(880, 352), title=title).save(path)


def formations(path: Path) -> None:
    level = wm.Level(72, 32)
    for center, size in ((22, 10), (2, 20)), ((22, 27.5), (2, 9)), ((46, 23), (2, 18)):
        level.add(wm.Box(center, size))
    squad, picture = (
        wm.World(level).spawn_many(1.2 * np.mgrid[:5, :5].reshape(2, -1).T + (2, 19)),
        wm.World(level),
    )
    squad.go_to((64, 24), formation="box")
    for seconds in 1.5, 4.5, 5, 5, 14:
        squad.world.step(seconds)
        for member in squad:
            picture.spawn(member.position, team=f"{squad.world.time:.3g} s", facing=member.facing)
    wm.draw.image(
        picture,
        show=["cells", "obstacles", "agents"],
        size=(864, 384),
        title="One box of 25, at five moments of its march",
    ).save(path)


def searching(path: Path) -> None:
    level = yard()
    for center in (20.5, 12.5), (26.5, 7.5), (6.5, 8.5):
        level.add(wm.Box(center, (1, 3), height=1.2))
    world = wm.World(level)
    posts = [(13.5, 4.5), (13.5, 5.5), (12.5, 4.5), (12.5, 5.5)]
    squad = world.spawn_many(posts, senses=wm.Senses(radius=6), team="guards")
    world.spawn((27.5, 7.5), team="thieves").crouching = True
    squad.search((16.5, 5.5), target_speed=8)
    world.step(2.2)
    show = set(wm.draw.LAYERS) - {"firing_points", "velocities", "status"}
    wm.draw.image(world, size=SIZE, show=show).save(path)


def senses(path: Path) -> None:
    game = DEMOS["stealth"]()
    while not any(0.6 < guard.awareness_of(game.heist.thief) < 1 for guard in game.heist.guards):
        game.step()
    record(game, STEP, path)


def level_files(path: Path) -> None:
    with resources.as_file(resources.files("waymind.cli.demos.stealth") / "manor.tmx") as manor:
        main(["inspect", str(manor), "--subdivide", "2", "--out", str(path)])


def isometric(path: Path) -> None:
    level = wm.load_level(Path(__file__).with_name("courtyard.tmx"), solid=["Walls", "well"], subdivide=2)
    world = wm.World(level)
    world.spawn((192, 48), senses=wm.Senses(fov=80, radius=260), facing=110, team="guard")
    thief = world.spawn((112, 304), team="thief")
    route = wm.Pathfinder(level).find(thief.position, level.markers("gem")[0].position)
    show = set(wm.draw.LAYERS) - {"markers", "velocities"}
    wm.draw.image(world, route, show=show, title="An isometric map, as Tiled shows it").save(path)


def trial(path: Path) -> None:
    theatre = Path(__file__).parents[1] / "examples" / "theatre.txt"
    options = "--from S --to E --agents 200 --seeds 8 --heatmap"
    main(["run", str(theatre), *options.split(), str(path)])


def playground(path: Path) -> None:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    import pygame

    from waymind.cli.playground import Playground
    from waymind.cli.window import Window

    scene = Playground(load_manor(), 7, 2, "manor.tmx", y_up=False)
    window = Window(scene, (1000, 680))
    scene.selected[:2] = True
    scene.group[:2].go_to((28 * TILE, 14 * TILE))
    window.frame(steps=100)
    pygame.image.save(window.surface, path)


def town(path: Path) -> None:
    demo = DEMOS["town"]()
    agents = demo.town.world.agents
    while not (any(map(is_under_the_bridge, agents)) and any(a.area.name == "bridge" for a in agents)):
        demo.step()
    record(demo, 0.2, path)


def demo_at(name: str, seconds: float) -> Callable[[Path], None]:
    return lambda path: record(DEMOS[name](), seconds, path)


PICTURES = {
    "demo.gif": demo_at("stealth", DEMOS["stealth"].seconds),
    "level.png": level,
    "sight.png": sight,
    "paths.png": paths,
    "traversals.png": demo_at("obstacles", 5),
    "steering.png": demo_at("steering", 5.6),
    "crowds.png": demo_at("crowd", 10),
    "streams.png": streams,
    "pedestrians.png": pedestrians,
    "orders.png": orders,
    "formations.png": formations,
    "senses.png": senses,
    "searching.png": searching,
    "light.png": light,
    "tactics.png": tactics,
    "level-files.png": level_files,
    "isometric.png": isometric,
    "playground.png": playground,
    "trial.png": trial,
    "town.png": town,
    **learning_pictures.PICTURES,
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or PICTURES:
        PICTURES[name](FOLDER / name)
        if name.endswith(".png"):  # a palette makes it a third of the size
            picture = Image.open(FOLDER / name).convert("RGB")
            picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2).save(FOLDER / name, optimize=True)
