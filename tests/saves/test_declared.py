"""New state cannot be forgotten: each attribute and each field is saved, or is said to need no saving."""

import pytest

from tests.saves.busy import busy_world
from tests.saves.game import TYPES
from tests.saves.tools import saved
from tests.world.test_copies import Census, roles_of
from waymind.core.arrays import Record, dtype_of
from waymind.core.stateful import Stateful
from waymind.level.frame import Frame
from waymind.saves.exact.fields import LASTING, SCRATCH, exact_fields
from waymind.saves.values.forms import FORMS

# What a copy holds and a save does not, since loading makes it again from what a save does hold.
MADE_AGAIN = {
    "Grid": "opacity open_states area_ids area_count has_doors _locks",
    "Stacks": "table spans _ids _unused _cells _vacated _obstacles _effects _holding",
    "Terrains": "_rows _indices _uses _unused",
    "Lighting": "lamps",
    "Landmarks": "_mends _is_mended",
    "Behaviours": "_last_key",
    "State": "edges doorways",
    "Teams": "_numbers",
    "PlanOptionsTable": "_of_bodies _of_orders _next_id",
    "Simulation": "_yield_system _passages",
    "Rerouting": "_budget",
    "Locomotion": "_old_version",
    "TeamFog": "_team",
    "Explorer": "_reviewed_version",
    "Roster": "sim _searches",
}
# Rows that a copy holds and that have a reader of their own, or are made again.
OTHER_ROWS = {"BookingRow", "LinkRow", "LampRow", "StackRow", "RequestRow", "PathPointRow", "ResultRow"}
OTHER_ROWS |= {"JobRow", "VisitRow", "EntryRow", "PortalRow", "AreaRow", "MarkRow", "SuccessorRow"}


@pytest.fixture(scope="module")
def world():
    return busy_world()


def test_each_attribute_that_a_copy_holds_is_read_by_save_or_made_again(world, monkeypatch):
    read = set()

    def note(self, name):
        read.add(f"{type(self).__name__}.{name}")
        return object.__getattribute__(self, name)

    with monkeypatch.context() as patch:
        patch.setattr(Stateful, "__getattribute__", note)
        saved(world, TYPES)
    kinds = Stateful.__subclasses__()
    held = {
        f"{kind.__name__}.{name}"
        for kind in kinds
        for name, role in roles_of(kind).items()
        if role == "saved"
    }
    assert held - read == {f"{kind}.{name}" for kind, names in MADE_AGAIN.items() for name in names.split()}


def test_each_field_of_each_table_is_lasting_exact_or_scratch(world):
    exact, held = exact_fields(Frame(1, 1, 1, (0, 0), 1), 1), Census(world).dtypes
    rows = {
        row for row in Record.__subclasses__() if dtype_of(row) in held and row.__name__ not in OTHER_ROWS
    }
    assert rows >= {*exact, *LASTING, *SCRATCH}
    for row in rows:
        declared = [*exact.get(row, ()), *LASTING.get(row, "").split(), *SCRATCH.get(row, "").split()]
        assert sorted(declared) == sorted(dtype_of(row).names), row


def test_each_attribute_of_our_own_values_is_one_of_their_fields(world):
    """Any other would be saved as the game's, under a private name that no later release knows."""
    found = [each for each in Census(world).values if type(each) in FORMS]
    assert len({type(each) for each in found}) > 25
    for each in found:
        assert getattr(each, "__dict__", {}).keys() <= FORMS[type(each)].attributes
