"""How an order is going: as users see it, and as plain numbers for kernels."""

import enum


class AgentStatus(enum.Enum):
    """How an agent's order is going."""

    IDLE = 0
    """It has no order."""
    MOVING = 1
    """It is on its way, or about to be."""
    WAITING = 2
    """It is queueing at a crossing, or its way has been shut and it will go on when one opens."""
    CROSSING = 3
    """It is running the phases of a traversal."""
    ARRIVED = 4
    """It has reached its goal."""
    UNREACHABLE = 5
    """There is no way to its goal. It sets out if an edit opens one."""
    STUCK = 6
    """Other bodies keep it from going on. It keeps trying."""


IDLE, MOVING, WAITING, CROSSING, ARRIVED, UNREACHABLE, STUCK = (status.value for status in AgentStatus)
