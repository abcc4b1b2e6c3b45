"""Kernels and their cache. The cache is tried in fresh interpreters, on a small package of its own."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

import waymind
from waymind.core.arrays import Floats
from waymind.core.jit import helper, inlined, internals, kernel, release_gil_if, retake_gil, trailing_zeros

CALLEE = """
from waymind.core.jit import helper

import constants

SCALE = {scale}

@helper
def scaled(value):
    return value * SCALE {tail}
"""
CALLER = """
{start}
import numpy as np
from numba.core import event

from callee import scaled
from waymind.core.arrays import Longs
from waymind.core.jit import kernel

@kernel
def read(values: Longs, index: int) -> int:
    return scaled(values[index])

with event.install_recorder("numba:compile") as recorder:
    try:
        print(read(np.arange(8)[:4], 5))  # past the end, yet in memory that is ours
    except IndexError:
        print("IndexError")
print("compiled" if recorder.buffer else "loaded")
"""


@pytest.fixture
def run(tmp_path):
    def run(scale=2, tail="", offset=0, start="", warning=None, **settings):
        (tmp_path / "constants.py").write_text(f"OFFSET = {offset}")
        (tmp_path / "callee.py").write_text(CALLEE.format(scale=scale, tail=tail))
        (tmp_path / "caller.py").write_text(CALLER.format(start=start))
        environment = os.environ | {
            "PYTHONPATH": str(Path(waymind.__file__).parents[1]),
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
            "NUMBA_BOUNDSCHECK": "0",
            "WAYMIND_PUBLIC_NUMBA": "0",
        }
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        done = subprocess.run(command, env=environment | settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert done.stderr == "" if warning is None else warning in done.stderr
        return done.stdout.split()

    return run


def test_an_edit_to_a_callee_in_another_file_is_noticed(run):
    assert run() == ["10", "compiled"]
    assert run() == ["10", "loaded"]
    assert run(scale=3) == ["15", "compiled"]
    assert run(tail="+ 1") == ["11", "compiled"]


def test_a_constant_named_through_its_module_is_noticed(run):
    assert run(tail="+ constants.OFFSET", offset=1) == ["11", "compiled"]
    assert run(tail="+ constants.OFFSET", offset=1) == ["11", "loaded"]
    assert run(tail="+ constants.OFFSET", offset=2) == ["12", "compiled"]


def test_bounds_checked_code_is_kept_apart(run):
    assert run() == ["10", "compiled"]
    assert run(NUMBA_BOUNDSCHECK="1") == ["IndexError", "compiled"]
    assert run() == ["10", "loaded"]


def test_kernels_work_with_nowhere_to_write(run, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder would go")
    assert run() == ["10", "compiled"]


def zeroed_block(content):
    return content[:4096] + bytes(4096) + content[8192:]


def flipped_bit(content):
    return content[:-99] + bytes([content[-99] ^ 1]) + content[-98:]


@pytest.mark.parametrize("damage", [lambda content: content[:999], lambda _: b"", zeroed_block, flipped_bit])
def test_a_damaged_cache_file_is_replaced(run, tmp_path, damage):
    run()
    (file,) = tmp_path.glob("cache/waymind/*")
    file.write_bytes(damage(file.read_bytes()))
    assert run() == ["10", "compiled"]
    assert run() == ["10", "loaded"]


def test_one_kernels_cache_file_does_not_pass_for_anothers(run, tmp_path):
    run(scale=3)
    (other,) = tmp_path.glob("cache/waymind/*")
    run()
    (own,) = set(tmp_path.glob("cache/waymind/*")) - {other}
    own.write_bytes(other.read_bytes())
    assert run() == ["10", "compiled"]


@pytest.mark.parametrize(
    ("internal", "second_run"),
    [
        ("numba.core.codegen.CPUCodeLibrary._optimize_final_module", "loaded"),
        ("numba.core.compiler.CompileResult._reduce", "compiled"),
        ("numba.core.options.DefaultOptions.no_cfunc_wrapper", "compiled"),
    ],
)
def test_kernels_work_and_warn_where_numba_lacks_an_internal(run, internal, second_run):
    """Numba needs it back once waymind has looked, since this Numba has not really renamed it."""
    start = f"import numba; kept = {internal}; del {internal}; import waymind; {internal} = kept"
    warning = internal.rpartition(".")[2]
    assert run(start=start, warning=warning) == ["10", "compiled"]
    assert run(start=start, warning=warning) == ["10", second_run]


def test_the_internals_can_be_turned_off(run, tmp_path):
    assert run(WAYMIND_PUBLIC_NUMBA="1") == ["10", "compiled"]
    assert not (tmp_path / "cache").exists()


INTERRUPTED_COMPILE = """
import signal, waymind as wm
signal.signal(signal.SIGALRM, signal.default_int_handler)
level, interrupts = wm.Level.from_text("..#.."), 0
for _ in range(5):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.03)
        wm.line_of_sight(level, (0.5, 0.5), (4.5, 0.5))
        signal.setitimer(signal.ITIMER_REAL, 0)
    except KeyboardInterrupt:
        interrupts += 1
assert interrupts and not wm.line_of_sight(level, (0.5, 0.5), (4.5, 0.5))
"""
FORKED_COMPILE = """
import multiprocessing, threading, waymind as wm
from numba.core import event
def look():
    assert not wm.line_of_sight(wm.Level.from_text("..#.."), (0.5, 0.5), (4.5, 0.5))
class Began(event.Listener):
    on_start = on_end = lambda *_: began.set()
began = threading.Event()
event.register("numba:compile", Began())
threading.Thread(target=look).start()
began.wait()
child = multiprocessing.get_context("fork").Process(target=look, daemon=True)
child.start()
child.join(60)
assert child.exitcode == 0
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork and no alarm")
@pytest.mark.parametrize("script", [INTERRUPTED_COMPILE, FORKED_COMPILE], ids=["interrupt", "fork"])
def test_a_compile_outlives_an_interrupt_or_a_fork(run, script):
    assert run(start=script, warning="") == ["10", "compiled"]


class Weights(NamedTuple):
    values: Floats
    factor: float


@helper
def doubled(value):
    return 2 * value


@inlined
def quadrupled(value):
    return doubled(doubled(value))


@intrinsic
def call_at(_, address):
    """Call a C function that takes nothing and returns an int."""

    def generate(context, builder, signature, arguments):
        pointer = ir.FunctionType(ir.IntType(32), []).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], pointer), [])

    return numba.int32(address), generate


@pytest.fixture
def own_kernels(monkeypatch, tmp_path):
    """Kernels that a test defines stay out of `warm_up` and out of the user's cache."""
    monkeypatch.setattr("waymind.core.jit.decorators._kernels", [])
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))


@pytest.mark.usefixtures("own_kernels")
def test_a_kernel_has_the_one_signature_that_it_spells():
    @kernel
    def first(weights: Weights, offset: float) -> float:
        return weights.values[0] * weights.factor + offset

    waymind.warm_up(progress=False)
    with event.install_recorder("numba:compile") as recorder:
        assert first(Weights(np.ones(2), 3.0), 1) == 4
        for wrong in np.ones(2, np.float32), np.ones(4)[::2], np.ones((2, 2)):
            with pytest.raises(TypeError, match="No matching definition"):
                first(Weights(wrong, 3.0), 1.0)
    assert not recorder.buffer


@pytest.mark.skipif(not internals.HAS_LINKING, reason="Numba's public means compile it for each caller")
@pytest.mark.usefixtures("own_kernels")
def test_a_helper_is_compiled_once_whoever_calls_it():
    @kernel
    def short(value: float) -> float:
        return doubled(value) + quadrupled(value)

    @kernel
    def long(value: float) -> float:
        return doubled(value)

    with event.install_recorder("numba:compile") as recorder:
        assert (short(1.0), long(1.0), quadrupled(1)) == (6, 2, 4)
    compiled = [each.data["dispatcher"].py_func for _, each in recorder.buffer if each.is_start]
    assert compiled.count(doubled) == 1


@helper
def octupled(value):
    return doubled(quadrupled(value))


@pytest.mark.usefixtures("own_kernels")
def test_a_kernel_links_helpers_at_any_depth_and_may_hold_a_closure():
    @kernel
    def deep(value: int) -> int:
        def plus_value(other):
            return other + value

        return plus_value(octupled(value))

    assert deep(3) == 27


@pytest.mark.usefixtures("own_kernels")
def test_trailing_zeros_finds_the_lowest_bit():
    @kernel
    def lowest(word: int) -> int:
        return trailing_zeros(word)

    assert [lowest(-1 << bit) for bit in range(64)] == list(range(64))
    assert (lowest(0b10100), lowest(0)) == (2, 64)


@pytest.mark.usefixtures("own_kernels")
@pytest.mark.parametrize("wanted", [False, True])
def test_the_gil_is_released_only_if_wanted_and_is_taken_back(wanted):
    @kernel
    def holds_gil(address: int, wanted: bool) -> tuple[int, int]:
        gil = release_gil_if(wanted)
        during = call_at(address)
        retake_gil(gil)
        return during, call_at(address)

    address = ctypes.cast(ctypes.pythonapi.PyGILState_Check, ctypes.c_void_p).value
    assert holds_gil(address, wanted) == (not wanted or bool(numba.config.BOUNDSCHECK), True)


@pytest.mark.usefixtures("own_kernels")
def test_warm_up_shows_progress_only_if_asked_or_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    waymind.warm_up()
    assert capsys.readouterr() == ("", "")
    waymind.warm_up(progress=True)
    assert "Preparing kernels" in capsys.readouterr().err
