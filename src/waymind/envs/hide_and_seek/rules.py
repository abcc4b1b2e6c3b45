"""What actions do and what is rewarded, in world units.

These are kernels because, with few agents, each call of NumPy would cost as much as a whole one does.
"""

import math
from typing import NamedTuple

import numpy as np

from waymind.core.arrays import BoolGrid, Flags, FloatGrid, Floats, LongGrid, Longs, Points
from waymind.core.jit import helper, inlined, kernel, trusting
from waymind.core.planar import turned

ACTIONS = ("stand", "forward", "veer_left", "veer_right", "turn_left", "turn_right", "crouch", "climb")
"""What each action's number means. Left is from +y toward +x, as on a screen."""

_STAND, _FORWARD, _VEER_LEFT, _VEER_RIGHT, _TURN_LEFT, _TURN_RIGHT, _CROUCH, _CLIMB = range(len(ACTIONS))
_DEGREES = (0.0, 0.0, -10.0, 10.0, -20.0, 20.0, 0.0, 0.0)  # that each turns by


class Setting(NamedTuple):
    """What does not change."""

    hiders: int
    players: int  # in an arena
    max_cycles: int
    head_start: int
    speed: float
    sight: float
    reach: float  # from the centre to what it can climb
    cell_size: float
    crossable: BoolGrid
    opponents: LongGrid  # for each agent: the rows of the other team in its arena


class Poses(NamedTuple):
    """Each has a row for each agent."""

    positions: Points
    facings: Floats
    is_crouching: Flags
    is_crossing: Flags
    sees: BoolGrid  # each of its opponents


class Moves(NamedTuple):
    """Likewise."""

    facings: Floats
    velocities: Points
    crouches: Flags
    climbs: Flags


def new_moves(agents: int) -> Moves:
    return Moves(
        np.zeros(agents), np.zeros((agents, 2)), np.zeros(agents, np.bool_), np.zeros(agents, np.bool_)
    )


@kernel
@trusting
def choose_moves(setting: Setting, poses: Poses, steps: Longs, actions: LongGrid, moves: Moves) -> None:
    for row in range(len(moves.facings)):
        arena, player = divmod(row, setting.players)
        must_wait = player >= setting.hiders and steps[arena] < setting.head_start
        action = _STAND if must_wait or poses.is_crossing[row] else actions[arena, player]
        facing = poses.facings[row] + _DEGREES[action]
        facing -= 360.0 * math.floor(facing / 360.0 + 0.5)
        speed = setting.speed if _FORWARD <= action <= _VEER_RIGHT else 0.0
        moves.velocities[row, 0], moves.velocities[row, 1] = turned(speed, 0.0, math.radians(facing))
        moves.facings[row], moves.crouches[row] = facing, action == _CROUCH
        moves.climbs[row] = action == _CLIMB and faces_crossing(setting, poses, row)


@inlined
def faces_crossing(setting: Setting, poses: Poses, row: int) -> bool:
    """Whether the cell just within its reach, straight ahead, is one to cross. Arenas start at (0, 0)."""
    dx, dy = turned(setting.reach, 0.0, math.radians(poses.facings[row]))
    x = (poses.positions[row, 0] + dx) / setting.cell_size
    y = (poses.positions[row, 1] + dy) / setting.cell_size
    rows, columns = setting.crossable.shape
    return 0 <= x < columns and 0 <= y < rows and bool(setting.crossable[int(y), int(x)])


@kernel
@trusting
def score(setting: Setting, sees: BoolGrid, steps: Longs, rewards: FloatGrid) -> None:
    """Fill in each player's reward for the step that has just been counted."""
    for arena in range(len(steps)):
        seekers = sees[arena * setting.players + setting.hiders : (arena + 1) * setting.players]
        for player in range(setting.players):
            if player < setting.hiders:
                is_winning = not _any(seekers[:, player])
            else:
                is_winning = _any(seekers[player - setting.hiders])
            rewards[arena, player] = (
                0.0 if steps[arena] <= setting.head_start else 1.0 if is_winning else -1.0
            )


@helper
def _any(flags: Flags) -> bool:
    for index in range(len(flags)):
        if flags[index]:
            return True
    return False
