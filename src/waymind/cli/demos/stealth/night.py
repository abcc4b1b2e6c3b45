"""Light, and the ground that guards can see by it."""

import numpy as np
from numpy.typing import NDArray

import waymind as wm
from waymind.cli.demos.stealth.heist import DARK_SIGHT, LIT_SIGHT, Heist
from waymind.draw.agents import views_of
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
    level = heist.level
    standing, crouching = watched(heist)
    codes = np.where(crouching.any(axis=0), 2, standing.any(axis=0))
    Mosaic(codes, [CLEAR, *(faded(ORANGE, tint) for tint in _TINTS[1:])]).draw(pen, level)
    for brain, cells in zip(heist.guards.values(), standing, strict=True):
        # A bold edge too, for those to whom red is dim.
        color, width = (_ANGRY, 2.5) if brain.state == "chase" else (ORANGE, 1)
        pen.segments(_edges(cells) * level.cell_size, color, width)


def watched(heist: Heist) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """`[guard, y, x]` grids of the cells where each would have the thief in view: standing, and crouching."""
    level, body, guards = heist.level, heist.thief.body, list(heist.guards)
    in_cones = np.array([view.visible for view in views_of(guards)])
    owners, rows, columns = cells = np.unravel_index(np.flatnonzero(in_cones), in_cones.shape)
    points = (np.stack([columns, rows], axis=1) + 0.5) * level.cell_size
    eyes = np.array([guard.position for guard in guards])[owners]
    eye_heights = np.array([guard.eye_height for guard in guards])[owners]
    distances = np.hypot(*(points - eyes).T)

    def at_height(height: float) -> NDArray[np.bool_]:
        reach = DARK_SIGHT + (LIT_SIGHT - DARK_SIGHT) * wm.light_at(level, points, height)
        grids = np.zeros_like(in_cones)
        grids[cells] = (distances <= reach) & wm.line_of_sight(level, eyes, points, eye_heights, height)
        return grids

    return at_height(body.height), at_height(body.crouch_height)


def _edges(cells: NDArray[np.bool_]) -> Coordinates:
    """The (n, 2, 2) ends of the sides that part true cells from false, in cells."""
    tops = np.argwhere(np.diff(cells, axis=0, prepend=False, append=False))[:, None, ::-1]
    lefts = np.argwhere(np.diff(cells, axis=1, prepend=False, append=False))[:, None, ::-1]
    return np.concatenate([tops + np.array([(0.0, 0), (1, 0)]), lefts + np.array([(0.0, 0), (0, 1)])])
