"""Light, and the ground that guards can see by it."""

import numpy as np
from numpy.typing import NDArray

import waymind as wm
from waymind.cli.demos.stealth.heist import DARK_SIGHT, SIGHT, Heist
from waymind.draw.canvas import Color, Coordinates
from waymind.draw.grids import Mosaic
from waymind.draw.palette import CLEAR, FLOOR, NAVY, ORANGE, PINK, RED, faded, mixed
from waymind.draw.pen import Key, Pen

DARK_FLOOR = mixed(mixed(FLOOR, NAVY, 0.3), (0, 0, 0, 255), 0.3)
WATCHED = Key("in sight", "cone", faded(ORANGE, 0.7))
HIDDEN = Key("safe if crouching", "cone", faded(ORANGE, 0.25))

_LAMPLIGHT: Color = (255, 236, 160, 255)
_GLOWS = np.linspace(0, 0.42, 6).tolist()  # few, so that a step of light can be told from the next
_TINTS = (0.0, 0.1, 0.36)  # of ground that is unseen, seen unless one crouches, and seen
_ANGRY = mixed(RED, PINK, 0.45)

SHADES = [mixed(mixed(DARK_FLOOR, _LAMPLIGHT, glow), ORANGE, tint) for glow in _GLOWS for tint in _TINTS]


def draw_light(pen: Pen, level: wm.Level) -> None:
    share = (wm.light_map(level) - level.ambient_light) / (1 - level.ambient_light)
    codes = np.rint(share * (len(_GLOWS) - 1)).astype(np.uint8)
    Mosaic(codes, [faded(_LAMPLIGHT, glow) for glow in _GLOWS]).draw(pen, level)


def draw_sight(pen: Pen, heist: Heist) -> None:
    """Where the thief would be in view, and more strongly where crouching is no help."""
    level, body = heist.level, heist.thief.body
    standing, crouching = (watched(heist, height) for height in (body.height, body.crouch_height))
    codes = np.where(crouching.any(axis=0), 2, standing.any(axis=0))
    Mosaic(codes, [CLEAR, *(faded(ORANGE, tint) for tint in _TINTS[1:])]).draw(pen, level)
    for brain, cells in zip(heist.guards.values(), standing, strict=True):
        # A bold edge too, for those to whom red is dim.
        color, width = (_ANGRY, 2.5) if brain.state == "chase" else (ORANGE, 1)
        pen.segments(_edges(cells) * level.cell_size, color, width)


def watched(heist: Heist, height: float) -> NDArray[np.bool_]:
    """A `[guard, y, x]` grid of the cells where each would have in view someone of this height."""
    level = heist.level
    reach = DARK_SIGHT + (SIGHT.radius - DARK_SIGHT) * wm.light_map(level, height)
    ys, xs = (np.indices(reach.shape) + 0.5) * level.cell_size
    grids = []
    for guard in heist.guards:
        eye = guard.position
        is_near = np.hypot(xs - eye.x, ys - eye.y) <= reach
        cells = is_near & guard.view.visible
        points = np.stack([xs[cells], ys[cells]], axis=1)
        cells[cells.nonzero()] = wm.line_of_sight(level, eye, points, guard.eye_height, height)
        grids.append(cells)
    return np.array(grids)


def _edges(cells: NDArray[np.bool_]) -> Coordinates:
    """The (n, 2, 2) ends of the sides that part true cells from false, in cells."""
    tops = np.argwhere(np.diff(cells, axis=0, prepend=False, append=False))[:, None, ::-1]
    lefts = np.argwhere(np.diff(cells, axis=1, prepend=False, append=False))[:, None, ::-1]
    return np.concatenate([tops + np.array([(0.0, 0), (1, 0)]), lefts + np.array([(0.0, 0), (0, 1)])])
