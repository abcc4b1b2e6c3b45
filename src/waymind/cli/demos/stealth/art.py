"""How the game looks."""

import numpy as np

import waymind as wm
from waymind.cli.demos.stealth.heist import ECHO_SECONDS, FLIGHT_SECONDS, TILE, Heist, Noise
from waymind.cli.demos.stealth.night import DARK_FLOOR, HIDDEN, WATCHED, draw_light, draw_sight
from waymind.draw.agents import draw_bodies
from waymind.draw.canvas import Color
from waymind.draw.grids import Mosaic
from waymind.draw.lamps import LIT
from waymind.draw.palette import (
    BROWN,
    GREEN,
    GREY,
    MINT,
    NIGHT,
    ORANGE,
    PINK,
    RED,
    SKY,
    STEEL,
    WHITE,
    YELLOW,
    faded,
    mixed,
)
from waymind.draw.pen import Key, Pen
from waymind.draw.searches import LIKELY, draw_likelihoods

LEGEND = (
    Key("thief", "disc", SKY),
    Key("guard", "disc", ORANGE),
    WATCHED,
    HIDDEN,
    LIKELY._replace(label="to search"),
    LIT,
    Key("gem", "diamond", PINK),
    Key("purse", "disc", MINT),
    Key("climb", "square", BROWN),
    Key("jump", "line", GREEN),
    Key("crawl", "square", STEEL),
)
_PLANK = mixed(BROWN, ORANGE, 0.4)
_DOINGS = {
    "suspicious": "Huh?",
    "investigate": "? investigates",
    "chase": "! chases",
    "search": "? searches",
    "cover": "takes cover",
}
_CROSSINGS = {"jump": "jumps", "climb": "climbs", "crouch": "crawls"}


def draw_manor(pen: Pen, level: wm.Level) -> None:
    Mosaic(level.cell_states, (DARK_FLOOR, NIGHT, DARK_FLOOR)).draw(pen, level)
    for obstacle in level.obstacles():
        if isinstance(box := obstacle.shape, wm.Box):
            {"crate": _draw_crates, "fence": _draw_fence, "beam": _draw_beam}[box.name](pen, box)


def draw_heist(pen: Pen, heist: Heist) -> None:
    draw_light(pen, heist.level)
    draw_likelihoods(pen, heist.world.agents)
    draw_sight(pen, heist)
    _draw_lamps(pen, heist)
    _draw_goals(pen, heist)
    for noise in heist.noises:
        _draw_noise(pen, noise, heist.world.time)
    for guard in heist.guards:
        _draw_character(pen, guard, ORANGE)
    for guard in heist.torches:
        pen.discs(guard.position + wm.Vec2.from_angle(guard.facing, 1.2 * guard.radius), 0.14 * TILE, WHITE)
    _draw_character(pen, heist.thief, SKY)
    if heist.has_gem:
        _draw_gem(pen, heist.thief.position + wm.Vec2(0.4, 0.4) * TILE, 0.22)
    for guard, brain in heist.guards.items():
        _draw_meter(pen, guard, guard.awareness_of(heist.thief))
        _draw_doing(pen, guard, _DOINGS.get(brain.state), WHITE, 1.25)
    _draw_doing(pen, heist.thief, "crouches" if heist.thief.crouching else None, SKY, -0.9)


def _draw_crates(pen: Pen, box: wm.Box) -> None:
    corner, inset = box.center - box.size / 2, 0.06 * TILE
    for column, row in np.ndindex(round(box.size.x / TILE), round(box.size.y / TILE)):
        crate = wm.Box(corner + wm.Vec2(column + 0.5, row + 0.5) * TILE, (TILE - 2 * inset,) * 2).points
        pen.fill([crate], BROWN)
        pen.lines([(*crate, crate[0], crate[2]), crate[1::2]], _PLANK, 1.3)


def _draw_fence(pen: Pen, box: wm.Box) -> None:
    ends = np.array([box.center - (box.size.x / 2 - 4, 0), box.center + (box.size.x / 2 - 4, 0)])  # noqa: RUF005
    pen.segments(ends, GREEN, 3)
    pen.discs(np.linspace(ends[0], ends[1], 1 + round(box.size.x / TILE)), 0.14 * TILE, GREEN)


def _draw_beam(pen: Pen, box: wm.Box) -> None:
    a, b, c, d = box.points if box.size.x > box.size.y else np.roll(box.points, 1, axis=0)
    pen.fill([box.points], STEEL)
    pen.segments(np.stack([np.linspace(a, d, 4), np.linspace(b, c, 4)], axis=1), GREY, 1.3)


def _draw_lamps(pen: Pen, heist: Heist) -> None:
    places, lit = list(heist.lamps.values()), [place for lamp, place in heist.lamps.items() if lamp.enabled]
    pen.discs(places, 0.29 * TILE, GREY)
    pen.discs(lit, 0.3 * TILE, YELLOW)
    pen.discs(places, 0.24 * TILE, NIGHT)
    pen.discs(lit, 0.15 * TILE, YELLOW)


def _draw_goals(pen: Pen, heist: Heist) -> None:
    color = MINT if heist.has_gem else GREY
    pen.rings(heist.exit, 0.6 * TILE, color, 2)
    pen.label(heist.exit - (1.5 * TILE, 0), "exit", color)
    pen.discs(heist.purses, 0.24 * TILE, NIGHT)
    pen.discs(heist.purses, 0.18 * TILE, MINT)
    if not heist.has_gem:
        _draw_gem(pen, heist.gem, 0.42)


def _draw_gem(pen: Pen, point: wm.Vec2, tiles: float) -> None:
    size = tiles * TILE * pen.camera.zoom
    for shown, color in (size + 1.5, NIGHT), (size, PINK), (0.4 * size, WHITE):
        pen.diamonds(point, shown, color)


def _draw_noise(pen: Pen, noise: Noise, now: float) -> None:
    color, since = RED if noise.is_bang else WHITE, now - noise.lands_at
    if since < 0:
        share = 1 + since / FLIGHT_SECONDS
        lift = wm.Vec2(0, 4 * share * (1 - share) * TILE)
        pen.discs(noise.start + (noise.point - noise.start) * share - lift, 0.14 * TILE, color)
        return
    share = min(since / ECHO_SECONDS, 1)
    for ring in 1, 0.65, 0.3:
        pen.rings(noise.point, (0.3 + 2.7 * share) * ring * TILE, faded(color, 1 - 0.8 * share), 2)


def _draw_character(pen: Pen, agent: wm.Agent, color: Color) -> None:
    """Larger when it is off the ground, and smaller inside a ring when it crouches."""
    if agent.crouching:
        pen.rings(agent.position, agent.radius, color, 1.3)
    scale = 0.68 if agent.crouching else 1 + 0.25 * agent.elevation
    draw_bodies(pen, agent.world.group([agent]), color, scale=scale)


def _draw_meter(pen: Pen, guard: wm.Agent, awareness: float) -> None:
    if awareness > 0:
        (left, top), edge = guard.position - (0.6 * TILE, 0.8 * TILE), pen.pixels(1.5)
        width, bottom = 1.2 * TILE, top + 0.16 * TILE
        pen.rectangle(left - edge, top - edge, left + width + edge, bottom + edge, NIGHT)
        pen.rectangle(left, top, left + width * awareness, bottom, RED if awareness == 1 else YELLOW)


def _draw_doing(pen: Pen, agent: wm.Agent, doing: str | None, color: Color, tiles_above: float) -> None:
    if crossing := agent.crossing:
        doing = _CROSSINGS[crossing.traversal]
    if doing:
        pen.label(agent.position - (0, tiles_above * TILE), doing, color)
