"""Compiling side by side, tried in fresh interpreters on a few tiny kernels that pass for slow ones."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import waymind
from waymind.core.jit import internals, machine
from waymind.core.jit.sharing import share_out

posix = pytest.mark.skipif(os.name != "posix", reason="this system has no fork and no terminal to open")

TINY = """
import os, sys, time
from waymind.core.jit import helper, kernel

if "waymind.core.jit.worker" in sys.orig_argv[-len(sys.argv)]:
    open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.worker"), "w").close()
    print("what a module prints is no answer")
    exec(os.environ.get("IN_WORKERS", ""))

@helper
def twice(value):
    return 2 * value

@kernel
def first(value: int) -> int:
    return twice(value)

@kernel
def second(value: int) -> int:
    return twice(value) + 1
"""
GAME = """
import os, sys, waymind
from numba.core import event
from waymind.core.jit import decorators, kernel, machine, sharing
decorators._kernels.clear()
sharing._FOR_A_KERNEL, machine._cores, machine._memory = 60, lambda: 2, lambda: 2**40
import tiny
print("began")
def warm_up():
    with event.install_recorder("numba:compile") as recorder:
        waymind.warm_up()
    assert all(lazy.compiled for lazy in decorators._kernels)
    print(tiny.first(1) + tiny.second(1), "compiled" if recorder.buffer else "loaded")
"""
BY_WORKERS, IN_TURN = ["began", "5", "loaded"], ["began", "5", "compiled"]


class Game:
    def __init__(self, folder):
        self.folder = folder
        (folder / "tiny.py").write_text(TINY)

    def start(self, code="warm_up()", *, as_file=True, stderr=subprocess.PIPE, **settings):
        (self.folder / "game.py").write_text(GAME + code)
        environment = os.environ | {
            "PYTHONPATH": str(Path(waymind.__file__).parents[1]),
            "NUMBA_CACHE_DIR": "cache",
            "NUMBA_BOUNDSCHECK": "0",
            "WAYMIND_PUBLIC_NUMBA": "0",
        }
        command = [sys.executable, "-u", *(["game.py"] if as_file else ["-c", GAME + code])]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=environment | settings,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )

    def run(self, *arguments, **keywords):
        with self.start(*arguments, **keywords) as process:
            out, errors = process.communicate(timeout=120)
        assert (process.returncode, errors or "") == (0, "")
        assert os.name != "posix" or not any(map(is_running, self.workers()))
        return out.split()

    def workers(self):
        return [int(file.stem) for file in self.folder.glob("*.worker")]


@pytest.fixture
def game(tmp_path):
    return Game(tmp_path)


def is_running(pid):
    try:
        os.kill(pid, 0)
        status = Path(f"/proc/{pid}/stat")
        return not (status.exists() and ") Z " in status.read_text())  # an orphan may wait to be buried
    except OSError:
        return False


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_workers_compile_for_a_script_with_no_guard_and_a_warm_cache_starts_none(game):
    assert game.run() == BY_WORKERS
    assert len(workers := game.workers()) == 2
    assert game.run() == BY_WORKERS
    assert game.workers() == workers


def test_workers_take_over_the_path_and_the_cache_folder_as_they_are_now(game):
    code = "import numba; numba.config.CACHE_DIR = 'other'; sys.path[0] = os.getcwd()"
    code += "; os.mkdir('in'); os.chdir('in')"
    assert game.run(code + "; warm_up()", as_file=False) == BY_WORKERS
    assert len(list(game.folder.glob("in/other/waymind/*.nbc"))) == 2


def test_a_kernel_of_the_script_itself_is_compiled_in_turn(game):
    assert game.run("@kernel\ndef own(value: int) -> int:\n    return value\nwarm_up()") == IN_TURN
    assert len(game.workers()) == 2


@pytest.mark.parametrize("mishap", ["os._exit(3)", "import numba; numba.config.BOUNDSCHECK = 1"])
def test_what_workers_fail_at_is_compiled_in_turn(game, mishap):
    assert game.run(IN_WORKERS=mishap) == IN_TURN
    assert len(game.workers()) == 2


@pytest.mark.parametrize(
    ("code", "settings"),
    [
        ("sys.frozen = True", {}),
        ("sys.executable = os.path.abspath('python-that-is-gone')", {}),
        ("open('cache', 'w').close()", {}),
        ("sharing._FOR_A_KERNEL = 0.1", {}),
        ("pass", {"WAYMIND_PUBLIC_NUMBA": "1"}),
    ],
    ids=["frozen", "no python", "nowhere to write", "little to do", "public numba"],
)
def test_where_workers_cannot_help_there_are_none(game, code, settings):
    assert game.run(f"{code}; warm_up()", **settings) == IN_TURN
    assert not game.workers()


@posix
def test_a_forked_child_has_workers_of_its_own(game):
    code = """
import multiprocessing
child = multiprocessing.get_context("fork").Process(target=warm_up, daemon=True)
child.start()
child.join()
"""
    assert game.run(code) == BY_WORKERS


@posix
def test_ctrl_c_ends_the_workers_and_warm_up_can_be_called_again(game):
    code = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    warm_up()
except KeyboardInterrupt:
    try:
        os.wait()
    except ChildProcessError:
        del os.environ["IN_WORKERS"]
        warm_up()
"""
    with game.start(code, IN_WORKERS="time.sleep(100)") as process:
        wait_until(lambda: len(game.workers()) == 2)
        process.send_signal(signal.SIGINT)
        out, errors = process.communicate(timeout=60)
    assert (out.split(), errors) == (BY_WORKERS, "")


@posix
def test_a_second_game_starts_no_more_workers_and_none_outlives_a_killed_game(game):
    with game.start(IN_WORKERS="time.sleep(100)") as first:
        try:
            wait_until(lambda: len(game.workers()) == 2)
            with game.start() as second:
                assert second.communicate(timeout=60)[0].split() == IN_TURN
        finally:
            first.kill()
    assert len(game.workers()) == 2
    wait_until(lambda: not any(map(is_running, game.workers())))


@posix
def test_a_first_use_says_so_on_a_terminal_and_leaves_no_trace(game):
    code = "tiny.first(1); tiny.first(1); sys.stderr.write('|'); waymind.warm_up(progress=False)"
    shown = []
    for _ in range(2):
        screen, terminal = os.openpty()
        game.run(code, stderr=terminal)
        shown.append(os.read(screen, 9999).decode())
        os.close(screen)
        os.close(terminal)
    text = shown[0].partition("\b")[0]
    assert "compiling" in text
    assert shown == [text + "\b" * len(text) + " " * len(text) + "\b" * len(text) + "|", "|"]


@pytest.mark.parametrize(
    ("files", "room"),
    [
        ({}, 8),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 8),
        ({"cpu.max": "250000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000", "cpu/cpu.cfs_period_us": "100000"}, 2),
        ({"memory.max": str(2**31)}, 2),
    ],
)
def test_workers_keep_within_a_containers_cores_and_memory(tmp_path, monkeypatch, files, room):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(machine, "thread_count", lambda _: 64)
    monkeypatch.setattr(os, "sysconf", lambda _: 2**20, raising=False)
    assert machine.room_for_workers() == room
    monkeypatch.setattr(sys, "executable", "/opt/blender")
    assert machine.room_for_workers() == 0


def test_kernels_with_the_same_helpers_go_together_and_no_more_processes_start_than_pay():
    jobs = {(family, n): {family: 200_000, (family, n): 100} for n in range(2) for family in "ab"}
    shares = share_out(jobs, 2)
    assert [{family for family, _ in share.waiting} for share in shares] == [{"a"}, {"b"}]
    assert len(share_out({"large": {0: 500_000}} | {n: {n: 30_000} for n in range(1, 9)}, 8)) == 2
    assert share_out(jobs, 1) == []


@given(st.lists(st.sets(st.integers(1, 9), min_size=1), max_size=20), st.randoms())
def test_each_kernel_is_taken_once_in_whatever_order_the_workers_finish(calls, random):
    shares = share_out({job: {n: n * 20_000 for n in called} for job, called in enumerate(calls)}, 4)
    working, taken = list(shares), []
    while working:
        share = random.choice(working)
        if (job := share.take(shares)) is None:
            working.remove(share)
        else:
            taken.append(job)
    assert sorted(taken) == list(range(len(calls) if shares else 0))


@pytest.mark.skipif(not internals.HAS_CACHING, reason="nothing is cached by Numba's public means")
def test_every_kernel_of_the_library_has_the_same_file_in_each_process():
    """Or else it would be compiled at every launch, and no worker could do it."""
    code = "from waymind.core.jit.decorators import _kernels; print(*(k.cache_file().name for k in _kernels))"
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        ).split()
        for seed in "12"
    )
    assert len(first) > 50
    assert first == second
