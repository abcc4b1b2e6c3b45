"""Edits and crowds whose cost could grow without bound."""

import pickle
import time
import tracemalloc

import numpy as np

import waymind as wm
from benchmarks.measuring import Row, duration, seconds_for
from waymind.core.limits import MAX_TRACKED


def repainting(_):
    """A fire fades: one cell is painted with ever new costs."""
    level, times, sizes = wm.Level(16, 16), [], []
    for batch in np.linspace(2, 9, 25_000).reshape(5, -1).tolist():
        start = time.perf_counter()
        for cost in batch:
            level.paint("fire", (5, 5), cost=cost)
        times.append((time.perf_counter() - start) / len(batch))
        sizes.append(len(pickle.dumps(level)))
    assert level.cell_costs.sum() == 255 + 9
    first, last = min(times[:2]), min(times[-2:])
    yield Row(
        "the 25,000th new cost of a cell",
        duration(last),
        f"the first {duration(first)}",
        last / first,
        at_most=1.5,
    )
    ours, beside = f"{sizes[-1] / 1000:.0f} kB", f"after 5,000 {sizes[0] / 1000:.0f} kB"
    yield Row("the size of that level", ours, beside, sizes[-1] / sizes[0], at_most=1.1)


def smoke(_):
    """Circles of radius 6, about 18 deep."""
    level, centres = wm.Level(64, 64), np.random.default_rng(0).uniform(7, 57, (400, 2))
    shapes, clouds = [wm.Circle(centre, 6, blocks_movement=False) for centre in centres], []
    adding = seconds_for(lambda: clouds.extend(map(level.add, shapes)))
    cells = np.argwhere(np.ones((64, 64))) + 0.5
    is_covered = (np.linalg.norm(cells[:, None] - centres, axis=2) <= 6).any(axis=1)
    assert np.array_equal(wm.line_of_sight(level, cells - 0.1, cells + 0.1), ~is_covered)
    removing = seconds_for(lambda: list(map(level.remove, clouds)))
    assert wm.line_of_sight(level, cells - 0.1, cells + 0.1).all()
    yield Row("adding 400 overlapping circles of smoke", result=adding, unit=" s", at_most=0.5)
    yield Row("removing them", result=removing, unit=" s", at_most=0.5)


def pile(_):
    """All see all round, and stay where they are."""
    world, senses = wm.World(wm.Level(64, 64)), wm.Senses(360, notice_time=1)
    agents = list(world.spawn_many(np.full((4000, 2), 32.5), body=wm.Body(avoids=False), senses=senses))
    tracemalloc.start()
    times = [seconds_for(lambda: world.step(1 / 60)) for _ in range(5)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [agents[-1].awareness_of(each) > 0 for each in agents[:-1]] == [
        n < MAX_TRACKED for n in range(3999)
    ]
    yield Row("a step of 4,000 sensing agents on one point", result=min(times), unit=" s", at_most=1)
    yield Row("their memory", result=peak / 1e9, unit=" GB", at_most=3)
