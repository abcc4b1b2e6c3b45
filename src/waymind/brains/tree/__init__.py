"""Behaviour trees with utility choice: `from waymind.brains import tree as bt`.

Nodes hold no state, so one root serves many agents, each with a `Tree` of its own.
"""

from waymind.brains.tree.brain import Tree
from waymind.brains.tree.composites import Parallel, Selector, Sequence, Utility
from waymind.brains.tree.decorators import Cooldown, Invert, Repeat, Timeout, When
from waymind.brains.tree.leaves import Action, Condition, GoTo, Wait
from waymind.brains.tree.node import Node
from waymind.brains.tree.tick import FAILURE, RUNNING, SUCCESS, Status, Tick

__all__ = [
    "FAILURE",
    "RUNNING",
    "SUCCESS",
    "Action",
    "Condition",
    "Cooldown",
    "GoTo",
    "Invert",
    "Node",
    "Parallel",
    "Repeat",
    "Selector",
    "Sequence",
    "Status",
    "Tick",
    "Timeout",
    "Tree",
    "Utility",
    "Wait",
    "When",
]
