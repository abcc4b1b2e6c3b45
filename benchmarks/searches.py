"""Squad search: how often four guards find a thief who hides, and what a step of it costs."""

import time
from functools import partial

import numpy as np

import waymind as wm
from benchmarks.measuring import Row

DT = 1 / 30
SECONDS = 30
NEAREST, FARTHEST = 9, 14  # the thief's walk from the last sighting
RUNS = 100


def rooms(rng, side=7, count=7, crates=0.0, doors=False):
    """Square rooms, with a doorway in most walls, and crates that hide one who crouches."""
    step = side + 1
    cells = np.full((count * step + 1, count * step + 1), ".")
    cells[rng.random(cells.shape) < crates] = "c"
    cells[::step] = cells[:, ::step] = "#"
    for turned in cells, cells.T:
        for wall, room in np.ndindex(count - 1, count):
            if rng.random() < 0.8:
                row, column = (wall + 1) * step, room * step + rng.integers(1, step)
                turned[row - 1 : row + 2, column] = ".", "d" if doors else ".", "."
    legend = {"c": {"height": 1.2}, "d": {"traversal": wm.Door()}}
    return wm.Level.from_text("\n".join(map("".join, cells)), legend=legend)


def at_night(rng):
    level = rooms(rng, crates=0.05)
    level.ambient_light = 0.1
    for center in rng.uniform(1, level.columns - 1, (25, 2)):
        level.add(wm.Lamp(level.nearest_free(center), 6))
    return level


GENERATED = {
    "rooms of 7 x 7": rooms,
    "rooms of 4 x 4": partial(rooms, side=4, count=10),
    "rooms with crates": partial(rooms, side=9, count=6, crates=0.08),
    "rooms with doors": partial(rooms, crates=0.04, doors=True),
    "rooms at night": at_night,
}


def hide_and_seek(level, rng):
    """Four guards near a last sighting, that point, and a thief who crouches where none has it in sight."""
    finder, free = wm.Pathfinder(level), np.argwhere(level.cell_states == 0)[:, ::-1] + 0.5
    while True:
        point = rng.choice(free)
        reach = finder.reach(point, FARTHEST)
        cells, walks = reach.cells + 0.5, reach.costs[tuple(reach.cells.T[::-1])]
        is_free = level.cell_states[tuple(reach.cells.T[::-1])] == 0
        posts, places = cells[is_free & (walks <= 3)], cells[is_free & (walks >= NEAREST)]
        if len(posts) < 4 or not len(places):
            continue
        posts, place = rng.choice(posts, 4, replace=False), rng.choice(places)
        if not wm.line_of_sight(level, posts, place, target_height=0.8).any():
            break
    world = wm.World(level)
    squad = world.spawn_many(posts, senses=wm.Senses(), team="guards", facing=rng.uniform(0, 360, 4))
    thief = world.spawn(place, team="thieves")
    thief.crouching = True
    return squad, point, thief


def seconds_to_find(level, rng):
    """Infinite if they do not."""
    squad, point, thief = hide_and_seek(level, rng)
    squad.search(point, timeout=SECONDS)
    while True:
        for event in squad.world.step(DT):
            if isinstance(event, wm.events.SearchEnded):
                return squad.world.time if event.target is thief else np.inf


def searches(maps):
    public = {name: maps.level(name) for name in ("8room_000", "den312d")}
    kinds = GENERATED | {name: lambda _, level=level: level for name, level in public.items()}
    for name, make in kinds.items():
        seconds = np.array(
            [seconds_to_find(make(rng), rng) for rng in map(np.random.default_rng, range(RUNS))]
        )
        job, median = f"four find a thief in {SECONDS} s: {name}", f"median {np.median(seconds):.1f} s"
        yield Row(job, median, f"{RUNS} runs", 100 * np.isfinite(seconds).mean(), "%", at_least=95)
    for name in "8room_000", "rooms at night":
        seconds = min(_seconds_a_step(kinds[name]) for _ in range(3))
        yield Row(f"a whole step of a search by four: {name}", result=1e3 * seconds, unit=" ms", at_most=0.2)


def _seconds_a_step(make):
    """The mean over searches that find nobody, with the walking and the sensing, at 60 steps a second."""
    seconds = steps = 0
    for rng in map(np.random.default_rng, range(3)):
        squad, point, thief = hide_and_seek(make(rng), rng)
        world, thief.visibility = squad.world, 0
        world.step(DT)
        search, start = squad.search(point), time.perf_counter()
        while not search.ended:
            world.step(1 / 60)
            steps += 1
        seconds += time.perf_counter() - start
    return seconds / steps
