"""Fire and manoeuvre: two soldiers pin an enemy down from behind crates, while two go round to flank it.

Each pair asks `find_positions` once. `=` is a crate, which hides one who crouches behind it.
"""

import numpy as np

import waymind as wm

YARD = """
############################
#..........................#
#..........................#
#.......#########..........#
#..........................#
#.S......=.................#
#.S................=.......#
#..................=E......#
#.S................=.......#
#.S......=.................#
#..........................#
#.......#########..........#
#..........................#
#..........................#
############################
"""
LEGEND = {"S": {"marker": "soldier"}, "E": {"marker": "enemy"}, "=": {"height": 1.0}}
BEST_RANGE = 5  # tiles, for a flanker
FRAME = 1 / 30


class Assault:
    def __init__(self):
        self.level = wm.Level.from_text(YARD, legend=LEGEND)
        self.world, self.finder = wm.World(self.level), wm.Pathfinder(self.level)
        self.enemy = self.world.spawn(self.level.markers("enemy")[0].position, team="red")
        squad = self.world.spawn_many([each.position for each in self.level.markers("soldier")], team="blue")
        self.pinners, self.flankers = squad[1:3], squad[[0, 3]]

    def play(self):
        """Yields once a frame, so that a game could draw."""
        self.pin()
        yield from self.until_arrived(self.pinners)
        self.enemy.crouching = True  # under fire. Now the pinners cannot hit it, and it cannot see much.
        self.flank()
        yield from self.until_arrived(self.flankers)

    def pin(self):
        """To see the enemy standing, and be hidden from it crouching, is to be behind low cover."""
        start, enemy = self.pinners.positions.mean(axis=0), self.enemy

        def score(positions, _costs):
            return -np.linalg.norm(positions - enemy.position, axis=1)

        places = wm.find_positions(
            self.finder, start, sees=enemy, hidden_from=enemy, score=score, count=2, spacing=3
        )
        send(self.pinners, places)

    def flank(self):
        """An agent counts at its eye height, so a shot at it now must get round or over its crates."""
        start, enemy = self.flankers.positions.mean(axis=0), self.enemy

        def score(positions, costs):
            ranges = np.linalg.norm(positions - enemy.position, axis=1)
            return -np.abs(ranges - BEST_RANGE) - 0.1 * costs

        places = wm.find_positions(self.finder, start, within=30, sees=enemy, score=score, count=2, spacing=6)
        in_view = wm.exposure(self.level, [enemy.position])  # should it look up
        send(self.flankers, places, extra_cost=5 * in_view)

    def until_arrived(self, pair):
        while (pair.statuses == wm.AgentStatus.MOVING).any():
            yield self.world.step(FRAME)

    def has_shot(self, soldier):
        ends, heights = (soldier.position, self.enemy.position), (soldier.eye_height, self.enemy.eye_height)
        return wm.line_of_sight(self.level, *ends, *heights)

    def picture(self, trail):
        """The pinners as P, the flankers as F, and the way that those came as o."""
        picture = np.array([list(row) for row in YARD.replace("S", ".").split()])
        for points, letter in (trail, "o"), (self.pinners.positions, "P"), (self.flankers.positions, "F"):
            for point in points:
                picture[self.level.cell_at(point)[::-1]] = letter
        return "\n".join(map("".join, picture))


def send(pair, places, **options):
    """The upper soldier takes the upper place, so that their ways do not cross."""
    for soldier, place in zip(pair, sorted(places.positions.tolist(), key=lambda p: p[1]), strict=False):
        soldier.go_to(place, **options)


if __name__ == "__main__":
    assault = Assault()
    trail = [point for _ in assault.play() for point in assault.flankers.positions]
    print(assault.picture(trail))
    for role, pair in ("pinner", assault.pinners), ("flanker", assault.flankers):
        for soldier in pair:
            deed = "has a clear shot" if assault.has_shot(soldier) else "keeps the enemy down"
            print(f"The {role} at {assault.level.cell_at(soldier.position)} {deed}.")
