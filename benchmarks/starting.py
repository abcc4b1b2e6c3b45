"""How long a new process takes to get going."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import Row
from waymind.core.threads import thread_count

COMPILE = "import waymind as wm; wm.warm_up(progress=False)"
FIRST_STEP = """
import waymind as wm
world = wm.World(wm.Level.from_text("....\\n.##.\\n...."))
agent = world.spawn((0.5, 1.5), senses=wm.Senses())
agent.go_to((3.5, 1.5))
world.step(1 / 60)
assert agent.position != (0.5, 1.5)
"""


def start(_):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _seconds_to_run("import waymind", folder, "all")  # an installed package has its bytecode
        before = os.times()
        cold, after = _seconds_to_run(COMPILE, folder, "all"), os.times()
        used = after.children_user + after.children_system - before.children_user - before.children_system
        cores = f"{used:.0f} s of CPU on {thread_count(None)} cores"
        yield Row("the one cold compile", cores, result=cold, unit=" s", at_most=40)

        kernels = set(folder.glob("all/*/*.nbc"))
        warm = min(_seconds_to_run(FIRST_STEP, folder, "all") for _ in range(5))
        assert set(folder.glob("all/*/*.nbc")) == kernels  # none was left to compile
        yield Row("from import to the first step", result=warm, unit=" s", at_most=1.5)

        first = _seconds_to_run(FIRST_STEP, folder, "used")
        share = f"{len(list(folder.glob('used/*/*.nbc')))} of {len(kernels)} kernels"
        yield Row("the same with nothing compiled", share, result=first, unit=" s")


def _seconds_to_run(code, folder, cache):
    timed = f"import time; began = time.perf_counter()\n{code}\nprint(time.perf_counter() - began)"
    environment = os.environ | {
        "NUMBA_CACHE_DIR": str(folder / cache),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    return float(subprocess.check_output([sys.executable, "-c", timed], env=environment))
