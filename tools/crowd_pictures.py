"""The plots of docs/crowds.md."""

from pathlib import Path

import numpy as np

import waymind as wm
from benchmarks.pedestrians import speed_in_corridor, weidmann
from waymind.draw.palette import BLUE, GREY, NIGHT, ORANGE, WHITE, faded
from waymind.draw.pen import Key, Pen
from waymind.draw.pictures import draw_all, framed
from waymind.draw.pillow_canvas import PillowCanvas


def cells(left: int, top: int, right: int, bottom: int) -> np.ndarray:
    return np.mgrid[left:right, top:bottom].reshape(2, -1).T + 0.5


def streams(path: Path) -> None:
    walls = np.zeros((30, 70), bool)
    walls[20:22] = walls[:20, 31:33] = walls[7:20, 33:63] = True
    walls[:9, 18] = walls[11:20, 18] = True
    rng = np.random.default_rng(0)
    at_door, at_bend = rng.permutation(cells(0, 0, 12, 20))[:80], cells(33, 0, 47, 7)
    west = rng.permutation(cells(3, 22, 25, 30))[:70]
    starts = np.concatenate([at_door, at_bend, west, (70, 52) - west])
    ends_x = np.concatenate([np.full(80, 30.5), 70 - at_bend[:, 1], np.repeat([69.5, 0.5], 70)])
    goals = np.column_stack([ends_x, np.where((starts[:, 0] > 33) & (starts[:, 1] < 7), 19.5, starts[:, 1])])
    world = wm.World(wm.Level.from_array(walls), planning_budget=10**9)
    crowd, tracks = world.spawn_many(starts), [[start] for start in starts]
    crowd.go_to(goals)
    while crowd:
        world.step(0.1)
        for number, position in zip(crowd.ids, crowd.positions, strict=True):
            tracks[number].append(position)
        world.remove(crowd[np.hypot(*(crowd.positions - goals[crowd.ids]).T) < 3])
    canvas = PillowCanvas((910, 390), (0, 0, 0, 255))
    pen = Pen(canvas, wm.draw.Camera(zoom=13))
    draw_all(pen, world.level, [], ["cells"])
    for color, is_eastward in (BLUE, True), (ORANGE, False):
        chosen = np.flatnonzero((goals[:, 0] > starts[:, 0]) == is_eastward)
        pen.lines([tracks[number] for number in chosen], faded(color, 0.5))
        pen.explain(Key("eastward" if is_eastward else "westward", "line", color))
    framed(pen, canvas.finished(), "Tracks at a door, at a bend and in counter-flow").save(path)


def pedestrians(path: Path) -> None:
    def placed(density: np.ndarray, speed: np.ndarray) -> np.ndarray:
        return np.column_stack([70 + 110 * density, 320 - 210 * speed])

    canvas = PillowCanvas((720, 360), NIGHT)
    pen, densities = Pen(canvas), np.linspace(0.1, 5.4, 100)
    pen.lines([placed(np.array([0, 0, 5.6]), np.array([1.45, 0, 0]))], GREY)
    for tick in range(6):
        canvas.text(66 + 110 * tick, 338, str(tick), GREY, 14)
    for speed in 0.5, 1:
        canvas.text(38, 320 - 210 * speed, f"{speed:.1f}", GREY, 14)
    pen.lines([placed(densities, weidmann(densities))], WHITE, 2)
    pen.discs(placed(*np.array([speed_in_corridor(density) for density in np.arange(1, 9) / 2]).T), 5, ORANGE)
    pen.explain(Key("Weidmann", "line", WHITE))
    pen.explain(Key("Body.pedestrian()", "disc", ORANGE))
    framed(pen, canvas.finished(), "Metres a second, against people a square metre").save(path)
