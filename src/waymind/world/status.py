"""How an order is going: as users see it, and as plain numbers for kernels."""

import enum


class AgentStatus(enum.Enum):
    """How an agent's order is going."""

    IDLE = 0
    """It has no order."""
    MOVING = 1
    """It is on its way, or about to be."""
    WAITING = 2
    """It is queueing at a crossing or for a turn at its goal, or its way is shut until one opens."""
    CROSSING = 3
    """It is running the phases of a traversal."""
    ARRIVED = 4
    """It is in range of its goal, or rests against others who leave no room there."""
    UNREACHABLE = 5
    """There is no way to its goal. It sets out if an edit opens one."""
    STUCK = 6
    """Other bodies keep it from going on. It keeps trying."""


IDLE, MOVING, WAITING, CROSSING, ARRIVED, UNREACHABLE, STUCK = (status.value for status in AgentStatus)
