"""`waymind inspect`, given a saved game."""

import enum
import json
import math
import random
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from PIL import Image

import waymind as wm
from tests.saves.tools import lasting_part, loaded, members_of, packed, saved
from waymind.core.release import VERSION
from waymind.saves import archive

INDEX = "world/index.json"
NASTY = "[bold]x[/i] :smile: \x1b[2J\r\n\x9b\u202e\ud800"
ESCAPED = r"[bold]x[/i] :smile: \x1b[2J\r\n\x9b\u202e\ud800"


class Side(enum.Enum):
    RED = 1


class Thinker:
    def update(self, agent, events, dt):
        agent.face(0)


@pytest.fixture(scope="module")
def world():
    """One agent is in mid-jump."""
    level = wm.Level.join({"yard": wm.Level(30, 20), "cellar": wm.Level(5, 5)})
    yard = level.areas["yard"].to_level
    level.add(wm.Box(yard((25.5, 10)), (1, 20), height=1, traversal="jump"))
    world, crate = wm.World(level), level.add(wm.Box(yard((9, 18)), (1, 1)))
    level.remove(crate)
    marchers = world.spawn_many([yard((2, y)) for y in (2, 4, 6)], team="blue")
    marchers.go_to(yard((22, 4)), formation="wedge")
    seekers = world.spawn_many([yard((2, y)) for y in (12, 14)], senses=wm.Senses(), team=Side.RED)
    seekers.search(yard((18, 14)))
    holder, driver, wanderer, thinker, gone = world.spawn_many(
        [yard((x, 9)) for x in (3, 6, 9, 12, 15)], team=7
    )
    holder.hold()
    driver.drive((0, 0.1))
    wanderer.steer(wm.steering.Wander())
    thinker.brain = Thinker()
    world.remove(gone)
    jumper = world.spawn(yard((23, 17)))
    jumper.go_to(yard((28, 17)))
    world.data.update({"crate": crate, 3: gone, (1, 2): None, math.inf: None, None: []})
    for _ in range(200):
        if not jumper.crossing:
            world.step(1 / 60)
    return world


@pytest.fixture(scope="module")
def save(world):
    return saved(world, [Side, Thinker])


@pytest.fixture
def inspect(waymind):
    def run(content, *options, name="slot"):
        Path(name).write_bytes(content)
        return waymind("inspect", name, *options)

    return run


def with_manifest(save, **fields):
    members = members_of(save)
    return packed(members | {"save.json": json.dumps(json.loads(members["save.json"]) | fields)})


def assert_refused(result, cause=""):
    assert (result.code, result.out) == (1, "")
    assert result.err.removesuffix("\n").isprintable()
    assert cause in result.err


def test_the_report_is_true_of_the_world(inspect, world, save):
    report, statuses = inspect(save, "--json").json, Counter(agent.status.name for agent in world.agents)
    assert statuses["CROSSING"] == 1
    assert sorted(report.pop("types")) == ["Side", "Thinker"]
    assert report == {
        "format": "save",
        "release": VERSION,
        "format_version": 1,
        "is_exact": True,
        "bytes": len(save),
        "time": world.time,
        "level": {
            "columns": world.level.columns,
            "rows": world.level.rows,
            "cell_size": 1,
            "areas": ["yard", "cellar"],
            "obstacles": 1,
        },
        "agents": {
            "count": 10,
            "by_status": {status.name: statuses[status.name] for status in wm.AgentStatus},
            "by_order": {"rest": 1, "drive": 1, "steer": 1, "go": 6, "hold": 1},
            "teams": [{"team": None, "agents": 1}, {"team": "blue", "agents": 3}, {"team": 7, "agents": 4}],
            "other_teams": 1,
            "with_senses": 2,
            "with_brains": 1,
        },
        "formations": 1,
        "searches": 1,
        "data_keys": ["crate", 3, None],
        "other_data_keys": 2,
    }


def test_the_text_tells_the_same(inspect, save):
    facts = {line[:10].strip(): line[12:] for line in inspect(save).out.splitlines()}
    assert facts["Resumes"] == "bit for bit"
    assert facts["Agents"] == "10, 2 with senses and 1 with brains"
    assert facts["Teams"] == "1 in no team, 3 in 'blue', 4 in 7, 1 with no plain value"
    assert facts["Data keys"] == "'crate', 3, None, 2 with no plain value"


def test_what_has_ended_is_not_counted(inspect, save):
    world = loaded(save, [Side, Thinker])
    world.data["searches"] = world.agents.searches
    world.agents.stop()
    world.step(1)
    report = inspect(saved(world, [Side, Thinker]), "--json").json
    assert (report["formations"], report["searches"]) == (0, 0)


@pytest.mark.parametrize(
    ("data", "keys"), [(None, []), ({}, []), (defaultdict(list, a=[]), ["a"]), (["a", "b"], []), (5, [])]
)
def test_an_empty_world_with_any_data(inspect, data, keys):
    world = wm.World(wm.Level(3, 2))
    if data is not None:
        world.data = data
    report = inspect(saved(world), "--json").json
    assert (report["agents"]["count"], report["data_keys"]) == (0, keys)
    assert "Teams       none" in inspect(saved(world)).out


def test_a_long_list_is_cut_short_only_in_the_text(inspect):
    world = wm.World(wm.Level(3, 2))
    world.data.update(dict.fromkeys(range(50)))
    assert "38, 39, 10 more that --json lists" in inspect(saved(world)).out
    assert len(inspect(saved(world), "--json").json["data_keys"]) == 50


def test_another_release_does_not_resume_bit_for_bit(inspect, save):
    for other in with_manifest(save, release="0.9"), lasting_part(save):
        assert inspect(other, "--json").json["is_exact"] is False
        assert "not bit for bit" in inspect(other).out


@pytest.mark.parametrize("name", ["slot.save", "slot.tmx", "slot.png", "slot.txt"])
def test_a_save_is_known_whatever_its_name(inspect, save, name):
    assert inspect(save, "--json", name=name).json["format"] == "save"
    assert_refused(inspect(save[:200], name=name), "cut off")


def test_a_picture_that_ends_as_a_zip_does_is_a_level(inspect, save):
    Image.new("1", (4, 4), 1).save("plain.png")
    assert inspect(Path("plain.png").read_bytes() + save, "--json", name="plain.png").json["columns"] == 4


def test_text_from_the_file_stays_text(inspect):
    world = wm.World(wm.Level.join({NASTY: wm.Level(3, 3)}))
    world.spawn(world.level.areas[NASTY].to_level((1, 1)), team=NASTY).brain = Thinker()
    world.data[NASTY] = 1
    save = with_manifest(saved(world, {NASTY: Thinker}), release=NASTY)
    text, report = inspect(save).out, inspect(save, "--json").json
    assert text.count(ESCAPED) == 5
    assert text.replace("\n", "").isprintable()
    assert report["types"] == report["data_keys"] == report["level"]["areas"] == [NASTY]
    assert_refused(inspect(with_manifest(save, format=2, release=NASTY[-9:])), ESCAPED[-27:])


@pytest.mark.parametrize(
    "option",
    ["--out a.png", "--solid x", "--level 0", "--y-up", "--scale 1", "--subdivide 2", "--no-properties"],
)
def test_an_option_for_levels_is_refused_by_name(inspect, save, option):
    code, out, err = inspect(save, *option.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert option.split()[0] in err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda save: b"", "empty"),
        (lambda save: save[:2], "cut off"),
        (lambda save: save[:-1], "cut off"),
        (lambda save: bytes(4) + save[4:], "save.json is damaged"),
        (lambda save: packed({"notes.txt": "hello"}), "no waymind save"),
        (lambda save: with_manifest(save, format=2), "newer waymind"),
        (lambda save: packed(members_of(save) | {INDEX: "[" * 100_000}), f"{INDEX} is damaged"),
        (lambda save: packed(members_of(save) | {"world/orders.npy": ""}), "orders.npy is damaged"),
    ],
)
def test_a_bad_save_is_one_line_with_the_cause(inspect, save, change, cause):
    assert_refused(inspect(change(save), "--json"), cause)


def test_a_save_past_the_limit_is_refused(inspect, save, monkeypatch):
    monkeypatch.setattr(archive, "MAX_SAVE_BYTES", 1000)
    assert_refused(inspect(save), "larger than the limit")


def with_a_byte_changed(content, rng):
    at = rng.randrange(len(content))
    return content[:at] + rng.randbytes(1) + content[at + 1 :]


def with_a_value_changed(index, rng):
    holder = document = json.loads(index)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.7):
            break
        holder = holder[key]
    holder[key] = rng.choice(
        [None, True, -1, 10**400, math.nan, math.inf, NASTY, [], [[]], {}, {"$ref": 10**6}]
    )
    return json.dumps(document)


def test_any_mutation_gets_a_report_or_one_line(inspect, save):
    rng, members, codes = random.Random(1), members_of(lasting_part(save)), Counter()
    tables = [f"world/{name}.npy" for name in ("agents", "orders", "senses")]
    for turn in range(210):
        if turn % 3 == 0:
            mutant = with_a_byte_changed(save, rng)
        elif turn % 3 == 1:
            mutant = packed(members | {(name := rng.choice(tables)): with_a_byte_changed(members[name], rng)})
        else:
            mutant = packed(members | {INDEX: with_a_value_changed(members[INDEX], rng)})
        result = inspect(mutant, *["--json"] * (turn % 2))
        codes[result.code] += 1
        if result.code:
            assert_refused(result, "waymind: slot: ")
        else:
            assert result.err == ""
            assert result.json if turn % 2 else result.out.replace("\n", "").isprintable()
    assert min(codes[0], codes[1]) > 40
