"""`waymind run` with `--from` and `--to`."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet
import pytest
from PIL import Image

from tests.real_levels import DATA, needs_real_levels
from waymind.cli.trials.trial import Trial
from waymind.draw import palette

WALLS = ["......#.......", "......#.......", "..............", "......#.......", "......#......."]
HALL = f"""<map orientation="orthogonal" width="14" height="5" tilewidth="16" tileheight="16">
 <layer name="Walls">
  <data encoding="csv">{",".join(str(int(tile == "#")) for tile in "".join(WALLS))}</data>
 </layer>
 <objectgroup name="Things">
  <object id="1" name="hall" x="0" y="0" width="96" height="80"/>
  <object id="2" name="exit north" class="way" x="216" y="8"><point/></object>
  <object id="3" name="exit south" class="way" x="208" y="48" width="16" height="32"/>
  <object id="4" name="[red]:smile:" x="72" y="40"><point/></object>
  <object id="5" name="fence" x="96" y="32" width="16" height="16">
   <properties><property name="traversal" value="jump"/></properties>
  </object>
  <object id="6" name="lost" x="900" y="900"><point/></object>
  <object id="8" name="niche" x="104" y="8"><point/></object>
  <object id="7" name="chest" x="160" y="0" width="16" height="16">
   <properties><property name="height" value="1"/></properties>
  </object>
 </objectgroup>
</map>"""


@pytest.fixture
def trial(waymind):
    """Runs one on a drawing, or else on the hall."""

    def run(line, *more, drawing=None):
        path = Path("level.txt" if drawing else "[b]hall.tmx")
        path.write_text(drawing or HALL)
        return waymind("run", path, *line.split(), *more)

    return run


def tracks():
    table = pyarrow.parquet.read_table("runs.parquet")
    return {name: table[name].to_numpy() for name in table.column_names}


def starts():
    columns = tracks()
    return np.column_stack([columns["x"], columns["y"]])[columns["frame"] == 0]


def test_a_lone_walker_takes_its_distance_over_its_speed(trial):
    report = trial("--from S --to E --agents 1 --json", drawing="S" + "." * 29 + "E").json
    assert report["times"]["median"] == pytest.approx(29.5 / 3, abs=0.25)
    assert report["worst_jam"]["seconds"] < 0.1


def test_the_figures_agree_with_the_trajectories(trial):
    line = "--from hall --to exit* --agents 15 --seed 4 --seeds 3 --json --record runs.parquet"
    report, columns = trial(line).json, tracks()
    assert (report["seeds"], report["arrived"], report["never_arrived"], report["spilled"]) == (3, 45, 0, 0)
    last_seen = np.zeros((3, 15))
    np.maximum.at(last_seen, (columns["seed"] - 4, columns["id"]), columns["time"])
    for name, share in ("min", 0), ("p10", 10), ("median", 50), ("p90", 90), ("max", 100):
        assert report["times"][name] == pytest.approx(np.percentile(last_seen, share) + 0.05, abs=0.051)
    assert report["clear_times"]["min"] == pytest.approx(last_seen.max(axis=1).min() + 0.05, abs=0.051)
    assert len({run["times"]["mean"] for run in report["runs"]}) == 3
    assert (starts()[:, 0] < 96).all()


def test_a_run_does_not_depend_on_those_before_it(trial):
    line = "--from hall --to way --agents 8 --json"
    assert trial(line, "--seeds", 3).json["runs"][2:] == trial(line, "--seed", 2).json["runs"]


def test_each_goes_to_the_goal_that_is_nearest_by_route(trial):
    drawing = "E#S.....E\n.#.######\n.#.######\n.#.######\n...######"
    report = trial("--from S --to E --agents 1 --json", drawing=drawing).json
    assert report["times"]["max"] == pytest.approx(5.5 / 3, abs=0.25)


@pytest.mark.parametrize("subdivide", [1, 2, 3])
def test_a_crowd_spills_round_a_point_but_not_through_a_wall_or_a_fence(trial, subdivide):
    line = "--from [red]* --to exit* --agents 16 --json --record runs.parquet --subdivide"
    report, points = trial(line, subdivide).json, starts()
    assert (report["arrived"], report["spilled"] > 10) == (16, True)
    assert points[:, 0].max() < 96
    gaps = np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(16, 1)]
    assert gaps.min() >= 12.8 - 1e-9


@pytest.mark.parametrize(
    "ends",
    ["--from hall --to chest", "--from chest --to hall", "--from hall --to fence", "--from way --to niche"],
)
def test_an_obstacle_or_a_marker_in_a_wall_is_a_place(trial, ends):
    assert trial(ends, "--agents", 10, "--json").json["arrived"] == 10


def test_characters_can_be_named(trial):
    line = "--marker a=west --marker b=door1 --marker c=door2 --from west --to door? --agents 2 --json"
    assert trial(line, drawing="b...aa...c").json["arrived"] == 2


def test_those_with_no_way_are_listed_and_not_waited_for(trial):
    line, drawing = "--from S --to E --agents 2 --seconds 80000", "S#S..E"
    report = trial(line, "--json", drawing=drawing).json
    (straggler,) = report["runs"][0]["stragglers"]
    assert (report["arrived"], report["never_arrived"], report["clear_times"]) == (1, 1, None)
    assert (straggler["status"], straggler["position"][0] < 1) == ("UNREACHABLE", True)
    assert "UNREACHABLE" in trial(line, drawing=drawing).out


def test_a_run_ends_when_its_time_is_up(trial):
    line = "--from hall --to way --agents 12 --seconds 0.5"
    report = trial(line, "--json").json
    assert (report["never_arrived"], report["times"]) == (12, None)
    assert "and 2 more" in trial(line, "--heatmap", "waits.png").out


def test_slow_ground_is_no_jam(waymind):
    mud = '<property name="cost" value="2"/><property name="speed" value="0.2"/>'
    Path("mud.tmx").write_text(HALL.replace('<property name="traversal" value="jump"/>', mud))
    report = waymind("run", "mud.tmx", "--from", "[red]*", "--to", "way", "--agents", 1, "--json").json
    assert report["times"]["max"] > 4
    assert report["worst_jam"]["seconds"] < 0.1


def test_the_heatmap_is_hottest_before_the_gap(trial):
    drawing = "\n".join(["SSSSSS...#...."] * 4 + ["SSSSSS.......E"] + ["SSSSSS...#...."] * 4)
    report = trial("--from S --to E --agents 35 --seeds 2 --json --heatmap waits.png", drawing=drawing).json
    x, y = report["worst_jam"]["point"]
    assert 3 < x < 9  # in the queue
    assert 2 < y < 7
    picture = Image.open("waits.png").convert("RGB")
    tile = picture.width / 14
    assert picture.getpixel((x * tile, 32 + y * tile)) == palette.YELLOW[:3]
    assert picture.getpixel((11.5 * tile, 32 + 4.5 * tile)) == palette.FLOOR[:3]  # all walk freely there


def test_a_crowd_does_not_gather_round_a_small_exit(trial):
    drawing = "\n".join(["SSSSSSSS#########"] * 3 + ["SSSSSSSS........E"] * 2 + ["SSSSSSSS#########"] * 3)
    report = trial("--from S --to E --agents 50 --json", drawing=drawing).json
    assert report["clear_times"]["max"] < 25
    assert report["worst_jam"]["point"][0] < 9


def test_a_failed_run_is_reported_with_the_rest(trial, monkeypatch):
    def run(self, seed, run=Trial.run):
        if seed == 1:
            raise MemoryError("[bold]none left")
        return run(self, seed)

    monkeypatch.setattr(Trial, "run", run)
    line = "--from hall --to way --agents 3 --seeds 3 --record runs.parquet"
    code, out, err = trial(line, "--json")
    assert (code, err) == (1, "waymind: 1 of 3 runs failed. Seed 1: MemoryError: [bold]none left\n")
    assert json.loads(out)["failed"] == [{"seed": 1, "error": "MemoryError: [bold]none left"}]
    assert (json.loads(out)["arrived"], set(tracks()["seed"])) == (6, {0, 2})
    assert all(text in trial(line).out for text in ("[b]hall.tmx", "2 of 3", "[bold]none left"))
    assert json.loads(trial(line, "--json", "--seed", 1, "--seeds", 1).out)["times"] is None
    assert set(tracks()["seed"]) == {0, 2}


def test_the_bar_is_for_a_terminal_and_spoils_no_json(trial, monkeypatch):
    line = "--from hall --to way --agents 3 --seeds 2 --json"
    plain = trial(line)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = trial(line)
    assert (plain.err, "Running" in shown.err, shown.json) == ("", True, plain.json)


@needs_real_levels
def test_the_entities_of_an_ldtk_level_are_places(waymind):
    path = DATA / "ldtk/Typical_TopDown_example.ldtk"
    report = waymind("run", path, "--from", "Player", "--to", "Item", "--agents", 20, "--json").json
    assert report["arrived"] == 20


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--from hall", "--to"),
        ("--seeds 3", "--from"),
        (
            "--from hall --to way --to [i]moat",
            "'[i]moat' matches no marker or obstacle: the level has '[red]:smile:'",
        ),
        ("--from lost --to way", "no free ground"),
        ("--from hall --to way --agents 0", "--agents"),
        ("--from hall --to way --agents 1000000", "no room for 1000000"),
        ("--from hall --to way --seeds 0", "--seeds"),
        ("--from hall --to way --seeds 10001", "10000"),
        ("--from hall --to way --seeds 2 --seed 9223372036854775807", "--seed"),
        ("--from hall --to way --jobs 61", "60"),
        ("--from hall --to way --jobs 2 --scheduler 127.0.0.1:1", "--jobs"),
        ("--from hall --to way --out run.gif", "--heatmap"),
        ("--from hall --to way --marker E=exit", ".txt"),
        ("--from hall --to way --heatmap waits.gif", "--heatmap: waits.gif must end in .png"),
        ("--from hall --to way --record nowhere/runs.parquet", "does not exist"),
        ("--from hall --to way --record link.parquet", "cannot be written"),
    ],
)
def test_a_fault_is_one_line_before_any_run(trial, monkeypatch, line, cause):
    monkeypatch.setattr(Trial, "run", lambda *_: pytest.fail("a run began"))
    Path("link.parquet").symlink_to("nowhere/runs.parquet")
    code, out, err = trial(line)
    assert (code != 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err


@pytest.mark.parametrize(("more", "cause"), [("--marker exit", "CHAR=NAME"), ("", "with --marker")])
def test_a_character_with_no_meaning_is_refused(trial, more, cause):
    assert cause in trial(f"--from S --to E {more}", drawing="S.X.E").err
