"""Environments for reinforcement learning, and the parts to make your own from.

PettingZoo and Gymnasium are imported only when an environment is made.
"""

from waymind.envs import hide_and_seek_v0
from waymind.envs.adapters import as_parallel_env, as_vector_env
from waymind.envs.arenas import Arenas
from waymind.envs.task import Task

__all__ = ["Arenas", "Task", "as_parallel_env", "as_vector_env", "hide_and_seek_v0"]
