"""How fast does a hall empty through doors of each width? Arrays in, arrays out, and no window."""

import numpy as np

import waymind as wm

ROWS, COLUMNS, WALL_COLUMN = 24, 40, 24
PEOPLE = 200
TIME_LIMIT = 300


def exit_times(door_width, seed=0):
    """The second at which each person got out, or NaN for those who did not."""
    walls = np.zeros((ROWS, COLUMNS), bool)
    walls[:, WALL_COLUMN] = True
    door_start = (ROWS - door_width) // 2
    walls[door_start : door_start + door_width, WALL_COLUMN] = False
    level = wm.Level.from_array(walls)

    rng = np.random.default_rng(seed)
    seats = np.argwhere(~walls[:, :WALL_COLUMN].T) + 0.5  # transposed, since grids are [y, x]
    world = wm.World(level, seed=seed)
    crowd = world.spawn_many(rng.permutation(seats)[:PEOPLE], wm.Body(radius=0.3))
    crowd.max_speeds = rng.uniform(1.1, 1.6, PEOPLE)
    street = [(COLUMNS - 0.5, row + 0.5) for row in range(ROWS)]
    crowd.go_to(wm.Pathfinder(level).flow_field(street))

    ids, times = crowd.ids, np.full(PEOPLE, np.nan)
    while crowd and world.time < TIME_LIMIT:
        world.step(0.25)
        outside = crowd[crowd.positions[:, 0] > WALL_COLUMN + 3]
        times[np.isin(ids, outside.ids)] = world.time
        world.remove(outside)
    return times


if __name__ == "__main__":
    print("door   half out   all out")
    for width in (1, 2, 4, 8):
        times = exit_times(width)
        print(f"{width:2} m  {np.median(times):7.1f} s {times.max():7.1f} s")
