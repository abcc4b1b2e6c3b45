"""How long a new process takes to get going."""

import os
import subprocess
import sys
import tempfile

from benchmarks.measuring import Row

COMPILE = "import waymind as wm; wm.warm_up()"
FIRST_STEP = """
import waymind as wm
world = wm.World(wm.Level.from_text("....\\n.##.\\n...."))
world.spawn((0.5, 1.5), senses=wm.Senses()).go_to((3.5, 1.5))
world.step(1 / 60)
"""


def start(_):
    with tempfile.TemporaryDirectory() as cache:
        yield Row("the one cold compile", result=_seconds_to_run(COMPILE, cache), unit=" s", at_most=60)
        warm = min(_seconds_to_run(FIRST_STEP, cache) for _ in range(5))
        yield Row("from import to the first step", result=warm, unit=" s", at_most=1.5)


def _seconds_to_run(code, cache):
    timed = f"import time; began = time.perf_counter()\n{code}\nprint(time.perf_counter() - began)"
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    return float(subprocess.check_output([sys.executable, "-c", timed], env=environment))
