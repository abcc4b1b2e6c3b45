"""Ready-made brains. They use the public API alone, so each can be copied and made your own."""

from waymind.brains import tree
from waymind.brains.guard import Guard
from waymind.brains.machine import State, StateMachine

__all__ = ["Guard", "State", "StateMachine", "tree"]
