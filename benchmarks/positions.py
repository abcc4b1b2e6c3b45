"""Tactical queries: the places within a walk that see some threats, or hide from them."""

from functools import partial

import numpy as np

import waymind as wm
from benchmarks.measuring import Row, duration, race

SIDE, WALK, QUERIES = 128, 12, 20


def positions(_maps):
    rng = np.random.default_rng(0)
    finder = wm.Pathfinder(_yard(rng))
    free = np.argwhere(finder.level.cell_states == 0)[:, ::-1] + 0.5
    starts = rng.choice(free[np.abs(free - SIDE / 2).max(axis=1) < SIDE / 2 - WALK], QUERIES)
    scenes = [(near, rng.choice(free[np.abs(free - near).max(axis=1) <= WALK], 3)) for near in starts]
    jobs = {
        "hidden from three threats": lambda threats: {"hidden_from": threats},
        "in sight of three threats": lambda threats: {"sees": threats},
        "flanking one of three threats, scored and spaced": _flanking,
    }
    for job, options_for in jobs.items():
        queries = [(near, options_for(threats)) for near, threats in scenes]
        found = sum(_checked_count(finder, near, **options) for near, options in queries)
        assert found > QUERIES
        times = race(*(partial(_find, finder, near, **options) for near, options in queries), rounds=20)
        beside = f"the slowest of {QUERIES}; the median {duration(np.median(times))}"
        job = f"positions within {WALK} tiles, {job}"
        yield Row(job, duration(max(times)), beside, max(times) * 1e3, " ms", at_most=0.5)


def _yard(rng):
    """Open ground with crates and walls, so that most cells are in reach and sight lines are long."""
    level = wm.Level(SIDE, SIDE)
    for center in rng.uniform(0, SIDE, (250, 2)):
        level.add(wm.Box(center, (1, rng.integers(1, 4)), rng.choice([0, 90]), height=rng.choice([1.2, 3])))
    return level


def _flanking(threats):
    def score(positions, costs):
        return -np.linalg.norm(positions - threats[0], axis=1) - costs

    return {"sees": threats[0], "hidden_from": threats[1:], "score": score, "spacing": 2}


def _find(finder, near, **options):
    return wm.find_positions(finder, near, within=WALK, **options)


def _checked_count(finder, near, sees=(), hidden_from=(), score=None, spacing=0):
    """How many places there are, once they are known to be those that `reach` and `line_of_sight` give."""
    found = _find(finder, near, sees=sees, hidden_from=hidden_from, score=score, spacing=spacing)
    places = finder.reach(near, WALK).cells + 0.5
    for target in np.reshape(sees, (-1, 2)):
        places = places[wm.line_of_sight(finder.level, target, places)]
    for threat in hidden_from:
        places = places[~wm.line_of_sight(finder.level, threat, places, target_height=0.8)]
    gaps = np.linalg.norm(places[:, None] - found.positions, axis=2)
    is_crowded = (gaps == 0) | (gaps < spacing)
    assert (gaps == 0).any(axis=0).all()
    assert is_crowded.any(axis=1).all()  # none is left out for no reason
    assert (is_crowded[(gaps == 0).any(axis=1)].sum(axis=1) == 1).all()
    assert (np.diff(found.scores) <= 0).all()
    return len(found)
