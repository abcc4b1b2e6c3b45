"""However the seeds of a trial are run, the figures are the same, and a run that fails loses no other."""

import multiprocessing
import socket
import sys
from pathlib import Path

import pyarrow.parquet
import pytest
from distributed import Client, LocalCluster

import waymind as wm
from tests.cli import tasks
from tests.cli.test_trials import HALL
from waymind.cli.trials.cluster import on_cluster
from waymind.cli.trials.runners import Failure, in_turn, on_processes

TRIAL = "run", "hall.tmx", "--from", "hall", "--to", "exit*", "--agents", 10, "--seeds", 4, "--json"
SQUARES = {0: 0, 1: 1, 2: Failure("Unpicklable: [red]two lines"), 3: 9, 4: 16, 5: 25}


def two_workers(folder, **scheduler):
    """All on loopback. With no host, or in one process, Dask would find its address by a public one."""
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        memory_limit=None,
        local_directory=folder / "dask",
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", **scheduler},  # only its health check
    )


@pytest.fixture
def trial(waymind):
    """Runs one with more options, and returns all that it gives."""
    Path("hall.tmx").write_text(HALL)

    def run(*options):
        report = waymind(*TRIAL, "--heatmap", "waits.png", "--record", "runs.parquet", *options).json
        assert (report["arrived"], report["failed"]) == (40, [])
        return report, Path("waits.png").read_bytes(), pyarrow.parquet.read_table("runs.parquet")

    return run


def test_processes_give_the_same_figures(trial):
    assert trial("--jobs", 2) == trial()


def test_a_cluster_gives_the_same_figures_though_a_worker_is_killed(trial, tmp_path):
    expected, elsewhere = trial(), tmp_path / "with no level file"
    elsewhere.mkdir()
    with two_workers(tmp_path) as cluster, Client(cluster) as client:
        client.wait_for_workers(2)
        assert len(client.run(tasks.die_in_a_second_run, elsewhere)) == 2
        assert trial("--scheduler", cluster.scheduler_address) == expected
    assert (elsewhere / "killed").exists()


def test_an_exception_loses_no_other_run():
    assert dict(in_turn(tasks.square, range(6))) == SQUARES


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_process_that_dies_loses_no_other_run(jobs):
    results = dict(on_processes(tasks.square_or_die, range(6), jobs))
    assert results == SQUARES | {1: Failure("its process died, with exit code 9")}


def test_no_process_outlives_a_trial_that_is_cut_short():
    before = set(multiprocessing.active_children())
    results = on_processes(tasks.square, range(6), 2)
    next(results)
    assert len(set(multiprocessing.active_children()) - before) == 2
    results.close()
    assert set(multiprocessing.active_children()) <= before


def test_a_run_that_kills_every_worker_it_meets_loses_no_other(tmp_path):
    with two_workers(tmp_path, allowed_failures=0) as cluster:
        results = dict(on_cluster(tasks.square_or_die, range(6), cluster.scheduler_address))
    assert results[1].cause.startswith("KilledWorker")
    assert results == SQUARES | {1: results[1]}


def test_a_listener_that_never_answers_is_given_up_on(monkeypatch):
    monkeypatch.setattr("waymind.cli.trials.cluster._ANSWER_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as mute, pytest.raises(wm.WaymindError, match="Timeout"):
        next(on_cluster(tasks.square, [0], f"127.0.0.1:{mute.getsockname()[1]}"))


def test_an_address_where_nobody_listens_is_one_line(waymind, monkeypatch):
    Path("hall.tmx").write_text(HALL)
    monkeypatch.setattr("distributed.Client", lambda *_, **__: pytest.fail("it would wait for its timeout"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        code, out, err = waymind(*TRIAL, "--scheduler", address)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert f"no Dask scheduler answers at {address}" in err


@pytest.mark.parametrize(
    "address", ["", ":8786", "127.0.0.1", "127.0.0.1:99999", "ftp://127.0.0.1:1", "[::1"]
)
def test_a_malformed_address_is_refused(waymind, address):
    Path("hall.tmx").write_text(HALL)
    assert "--scheduler must be HOST:PORT" in waymind(*TRIAL, "--scheduler", address).err


@pytest.mark.parametrize(
    ("module", "options", "packages"),
    [
        ("distributed", ["--scheduler", "127.0.0.1:1"], '"dask[distributed]"'),
        ("pyarrow.parquet", ["--record", "runs.parquet"], "pyarrow"),
    ],
)
def test_a_missing_extra_is_named_before_the_level_is_read(waymind, monkeypatch, module, options, packages):
    monkeypatch.setitem(sys.modules, module, None)
    code, out, err = waymind(*TRIAL, *options)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert err.endswith(f"pip install {packages}\n")
