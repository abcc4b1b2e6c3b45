"""A task behind Gymnasium's vector interface."""

from typing import Any, TypeAlias

import numpy as np
from gymnasium import logger, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from waymind.core import checks
from waymind.core.arrays import Flags, Floats
from waymind.core.errors import WaymindError, bad_input
from waymind.envs.task import Task, checked_seed, metadata_of, observations_of, play

Observations: TypeAlias = NDArray[np.float32]


class VectorTask(VectorEnv[Observations, Any, Any]):
    """Sub-environment `i` is player `i % players` of arena `i // players`.

    An arena whose episode has ended is reset in the next step, which ignores its actions and rewards nobody.
    """

    def __init__(self, task: Task, render_mode: str | None) -> None:
        self._task, self.render_mode = task, render_mode
        self.metadata = metadata_of(task) | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.num_envs = len(task.arenas) * len(task.players)
        self.single_observation_space = spaces.Box(-1, 1, (task.observation_size,), np.float32)
        self.single_action_space = spaces.Discrete(task.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._generators: list[np.random.Generator] = []  # by arena, from the first reset on
        self._has_ended = np.zeros(len(task.arenas), np.bool_)

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Start new episodes.

        Args:
            seed: Arena `i` is seeded with `seed + i`. A list has one for each arena, or for each
                sub-environment, of which each arena takes its first. With `None`, an arena's random
                numbers go on from its last episode.
            options: A `"reset_mask"` has a flag for each sub-environment, and must pick whole arenas.
        """
        seeds, arenas = self._seeds_of(seed), self._arenas_in((options or {}).get("reset_mask"))
        super().reset(seed=seeds[0])
        self._generators = self._generators or self.np_random.spawn(len(seeds))
        for arena in arenas.tolist():
            if seeds[arena] is not None:
                self._generators[arena] = np.random.default_rng(seeds[arena])
        self._restart(arenas)
        return observations_of(self._task), {}

    def step(self, actions: Any) -> tuple[Observations, Floats, Flags, Flags, dict[str, Any]]:
        if not self._generators:
            raise WaymindError("no episode is under way: call reset first")
        rewards, terminated, truncated = play(self._task, actions)
        if len(ended := self._has_ended.nonzero()[0]):
            self._restart(ended)
            rewards[ended], terminated[ended], truncated[ended] = 0.0, False, False
        self._has_ended, players = terminated | truncated, len(self._task.players)
        flags = terminated.repeat(players), truncated.repeat(players)
        return observations_of(self._task), rewards.ravel(), *flags, {}

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each sub-environment. Those of one arena are one array."""
        if self.render_mode is None:
            logger.warn('render gives nothing unless the environment is made with render_mode="rgb_array"')
            return None
        frames = map(self._task.render, range(len(self._task.arenas)))
        return tuple(frame for frame in frames for _ in self._task.players)

    def _restart(self, arenas: NDArray[np.intp]) -> None:
        if len(arenas):
            self._task.reset(arenas, [self._generators[arena] for arena in arenas.tolist()])
            self._has_ended[arenas] = False

    def _seeds_of(self, seed: Any) -> list[int | None]:
        """By arena."""
        count = len(self._task.arenas)
        if not checks.is_collection(seed):
            first = checked_seed(seed)
            return [None if first is None else first + arena for arena in range(count)]
        seeds = list(map(checked_seed, seed))
        if len(seeds) not in (count, self.num_envs):
            raise bad_input("the number of seeds", f"{count} or {self.num_envs}", len(seeds))
        return seeds[:: len(seeds) // count]

    def _arenas_in(self, mask: Any) -> NDArray[np.intp]:
        if mask is None:
            return np.arange(len(self._task.arenas))
        flags = np.broadcast_to(checks.flag_or_each(mask, self.num_envs, "reset_mask"), self.num_envs)
        flags = flags.reshape(len(self._task.arenas), -1)
        if (flags != flags[:, :1]).any():
            raise bad_input("reset_mask", "the same for all the agents of an arena", mask)
        if not (self._generators or flags.all()):
            raise bad_input("reset_mask", "all true at the first reset", mask)
        return np.flatnonzero(flags[:, 0])
