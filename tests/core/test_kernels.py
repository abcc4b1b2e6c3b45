"""Kernels and their cache. The cache is tried in fresh interpreters, on a small package of its own."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from numba.core import event

import waymind
from waymind.core.arrays import Floats
from waymind.core.jit.decorators import helper, inlined, kernel, long_kernel

CALLEE = """
from waymind.core.jit.decorators import helper

SCALE = {scale}

@helper
def scaled(value):
    return value * SCALE {tail}
"""
CALLER = """
import numpy as np
from numba.core import event

from callee import scaled
from waymind.core.arrays import Longs
from waymind.core.jit.decorators import kernel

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
    def run(scale=2, tail="", **settings):
        (tmp_path / "callee.py").write_text(CALLEE.format(scale=scale, tail=tail))
        (tmp_path / "caller.py").write_text(CALLER)
        environment = os.environ | {
            "PYTHONPATH": str(Path(waymind.__file__).parents[1]),
            "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
            "NUMBA_BOUNDSCHECK": "0",
        }
        command = [sys.executable, "-B", tmp_path / "caller.py"]
        done = subprocess.run(command, env=environment | settings, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


def test_an_edit_to_a_callee_in_another_file_is_noticed(run):
    assert run() == ["10", "compiled"]
    assert run() == ["10", "loaded"]
    assert run(scale=3) == ["15", "compiled"]
    assert run(tail="+ 1") == ["11", "compiled"]


def test_bounds_checked_code_is_kept_apart(run):
    assert run() == ["10", "compiled"]
    assert run(NUMBA_BOUNDSCHECK="1") == ["IndexError", "compiled"]
    assert run() == ["10", "loaded"]


def test_kernels_work_with_nowhere_to_write(run, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder would go")
    assert run() == ["10", "compiled"]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_cache_file_that_was_cut_off_is_replaced(run, tmp_path, suffix):
    run()
    (file,) = tmp_path.glob(f"cache/**/*.{suffix}")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert run() == ["10", "compiled"]
    assert run() == ["10", "loaded"]


class Weights(NamedTuple):
    values: Floats
    factor: float


@helper
def doubled(value):
    return 2 * value


@inlined
def quadrupled(value):
    return doubled(doubled(value))


@pytest.fixture
def own_kernels(monkeypatch, tmp_path):
    """Kernels that a test defines stay out of `warm_up` and out of the user's cache."""
    monkeypatch.setattr("waymind.core.jit.decorators._loaders", [])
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


@pytest.mark.usefixtures("own_kernels")
def test_a_helper_is_compiled_once_whoever_calls_it():
    @kernel
    def short(value: float) -> float:
        return doubled(value) + quadrupled(value)

    @long_kernel
    def long(value: float) -> float:
        return doubled(value)

    with event.install_recorder("numba:compile") as recorder:
        assert (short(1.0), long(1.0), quadrupled(1)) == (6, 2, 4)
    compiled = [each.data["dispatcher"].py_func for _, each in recorder.buffer if each.is_start]
    assert compiled.count(doubled) == 1


@pytest.mark.usefixtures("own_kernels")
def test_warm_up_shows_progress_only_if_asked_or_on_a_terminal(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    waymind.warm_up()
    assert capsys.readouterr() == ("", "")
    waymind.warm_up(progress=True)
    assert "Preparing kernels" in capsys.readouterr().err
