"""A recorder holds what a game would have seen, and the world cannot tell that it is there."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pyarrow.parquet
import pytest

import waymind as wm
from tests.world.test_interrupts import busy_scene


def walkers():
    world = wm.World(wm.Level(40, 10, cell_size=2, origin=(-6, 4)))
    world.spawn_many([(0, 8), (0, 16)]).go_to([(70, 8), (70, 16)])
    return world


def rows_of(world, frame):
    return [
        (frame, world.time, agent.id, *agent.position, *agent.velocity, agent.facing, agent.status.value)
        for agent in world.agents
    ]


def rows_in(recorder):
    return list(zip(*(column.tolist() for column in recorder.columns().values()), strict=True))


def test_the_rows_are_what_a_game_sees_as_agents_come_and_go():
    world = walkers()
    world.step(0.37)
    recorder, expected = wm.Recorder(world), rows_of(world, 0)
    for step in range(1, 601):
        if step % 50 == 0:
            world.remove(world.agents[0])
            world.spawn((step / 10, 12)).go_to((1, 20))  # in the slot that has just come free
        world.step(1 / 60)
        if step % 6 == 0:
            expected += rows_of(world, step // 6)
    assert list(recorder.columns()) == ["frame", "time", "id", "x", "y", "vx", "vy", "facing", "status"]
    assert rows_in(recorder) == expected


@pytest.mark.parametrize(
    "steps", [[1 / 144] * 720, [1 / 24] * 120, [5], [0, 0.003, 0.33, 0.017, 0.65] * 5], ids=len
)
def test_no_frame_is_missed_or_drifts_at_any_frame_rate(steps):
    world = walkers()
    recorder = wm.Recorder(world)
    for dt in steps:
        world.step(dt)
    columns = recorder.columns()
    assert columns["frame"].tolist() == np.repeat(range(51), 2).tolist()
    late = columns["time"] - columns["frame"] / recorder.frame_rate
    assert -1e-9 < late.min() <= late.max() < min(max(steps), 0.05)
    assert (np.diff(columns["x"][::2]) > 0).all()


def test_frames_that_fall_inside_one_step_are_left_out():
    world = walkers()
    recorder = wm.Recorder(world, every=0.01)
    world.step(0.1)
    assert recorder.columns()["frame"][::2].tolist() == [0, 5, 10]


def test_it_changes_no_bit():
    plain, watched = busy_scene()[0], busy_scene()[0]
    recorder = wm.Recorder(watched, every=0.07)
    for dt in [1 / 60, 0.13] * 20:
        assert repr(watched.step(dt)) == repr(plain.step(dt))
        assert rows_of(watched, 0) == rows_of(plain, 0)
    assert recorder.columns()["frame"].max() == 41


def test_it_is_in_no_copy():
    plain, watched = walkers(), walkers()
    recorder = wm.Recorder(watched)
    assert plain.step(3) == watched.step(3)
    assert len(pickle.dumps(watched)) == len(pickle.dumps(plain))
    rows = rows_in(recorder)
    for twin in copy.deepcopy(watched), pickle.loads(pickle.dumps(watched)):
        twin.step(1)
    assert rows_in(recorder) == rows


def test_one_stops_and_another_goes_on():
    world = walkers()
    first, second = wm.Recorder(world), wm.Recorder(world, every=0.5)
    world.step(1)
    first.stop()
    first.stop()
    first.columns()["frame"][:] = -1  # only a snapshot
    world.step(1)
    assert (first.columns()["frame"].max(), second.columns()["time"].max()) == (10, world.time)


@pytest.mark.parametrize("world", [walkers, lambda: wm.World(wm.Level(3, 3))], ids=["walkers", "nobody"])
def test_a_file_holds_the_columns(world, tmp_path):
    world, path = world(), tmp_path / "run.parquet"
    recorder = wm.Recorder(world, every=0.25)
    world.step(2)
    path.write_text("old")
    recorder.save(path)
    table = pyarrow.parquet.read_table(path)
    assert float(table.schema.metadata[b"frame_rate"]) == 4
    for name, column in recorder.columns().items():
        np.testing.assert_array_equal(table[name].to_numpy(), column, strict=True)


def test_a_save_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(table, file):
        file.write(b"PAR1")
        raise OSError("no space left")

    path = tmp_path / "run.parquet"
    path.write_text("old")
    monkeypatch.setattr(pyarrow.parquet, "write_table", fill_the_disk)
    with pytest.raises(OSError, match="no space"):
        wm.Recorder(walkers()).save(path)
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("run.parquet", "old")]


@pytest.mark.parametrize("every", [0, -1, float("nan"), float("inf"), "1", None])
def test_a_bad_interval_is_refused(every):
    with pytest.raises(wm.InputError, match="every"):
        wm.Recorder(walkers(), every)


def test_a_bad_world_or_path_is_refused(tmp_path):
    with pytest.raises(wm.InputError, match="world"):
        wm.Recorder(wm.Level(3, 3))
    for path in None, tmp_path / "run.csv", tmp_path / "nowhere" / "run.parquet":
        with pytest.raises(wm.InputError, match="path"):
            wm.Recorder(walkers()).save(path)


def test_without_pyarrow_a_save_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(ImportError, match=r"pip install pyarrow$") as caught:
        wm.Recorder(walkers()).save(tmp_path / "run.parquet")
    assert isinstance(caught.value, wm.WaymindError)


def test_neither_the_library_nor_the_command_imports_an_extra():
    code = "import sys, waymind.cli; sys.exit(bool({'pyarrow', 'dask', 'distributed'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
