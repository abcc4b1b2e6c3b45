"""Three bodies, one course, three ways through it."""

import waymind as wm
from waymind.cli.scene import STEP, Scene
from waymind.draw.agents import draw_bodies, tag
from waymind.draw.answers import CROSSING, draw_path
from waymind.draw.levels import CROSSABLE, WALL
from waymind.draw.palette import NIGHT, ORANGE, PINK, SKY, faded
from waymind.draw.pen import Key, Pen

_RUNNERS = {
    "athlete": (wm.Body(0.4, max_speed=3.2, abilities=["jump", "climb"]), SKY),
    "crawler": (wm.Body(0.35, max_speed=3.4, abilities=["crouch"]), PINK),
    "heavy": (wm.Body(0.8, max_speed=5, abilities=[], mass=5), ORANGE),
}
_REST_SECONDS = 1.0


class ObstacleCourse(Scene):
    title = "One course, three bodies"
    summary = "an athlete, a crawler and a heavy body take different ways through one course"
    seconds = 13.0
    legend = (
        Key("athlete: jumps and climbs", "disc", SKY),
        Key("crawler: crouches", "disc", PINK),
        Key("heavy: goes round", "disc", ORANGE),
        CROSSING,
        CROSSABLE,
        WALL,
    )

    def __init__(self) -> None:
        super().__init__(_course())
        self.world = wm.World(self.level)
        self._ends = [[(x, y) for y in (9.5, 13.5, 17.5)] for x in (2.5, 31.5)]
        self.runners = {
            name: self.world.spawn(start, body)
            for (name, (body, _)), start in zip(_RUNNERS.items(), self._ends[0], strict=True)
        }
        self._rested = 0.0
        self._set_out()

    def step(self) -> None:
        self.world.step(STEP)
        if all(runner.status is wm.AgentStatus.ARRIVED for runner in self.runners.values()):
            self._rested += STEP
            if self._rested > _REST_SECONDS:
                self._set_out()

    def draw(self, pen: Pen) -> None:
        for path, (_, color) in zip(self.paths, _RUNNERS.values(), strict=True):
            draw_path(pen, self.level, path, color)
        for name, runner in self.runners.items():
            color = _RUNNERS[name][1]
            if runner.elevation:  # a shadow that widens as it rises
                pen.discs(runner.position, runner.radius * (1 + runner.elevation), faded(NIGHT, 0.45))
            draw_bodies(pen, self.world.group([runner]), faded(color, 0.6) if runner.crouching else color)
            doing = "arrived" if runner.status is wm.AgentStatus.ARRIVED else runner.phase or "walk"
            tag(pen, runner, f"{name}: {doing}", color)

    def _set_out(self) -> None:
        self._rested, finder = 0.0, wm.Pathfinder(self.level)
        self._ends.reverse()
        self.paths = []
        for runner, goal in zip(self.runners.values(), self._ends[0], strict=True):
            runner.go_to(goal)
            self.paths.append(finder.find(runner.position, goal, runner.body))


def _course() -> wm.Level:
    """Three walls, each with something to get over, a beam to get under, and a gap at one end."""
    level = wm.Level(34, 21)
    for x, y, width, traversal, height in (
        (8.5, 9, 1, "jump", 0.7),
        (17, 12, 2, "climb", 1.2),
        (26, 9, 2, "jump", 0),
    ):
        level.set_cells(wm.Box((x, y), (width, 18)), blocks_movement=True, blocks_sight=True)
        for box in (
            wm.Box((x, 10.5), (width, 3), traversal=traversal, height=height),
            wm.Box((x, 14.5), (width, 3), traversal="crouch", base=1),
        ):
            level.set_cells(box)
            level.add(box)
    return level
