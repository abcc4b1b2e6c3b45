"""What new agents are made from."""

from collections.abc import Hashable
from typing import NamedTuple

from waymind.core.arrays import Floats, Points
from waymind.level.body import Body
from waymind.world.senses import Senses


class Spawn(NamedTuple):
    """Agents that are to be added, checked and in cell units."""

    points: Points
    velocities: Points  # a row for each, or one for all
    facings: Floats  # likewise
    body: Body
    senses: Senses | None
    team: Hashable
    kinematic: bool
    explores: bool
