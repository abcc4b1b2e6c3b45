"""How the town looks: as a doll's house, with each area laid over the place where it stands."""

import numpy as np
from numpy.typing import NDArray

import waymind as wm
from waymind.cli.demos.town.people import Person, Town
from waymind.cli.demos.town.plan import SITES, STORE_KEY
from waymind.draw.agents import draw_bodies, draw_routes
from waymind.draw.canvas import Color, Coordinates
from waymind.draw.palette import (
    BLUE,
    BROWN,
    GREY,
    MINT,
    NIGHT,
    ORANGE,
    PINK,
    RED,
    SAND,
    SKY,
    STEEL,
    VIOLET,
    WHITE,
    YELLOW,
    faded,
    mixed,
)
from waymind.draw.pen import Key, Pen
from waymind.level.shapes import door_of

_GRASS: Color = (72, 112, 70, 255)
_LEAVES: Color = (40, 80, 54, 255)
_PAVING: Color = (128, 124, 116, 255)
_TOWPATH: Color = (100, 94, 82, 255)
_WATER: Color = (48, 100, 152, 255)
_SOIL: Color = (88, 66, 46, 255)
_STONE: Color = (50, 52, 62, 255)
_BOARDS: Color = (140, 108, 72, 255)
_GROUNDS = {
    ".T+u": _GRASS,
    ":ml=osF": _PAVING,
    "-w": _TOWPATH,
    "~": _WATER,
    "cfG": _SOIL,
    "#": _STONE,
    "_kxS": _BOARDS,
}
_DARKEST = 3  # steps of dusk
_DIMMING = 0.19  # of each step
_KEY_COLORS = {
    "west cottage": ORANGE,
    "north cottage": SKY,
    "cabin": MINT,
    "farmhouse": YELLOW,
    "hut": PINK,
    "east cottage": VIOLET,
    STORE_KEY: RED,
}
_SIGNS = {"tavern": (31.5, 0.5), "upstairs": (39, 0.5), "store": (31.5, 22.5), "market": (11.5, 9.7)}
_BLOCK = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])

LEGEND = (
    Key("someone, in the colour of their key", "disc", ORANGE),
    Key("door with a lock", "line", ORANGE),
    Key("the store's door", "line", RED),
    Key("door for all", "line", SAND),
    Key("under the bridge", "ring", WHITE),
)


def darkness_at(hour: float) -> int:
    """In steps, so that the ground is seldom drawn again."""
    hours_from_daylight = max(6.4 - hour, hour - 19.5, 0)
    return min(int(np.ceil(hours_from_daylight / 0.6)), _DARKEST)


def _dimmed(color: Color, darkness: int) -> Color:
    return mixed(color, mixed(NIGHT, BLUE, 0.12), darkness * _DIMMING)


COLORS = (
    *(_dimmed(color, step) for color in (*_GROUNDS.values(), _LEAVES, BROWN) for step in range(_DARKEST + 1)),
    *_KEY_COLORS.values(),
    SAND,
)


def draw_town(pen: Pen, darkness: int) -> None:
    """What never moves. Rooms stay lit after dark."""
    for name, site in SITES.items():
        characters = np.array([list(row) for row in site.rows])
        dimming = darkness if name in ("streets", "bridge") else 0
        colors = np.full((*characters.shape, 4), _dimmed(_BOARDS, dimming), np.uint8)
        for letters, color in _GROUNDS.items() if name == "streets" else [("#", _STONE)]:
            colors[np.isin(characters, list(letters))] = _dimmed(color, dimming)
        size = wm.Vec2(*characters.shape[::-1])
        (left, top), (right, bottom) = pen.camera.to_screen([site.corner, site.corner + size]).tolist()
        pen.canvas.grid(colors, (left, top, right, bottom))
        _draw_things(pen, characters, site.corner, dimming)
        if name == "bridge":
            _draw_deck(pen, site.corner, size, dimming)
    for text, point in _SIGNS.items():
        pen.label(point, text, GREY, size=11)


def draw_life(pen: Pen, town: Town, *, routes: bool) -> None:
    level = town.world.level
    pens = {name: _pen_for(pen, area) for name, area in level.areas.items()}
    for obstacle in level.areas["streets"].obstacles():
        if door := door_of(obstacle.shape):
            _draw_door(pens["streets"], obstacle, _KEY_COLORS.get(str(door.key), SAND))
    for own in pens.values() if routes else ():
        draw_routes(own, town.world.agents, WHITE)
    for person in town.people:
        _draw_person(pen, person, pens)
    for person in town.people:
        if person.is_asleep:
            left, middle = pen.camera.to_screen(shown_at(person.agent) + wm.Vec2(0.3, -0.5)).tolist()
            pen.canvas.text(left, middle, "z" * (1 + int(town.world.time + person.agent.id) % 2), WHITE, 12)
        elif person.errand.doing == "work" or not person.is_there:
            pen.label(shown_at(person.agent), person.resident.trade, size=10, lift=0.4 * pen.camera.zoom + 9)


def shown_at(agent: wm.Agent) -> wm.Vec2:
    area = _area_of(agent)
    return SITES[area.name].corner + (agent.position - area.origin)


def is_under_the_bridge(agent: wm.Agent) -> bool:
    (x, y), size = shown_at(agent) - SITES["bridge"].corner, agent.world.level.areas["bridge"].size
    return _area_of(agent).name == "streets" and 1 < x < size.x - 1 and 0 < y < size.y


def _area_of(agent: wm.Agent) -> wm.Area:
    return agent.area or agent.world.level.areas["streets"]


def _pen_for(pen: Pen, area: wm.Area) -> Pen:
    top_left = pen.camera.top_left + area.origin - SITES[area.name].corner
    return Pen(pen.canvas, wm.draw.Camera(top_left, pen.camera.zoom), area)


def _draw_things(pen: Pen, characters: NDArray[np.str_], corner: wm.Vec2, darkness: int) -> None:
    def centers(letters: str) -> Coordinates:
        return np.asarray(np.argwhere(np.isin(characters, list(letters)))[:, ::-1] + 0.5 + corner)

    def blocks(letters: str, size: tuple[float, float], color: Color, down: float = 0) -> None:
        pen.fill(centers(letters)[:, None] + _BLOCK * size + (0, down), _dimmed(color, darkness))

    pen.discs(centers("T"), 0.62, _dimmed(_LEAVES, darkness))
    pen.discs(centers("T") - 0.15, 0.25, _dimmed(_GRASS, darkness))
    pen.discs(centers("+"), 0.56, _dimmed(_LEAVES, darkness))
    pen.discs(centers("o"), 0.5, _dimmed(_STONE, darkness))
    pen.discs(centers("o"), 0.32, _dimmed(_WATER, darkness))
    for down in -0.25, 0.25:
        blocks("cf", (0.7, 0.12), _GRASS, down)
    blocks("=", (1, 1), BROWN)
    blocks("x", (0.85, 0.85), BROWN)
    blocks("F", (1, 1), _STONE)
    pen.discs(centers("F"), 0.22, RED)
    blocks("b", (0.8, 0.96), STEEL)
    blocks("b", (0.6, 0.25), WHITE, -0.3)
    for down in -0.33, 0, 0.33:
        blocks("^", (0.9, 0.16), SAND, down)


def _draw_deck(pen: Pen, corner: wm.Vec2, size: wm.Vec2, darkness: int) -> None:
    planks = [[(x, 0), (x, size.y)] for x in np.arange(0.5, size.x, 0.5)]
    pen.segments(np.add(planks, corner), _dimmed(BROWN, darkness))
    rails = [[(0, y), (size.x, y)] for y in (0, size.y)]
    pen.segments(np.add(rails, corner), _dimmed(_STONE, darkness), 0.2 * pen.camera.zoom)


def _draw_door(pen: Pen, door: wm.Obstacle, color: Color) -> None:
    """A leaf across its cell, which swings back on its hinge."""
    middle = door.shape.start if isinstance(door.shape, wm.Link) else door.shape.center
    hinge = middle - (0.45, 0)
    leaf = wm.Vec2(0.9, 0).rotated(0 if door.enabled else 80)
    pen.segments([hinge, hinge + leaf], color, 0.2 * pen.camera.zoom)


def _draw_person(pen: Pen, person: Person, pens: dict[str, Pen]) -> None:
    agent, color = person.agent, _KEY_COLORS.get(person.resident.home, WHITE)
    if is_under_the_bridge(agent):
        pen.rings(shown_at(agent), agent.radius, faded(color, 0.8), 1.5)
    else:
        draw_bodies(pens[_area_of(agent).name], agent.world.group([agent]), color)
    if STORE_KEY in agent.body.keys:
        pen.diamonds(shown_at(agent) + wm.Vec2(0.35, 0.3), 0.2 * pen.camera.zoom, _KEY_COLORS[STORE_KEY])
