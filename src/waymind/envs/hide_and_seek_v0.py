"""Hide and seek. A change to its spaces or rewards would make a `_v1`."""

from typing import TYPE_CHECKING

from waymind.envs.adapters import as_parallel_env, as_vector_env
from waymind.envs.hide_and_seek.game import HideAndSeek
from waymind.envs.hide_and_seek.rules import ACTIONS
from waymind.level.level import Level

if TYPE_CHECKING:
    from waymind.envs.parallel import ParallelTask
    from waymind.envs.vector import VectorTask

__all__ = ["ACTIONS", "parallel_env", "vector_env"]


def parallel_env(
    level: Level | None = None,
    hiders: int = 4,
    seekers: int = 4,
    *,
    max_cycles: int = 400,
    head_start: int = 40,
    render_mode: str | None = None,
) -> "ParallelTask":
    """One game, as a PettingZoo `ParallelEnv` whose agents are `hider_0`, ... and `seeker_0`, ...

    Args:
        level: Where to play. It is copied. By default, a yard with walls and crates.
        hiders: How many hide. Each gets 1 for a step in which no seeker sees it, and otherwise -1.
        seekers: How many seek. Each gets 1 for a step in which it sees a hider, and otherwise -1.
        max_cycles: The steps after which an episode is truncated.
        head_start: The steps at the start in which seekers cannot act, and every reward is 0.
        render_mode: `None` or `"rgb_array"`.
    """
    return as_parallel_env(HideAndSeek(level, 1, hiders, seekers, max_cycles, head_start, 1), render_mode)


def vector_env(
    arenas: int,
    level: Level | None = None,
    hiders: int = 4,
    seekers: int = 4,
    *,
    max_cycles: int = 400,
    head_start: int = 40,
    render_mode: str | None = None,
    threads: int | None = None,
) -> "VectorTask":
    """So many games in one world, as a Gymnasium `VectorEnv` with a sub-environment for each agent.

    They go arena by arena, with the hiders first. `threads` is as for a `World`, and the rest as for
    `parallel_env`.
    """
    game = HideAndSeek(level, arenas, hiders, seekers, max_cycles, head_start, threads)
    return as_vector_env(game, render_mode)
