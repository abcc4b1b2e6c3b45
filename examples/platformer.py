"""A platformer's enemy that chases the player from ledge to ledge, on jump links made from the tiles.

The level is seen from the side. Its only free cells are those with a tile underfoot, and a one-way link
joins two ledges wherever a leap clears the tiles. `agent.elevation` is the leap's height above its link.
"""

import itertools
import math

import numpy as np

import waymind as wm

STAGE = """
########################################
#......................................#
#......................................#
#...................................@..#
#.................................######
#..........................####........#
#......................................#
#...............####...................#
#..............#####...###.............#
#.........###..#####...................#
#.E............#####...................#
#######..##########################...##
#######..##########################...##
########################################
"""
HIGHEST, FARTHEST, AIR_SPEED = 3.3, 5, 8  # of a leap, in tiles and seconds
GRAVITY = 40
RADIUS = 0.3
STEP = 1 / 60


def solid_tiles(text):
    return np.array([[tile == "#" for tile in row] for row in text.split()])


def place_of(character):
    return next(
        wm.Vec2(row.index(character) + 0.5, y + 0.5)
        for y, row in enumerate(STAGE.split())
        if character in row
    )


def lowest_arc(solid, start, end):
    """How far above the straight line the middle of a leap must be to clear the tiles, or None."""
    shares = np.linspace(0, 1, 60)[:, None]
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * RADIUS
    flattest = GRAVITY * ((end[0] - start[0]) / AIR_SPEED) ** 2 / 8  # a long leap needs time in the air
    for arc in np.arange(max(flattest, 0.5), len(solid), 0.25):
        points = start + shares * (end - start) - 4 * shares * (1 - shares) * (0, arc)
        if start[1] - points[:, 1].min() > HIGHEST:
            break
        columns, rows = np.clip(points[:, None] + corners, 0, np.subtract(solid.shape[::-1], 1)).astype(int).T
        if not solid[rows, columns].any():
            return arc
    return None


def build_level(solid):
    is_footing = ~solid & np.roll(solid, -1, axis=0)
    level = wm.Level.from_array(~is_footing)
    places = np.argwhere(is_footing)[:, ::-1] + 0.5
    ledges = np.cumsum(np.diff(is_footing, prepend=False, axis=1)[is_footing])  # a number for each place
    leaps = {}  # a traversal for each time in the air
    for (start, ledge), (end, other) in itertools.permutations(zip(places, ledges, strict=True), 2):
        if ledge != other and abs(end[0] - start[0]) <= FARTHEST and (arc := lowest_arc(solid, start, end)):
            seconds = round(math.sqrt(8 * arc / GRAVITY), 1)
            leap = leaps.setdefault(seconds, wm.Traversal("leap", [wm.Phase("air", duration=seconds, arc=1)]))
            cost = math.dist(start, end) + 2 * arc  # dearer than walking, so it leaps only where it must
            level.add(wm.Link(start, end, cost=cost, one_way=True, traversal=leap, height=arc))
    return level


def chase(solid, start, player):
    """Yield where to draw the enemy in each frame, until it is there or has found no way."""
    world = wm.World(build_level(solid))
    enemy = world.spawn(start, wm.Body(radius=RADIUS, max_speed=5))
    enemy.go_to(player)  # in a game, again whenever the player lands
    while enemy.status not in (wm.AgentStatus.ARRIVED, wm.AgentStatus.UNREACHABLE, wm.AgentStatus.STUCK):
        world.step(STEP)
        yield enemy.position - (0, enemy.elevation)


if __name__ == "__main__":
    picture = np.array([list(row) for row in STAGE.split()])
    trail = list(chase(solid_tiles(STAGE), place_of("E"), place_of("@")))
    for x, y in trail:
        if picture[int(y), int(x)] == ".":
            picture[int(y), int(x)] = "*"
    print("\n".join(map("".join, picture)).replace(".", " "))
    is_caught = trail[-1].distance_to(place_of("@")) < RADIUS
    print(f"Caught after {len(trail) * STEP:.1f} s." if is_caught else "The player is out of reach.")
