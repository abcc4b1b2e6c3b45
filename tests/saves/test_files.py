"""Files: replaced in one move, and refused by name when they are cut off, damaged, newer or too large."""

import errno
import io
import json
import os
import pickle
import struct
import zipfile

import numpy as np
import pytest

import waymind as wm
from tests.saves.mutation import npy
from tests.saves.tools import loaded, members_of, observed, packed, saved


@pytest.fixture
def world():
    world = wm.World(wm.Level(9, 9))
    world.spawn_many([(1, 1), (2, 5)], senses=wm.Senses()).go_to((7, 7))
    world.step(0.5)
    return world


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def test_a_save_goes_to_a_path_or_a_binary_file(world, tmp_path):
    path, buffer = tmp_path / "ünï [code].save", io.BytesIO()
    world.save(str(path))
    world.save(buffer)
    with path.open("rb") as file:
        for source in path, str(path), file, buffer, Pipe(buffer.getvalue()):
            assert observed(wm.load_world(source)) == observed(world)
        assert not file.closed
    assert path.read_bytes() == buffer.getvalue()


def test_a_save_through_a_link_replaces_what_that_leads_to(world, tmp_path):
    (tmp_path / "latest").symlink_to(tmp_path / "slot")
    world.save(tmp_path / "latest")
    assert (tmp_path / "latest").is_symlink()
    assert wm.load_world(tmp_path / "slot").time == world.time


@pytest.mark.parametrize("failing", ["fsync", "replace"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_old_save_whole(world, tmp_path, monkeypatch, failing, error):
    def fail(*_):
        raise error

    world.save(path := tmp_path / "slot")
    old = path.read_bytes()
    world.step(1)
    monkeypatch.setattr(os, failing, fail)
    with pytest.raises(
        (wm.SaveFileError, KeyboardInterrupt), match=r"slot: it cannot be written: No space|^$"
    ):
        world.save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


def test_a_place_that_cannot_be_written_or_read_is_named(world, tmp_path):
    for path in tmp_path, tmp_path / "no folder" / "slot":
        with pytest.raises(wm.SaveFileError, match=f"{path.name}: it cannot be written: [^/]*$"):
            world.save(path)
    with pytest.raises(wm.SaveFileError, match="slot: it cannot be read: No such file"):
        wm.load_world(tmp_path / "slot")
    with pytest.raises(wm.SaveFileError, match="no regular file"):
        wm.load_world(tmp_path)


@pytest.mark.parametrize("file", [None, 3, b"PK", io.StringIO()])
def test_what_is_no_file_is_refused(world, file):
    for call in world.save, wm.load_world:
        with pytest.raises(wm.InputError, match="a path or a binary file"):
            call(file)


def test_a_save_that_is_cut_off_anywhere_is_refused(world):
    save = saved(world)
    for length in [*range(0, len(save), 97), len(save) - 1]:
        with pytest.raises(wm.SaveFileError, match="cut off"):
            loaded(save[:length])


def test_a_flipped_bit_is_refused_or_changes_nothing(world):
    save, expected, rng, refused = saved(world), observed(world), np.random.default_rng(0), 0
    for at in rng.integers(len(save), size=300):
        damaged = bytearray(save)
        damaged[at] ^= 1 << rng.integers(8)
        try:
            assert observed(wm.load_world(io.BytesIO(damaged))) == expected
        except wm.SaveFileError:
            refused += 1
    assert refused > 150


def test_another_kind_of_file_is_refused(world):
    for content in pickle.dumps(world), packed({"a.txt": b""}), packed({"save.json": b"[]"}):
        with pytest.raises(wm.SaveFileError, match="no waymind save"):
            loaded(content)


def with_manifest(members, **changes):
    return packed(members | {"save.json": json.dumps(json.loads(members["save.json"]) | changes).encode()})


def test_a_newer_format_is_refused_as_such_whatever_it_holds(world):
    manifest = {"save.json": members_of(saved(world))["save.json"]}
    with pytest.raises(wm.SaveFileError, match=r"format version 2, from a newer waymind \(9\.0\\x1b\)"):
        loaded(with_manifest(manifest, format=2, release="9.0\x1b"))


def test_another_release_skips_the_exact_part_whatever_it_holds(world):
    members = {name: b"?" if "exact/" in name else each for name, each in members_of(saved(world)).items()}
    assert observed(loaded(with_manifest(members, release="0.9"))) == observed(world)


def test_an_exact_part_that_is_refused_costs_only_the_exactness(world, caplog):
    members = members_of(saved(world))
    bodies = np.load(io.BytesIO(members["exact/bodies.npy"]))
    bodies["blocker"] = 2
    twin = wm.load_world(io.BytesIO(packed(members | {"exact/bodies.npy": npy(bodies)})))
    assert observed(twin) == observed(world)
    assert "bodies.blocker must be a whole number from -1 to 1, got 2" in caplog.text


@pytest.mark.parametrize(
    ("table", "column", "value", "message"),
    [
        ("agents", "x", np.nan, "agents.x must be a number from 0 to 9, got nan"),
        ("agents", "body", 1, "agents.body must be a whole number from 0 to 0, got 1"),
        ("agents", "id", 0, "in the order of their ids"),
        ("routes", "points", 2**40, "route_points must have a row for each that is counted"),
        ("route_points", "traversal", 1, "must not end at the start of a crossing"),
        ("orders", "order", 0, "only an order to go may have legs"),
    ],
)
def test_a_wrong_number_is_named(world, table, column, value, message):
    members, name = members_of(saved(world)), f"world/{table}.npy"
    rows = np.load(io.BytesIO(members[name]))
    rows[column] = value
    with pytest.raises(wm.SaveFileError, match=message):
        loaded(packed(members | {name: npy(rows)}))


def claiming(save, name, size):
    """The same zip, but for the size that its directory gives a member."""
    at = save.rindex(name.encode()) - 46 + 24
    return save[:at] + struct.pack("<I", size) + save[at + 4 :]


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("world/bytes.npy", 2**29, "unpacked, it is larger than the limit of 512 MB"),
        ("world/index.json", 2**26 + 1, "world/index.json is larger than the limit of 64 MB"),
        ("world/index.json", 100, "world/index.json is damaged"),
    ],
)
def test_a_member_is_unpacked_only_as_far_as_it_claims_and_may(world, name, size, message):
    with pytest.raises(wm.SaveFileError, match=message):
        loaded(claiming(saved(world), name, size))


def test_a_member_of_a_method_with_no_bound_is_refused(world):
    with pytest.raises(wm.SaveFileError, match="neither stored nor deflated"):
        loaded(packed(members_of(saved(world)), zipfile.ZIP_BZIP2))


def test_a_table_must_bear_out_its_shape_and_hold_no_pickle(world):
    members, name = members_of(saved(world)), "world/agents.npy"
    for content in members[name].replace(b"(2,), }" + b" " * 9, b"(2000000000,), }"), npy(np.array([print])):
        with pytest.raises(wm.SaveFileError, match=r"agents\.npy is damaged"):
            loaded(packed(members | {name: content}))


def test_a_save_that_would_be_too_large_to_load_is_not_written(world, tmp_path):
    world.data["diary"] = "a" * 2**26
    with pytest.raises(wm.SaveFileError, match="larger than the limit of 64 MB"):
        world.save(tmp_path / "slot")
    assert list(tmp_path.iterdir()) == []
