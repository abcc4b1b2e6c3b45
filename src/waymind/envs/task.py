"""The rules of a game, apart from the interface that a learner plays it through."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waymind.core import checks
from waymind.core.arrays import Flags, FloatGrid
from waymind.core.errors import bad_input
from waymind.envs.arenas import Arenas

RENDER_MODES = ("rgb_array",)


class Task(ABC):
    """A game that is played in many arenas at once. In every array, the first axis is the arena.

    Attributes:
        arenas: Where it is played.
        players: The names of the agents of one arena.
        observation_size: How many numbers an agent observes. Each is from -1 to 1.
        action_count: How many actions an agent chooses from.
        step_seconds: The game's time that passes in a step.
        name: What the environment is called.
    """

    arenas: Arenas
    players: Sequence[str]
    observation_size: int
    action_count: int
    step_seconds: float = 0.1
    name: str = "task"

    @abstractmethod
    def reset(self, arenas: NDArray[np.intp], generators: Sequence[np.random.Generator]) -> None:
        """Start new episodes in some arenas, by number. Each has a generator of its own to draw from."""

    @abstractmethod
    def step(self, actions: NDArray[np.int64]) -> tuple[ArrayLike, ArrayLike, ArrayLike]:
        """Play (arenas, players) actions. Returns rewards in that shape, and two flags for each arena.

        The first says that its episode has terminated, and the second that it has run out of time.
        """

    @abstractmethod
    def observe(self) -> ArrayLike:
        """A new (arenas, players, observation_size) array."""

    def render(self, arena: int) -> NDArray[np.uint8]:
        """A (height, width, 3) picture of one arena. By default, of its level alone."""
        return self.arenas.picture(arena)


def metadata_of(task: Task) -> dict[str, Any]:
    return {"name": task.name, "render_modes": list(RENDER_MODES), "render_fps": round(1 / task.step_seconds)}


def checked_seed(seed: Any) -> int | None:
    return None if seed is None else checks.whole(seed, "seed", limit=2**128)


def play(task: Task, actions: Any) -> tuple[FloatGrid, Flags, Flags]:
    """Step with a row of actions, one for each agent of each arena. The task's answers are copied."""
    chosen = _checked_actions(task, actions)
    rewards, terminated, truncated = task.step(chosen)
    outcome = np.array(rewards, np.float64), np.array(terminated, np.bool_), np.array(truncated, np.bool_)
    shapes, expected = [each.shape for each in outcome], [chosen.shape, chosen.shape[:1], chosen.shape[:1]]
    if shapes != expected:
        raise bad_input("the shapes of what a task's step returns", str(expected), shapes)
    return outcome


def _checked_actions(task: Task, actions: Any) -> NDArray[np.int64]:
    given, shape = checks.array(actions, "actions"), (len(task.arenas), len(task.players))
    if given.shape != (shape[0] * shape[1],):
        raise bad_input("the shape of actions", f"({shape[0] * shape[1]},)", given.shape)
    if given.dtype.kind not in "iu":
        raise bad_input("actions", "whole numbers", actions)
    chosen = given.astype(np.int64)
    if chosen.view(np.uint64).max() >= task.action_count:  # as which a negative one is huge
        wrong = given[(chosen < 0) | (chosen >= task.action_count)][0]
        raise bad_input("each action", f"from 0 to {task.action_count - 1}", int(wrong))
    return chosen.reshape(shape)


def observations_of(task: Task) -> NDArray[np.float32]:
    """A row for each agent of each arena."""
    observations = np.asarray(task.observe(), np.float32)
    shape = len(task.arenas), len(task.players), task.observation_size
    if observations.shape != shape:
        raise bad_input("the shape of what a task observes", str(shape), observations.shape)
    return observations.reshape(-1, task.observation_size)
