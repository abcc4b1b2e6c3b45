"""All that the planner needs to know of a body."""

import functools
import math
from typing import NamedTuple, TypeAlias

import numpy as np

from waymind.level.body import Body, keys_of, radius_in_cells
from waymind.level.clearance import TOUCH
from waymind.level.doors import NO_KEYS, Keys
from waymind.level.grid import Grid

POINT_RADIUS = 1e-7  # what a body of no size plans with, so that it slips through no gap of no width
SLACK = TOUCH / 2  # the overlap that paths allow: less than others do, so that rounding spoils none

Costs: TypeAlias = tuple[tuple[str, float], ...]  # by the name of a terrain


class Profile(NamedTuple):
    """A body, in cell units. It holds for any level with the same frame and traversals."""

    radius: float
    abilities: int  # a bit for each traversal
    costs: Costs = ()  # its own
    ignores_terrain: bool = False
    keys: Keys = NO_KEYS


def profile_of(body: Body, grid: Grid, least_radius: float = 0.0) -> Profile:
    return Profile(
        max(radius_in_cells(body, grid.frame), least_radius, POINT_RADIUS),
        grid.stacks.traversals.allowed(body.abilities),
        tuple(sorted(body.costs.items())) if body.costs else (),
        keys=keys_of(body),
    )


def shared_profile(profile: Profile, costs: Costs) -> Profile:
    """A kind of body: what is common to all who share a lattice. It is fitted to each of them in turn."""
    radius, abilities, _, ignores_terrain, keys = profile
    return Profile(lattice_radius(radius), abilities, costs, ignores_terrain, keys and NO_KEYS)


def width_of(radius: float) -> int:
    """How many cells wide a corridor must be."""
    return max(math.ceil(2 * (radius - SLACK / 2)), 1)


@functools.lru_cache(maxsize=1024)
def lattice_radius(radius: float) -> float:
    """The largest radius that fits at just the same nodes, so that bodies of like size share a lattice."""
    half = width_of(radius) / 2
    gaps = np.maximum(np.arange(half, -1, -1), 0)  # from a node to a cell, along one axis
    distances = np.hypot(gaps, gaps[:, None])
    return float(distances[distances >= radius - SLACK / 2].min())
