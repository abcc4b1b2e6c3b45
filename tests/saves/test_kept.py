"""A save of each version of the format opens whole. The files in `kept` are never to be made again."""

import hashlib
import io
import json
from pathlib import Path

import pytest

import waymind as wm
from tests.saves.game import TYPES, Key, Loot, Side
from tests.saves.test_resuming import check_the_end
from tests.saves.tools import lasting_part, observed
from tests.world.scenes import Status, keeps_out_of_walls, play
from waymind.events import Heard, Lost

KEPT = Path(__file__).parent / "kept"
DIGESTS = {"version-1": "d4603528f73cef53", "version-1-world": "2ba9c0eff9674231"}


@pytest.fixture(params=["whole", "with no exact part"])
def version_1(request):
    save = (KEPT / "version-1.save").read_bytes()
    return wm.load_world(io.BytesIO(save if request.param == "whole" else lasting_part(save)), TYPES)


def test_no_kept_save_has_been_made_again():
    assert {
        path.stem: hashlib.sha256(path.read_bytes()).hexdigest()[:16] for path in KEPT.glob("*.save")
    } == DIGESTS


def holds(found, expected):
    """A later release may have more to tell."""
    if isinstance(expected, dict):
        return all(holds(found[name], each) for name, each in expected.items())
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(holds, found, expected))
    return found == (pytest.approx(expected, abs=1e-9) if isinstance(expected, float) else expected)


def test_version_1_holds_all_that_could_be_observed_when_it_was_saved(version_1):
    found, expected = observed(version_1, [Side.GUARDS]), json.loads((KEPT / "version-1.json").read_bytes())
    assert len(expected) > 800
    assert {name: found[name] for name, fact in expected.items() if not holds(found[name], fact)} == {}


def test_version_1_holds_a_world_in_full_swing(version_1):
    data, level = version_1.data, version_1.level
    assert (data["loot"], data["ghost"].removed, data["ghost"].team) == ([Loot("gem", 9)], True, Side.THIEVES)
    assert (data["waders"][0].status, data["waders"][0].crossing.traversal) == (Status.CROSSING, "wade")
    assert (data["guard"].brain.state, data["guard"].brain.target) == ("chase", data["thief"])
    assert data["leader"].goals[1:] == [wm.Circle((28, 13), 1), *level.obstacles("cart")]
    assert level.obstacles("cart")[0].load == 3
    assert level.obstacles("door")[0].shape.traversal.key == Key("iron")
    assert data["thinker"].brain.active[-3:] == ["Utility", "Repeat", "doze"]
    assert not data["search"].ended


def test_version_1_plays_on_to_the_end(version_1):
    data, events = version_1.data, play(version_1, 40, dt=0.05, each=keeps_out_of_walls(version_1))
    assert Lost(data["guard"], data["ghost"]) in events
    assert [event.source for event in events if isinstance(event, Heard)] == [data["thief"]]
    check_the_end(version_1, events)


@pytest.mark.parametrize("part", [bytes, lasting_part])
def test_version_1_holds_an_isometric_world_whose_areas_adjoin(part):
    world = wm.load_world(io.BytesIO(part((KEPT / "version-1-world.save").read_bytes())))
    level, (keeper, guest) = world.level, world.agents
    assert level.to_screen((48, 16)) == (96, 32)
    assert (keeper.area.name, guest.area.name) == ("yard", "hall")
    assert list(world.agents_within(keeper.position, 999)) == [keeper, guest]
    assert wm.events.DoorOpened(keeper, *level.obstacles("Gate")) in world.step(5)
    assert (keeper.status, keeper.area.name) == (Status.ARRIVED, "hall")
