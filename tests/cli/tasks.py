"""What the tests of the runners send to other processes, which must be able to import it."""

import os
from pathlib import Path

import waymind as wm


class Unpicklable(Exception):
    def __reduce__(self):
        raise TypeError("this cannot travel")


def square(seed):
    if seed == 2:
        raise Unpicklable("[red]two\nlines")
    return seed**2


def square_or_die(seed):
    if seed == 1:
        os._exit(9)
    return square(seed)


def die_in_a_second_run(folder):
    """Of the processes that call this, the first to be a second into its second run is killed."""
    os.chdir(folder)
    step, worlds = wm.World.step, set()

    def step_or_die(world, dt):
        worlds.add(world)
        if len(worlds) > 1 and world.time > 1:
            try:
                Path("killed").touch(exist_ok=False)
            except FileExistsError:
                pass
            else:
                os.kill(os.getpid(), 9)
        return step(world, dt)

    wm.World.step = step_or_die
