"""A program written against a release keeps working. The records in this folder are never edited."""

import json
from pathlib import Path

import pytest

import waymind as wm
from tests.released.surface import breaks, library, surface

RECORDS = sorted({*Path(__file__).parent.glob("*.json"), Path(__file__).with_name("1.0.0.json")})


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.stem)
def test_nothing_released_has_gone_or_changed(record):
    assert list(breaks(json.loads(record.read_text()), surface())) == []


@pytest.mark.parametrize(
    ("member", "complaint"),
    [
        (lambda self, point, radius, team=None, *, limit=None: None, None),
        (lambda self, point, radius=1, team=None: None, None),
        (lambda self, point, reach, team=None: None, "(radius) position: gone"),
        (lambda self, radius, point, team=None: None, "(point) position: 1 is now 2"),
        (lambda self, point, radius, *, team=None: None, "(team) position: gone"),
        (lambda self, point, radius, team=0: None, "(team) default: None is now 0"),
        (lambda self, point, radius, team=None, *, limit: None, " required: "),
        (property(), " required: gone"),
    ],
)
def test_a_break_is_noticed_and_an_addition_is_not(monkeypatch, member, complaint):
    released = dict(library())
    monkeypatch.setattr(wm.World, "agents_within", member)
    found = "\n".join(breaks(released, dict(library())))
    assert f"waymind.World.agents_within{complaint}" in found if complaint else not found
