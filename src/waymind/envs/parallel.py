"""A task behind PettingZoo's parallel interface."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import logger, spaces
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from waymind.core.errors import WaymindError, bad_input
from waymind.envs.task import Task, checked_seed, metadata_of, observations_of, play

Observations: TypeAlias = dict[str, NDArray[np.float32]]
Infos: TypeAlias = dict[str, dict[str, Any]]


class ParallelTask(ParallelEnv):  # type: ignore[misc]
    """All the agents act in every step, and their episode ends for all at once."""

    def __init__(self, task: Task, render_mode: str | None) -> None:
        self._task, self.render_mode = task, render_mode
        self.metadata = metadata_of(task) | {"is_parallelizable": True}
        self.possible_agents = list(task.players)
        self.agents: list[str] = []
        shape = (task.observation_size,)
        self.observation_spaces = {name: spaces.Box(-1, 1, shape, np.float32) for name in task.players}
        self.action_spaces: dict[str, Any] = {
            name: spaces.Discrete(task.action_count) for name in task.players
        }
        self.np_random = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        """Start an episode. With no `seed`, the random numbers go on from the last. There are no options."""
        if seed is not None:
            self.np_random = np.random.default_rng(checked_seed(seed))
        self._task.reset(np.zeros(1, np.intp), [self.np_random])
        self.agents = list(self.possible_agents)
        observations = dict(zip(self.agents, observations_of(self._task), strict=True))
        return observations, {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        names = self.agents
        if not names:
            raise WaymindError("no episode is under way: call reset first")
        if not isinstance(actions, Mapping) or actions.keys() != set(names):
            given = list(actions) if isinstance(actions, Mapping) else actions
            raise bad_input("actions", f"a dictionary with one for each of {', '.join(names)}", given)
        rewards, terminated, truncated = play(self._task, [actions[name] for name in names])
        if terminated[0] or truncated[0]:
            self.agents = []
        return (
            dict(zip(names, observations_of(self._task), strict=True)),
            dict(zip(names, rewards[0].tolist(), strict=True)),
            dict.fromkeys(names, bool(terminated[0])),
            dict.fromkeys(names, bool(truncated[0])),
            {name: {} for name in names},
        )

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            logger.warn('render gives nothing unless the environment is made with render_mode="rgb_array"')
            return None
        return self._task.render(0)
