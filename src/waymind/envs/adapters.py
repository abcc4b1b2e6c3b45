"""Makes an environment of a task, importing the package whose interface it has."""

from typing import TYPE_CHECKING

from waymind.core import checks
from waymind.core.errors import bad_input
from waymind.core.extras import import_extra
from waymind.envs.task import RENDER_MODES, Task

if TYPE_CHECKING:
    from waymind.envs.parallel import ParallelTask
    from waymind.envs.vector import VectorTask

_PACKAGES = "pettingzoo gymnasium"


def as_parallel_env(task: Task, render_mode: str | None = None) -> "ParallelTask":
    """A PettingZoo `ParallelEnv` of a task that has one arena. `render_mode` may be `"rgb_array"`."""
    import_extra("pettingzoo", "a parallel environment", _PACKAGES)
    from waymind.envs.parallel import ParallelTask

    _check(task, render_mode)
    if len(task.arenas) != 1:
        raise bad_input("the number of arenas", "1 for a parallel environment", len(task.arenas))
    return ParallelTask(task, render_mode)


def as_vector_env(task: Task, render_mode: str | None = None) -> "VectorTask":
    """A Gymnasium `VectorEnv` with a sub-environment for each agent of each arena, arena by arena."""
    import_extra("gymnasium", "a vector environment", _PACKAGES)
    from waymind.envs.vector import VectorTask

    _check(task, render_mode)
    return VectorTask(task, render_mode)


def _check(task: object, render_mode: object) -> None:
    if not isinstance(task, Task):
        raise bad_input("task", "of type Task", task)
    if not task.players or len(set(task.players)) != len(task.players):
        raise bad_input("a task's players", "one or more different names", task.players)
    if render_mode is not None:
        checks.one_of(render_mode, "render_mode", RENDER_MODES)
