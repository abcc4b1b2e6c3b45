"""A turn of squad tactics: each soldier runs to the best place within its range, and picks a target.

It uses `reach` and sight alone, with no World. `=` is a crate, which hides one who crouches behind it.
"""

from typing import NamedTuple

import numpy as np

import waymind as wm

YARD = """
######################
#.S..................#
#.......=............#
#.......=............#
#..S..............A..#
#....................#
#..S.....=........A..#
##.####..=...........#
#.....#..............#
######################
"""
LEGEND = {"S": {"marker": "soldier"}, "A": {"marker": "alien"}, "=": {"height": 0.88}}
MOVEMENT = 7  # tiles a turn
CROUCHING = 0.8  # the height of a head


class Move(NamedTuple):
    path: wm.Path
    is_covered: bool
    target: wm.Vec2 | None


class Skirmish:
    def __init__(self):
        self.level = wm.Level.from_text(YARD, legend=LEGEND)
        self.finder = wm.Pathfinder(self.level)
        self.soldiers = [marker.position for marker in self.level.markers("soldier")]
        self.aliens = [marker.position for marker in self.level.markers("alien")]

    def range_of(self, number):
        occupied = np.zeros((self.level.rows, self.level.columns), bool)
        for other in self.soldiers[:number] + self.soldiers[number + 1 :] + self.aliens:
            column, row = self.level.cell_at(other)
            occupied[row, column] = True
        return self.finder.reach(self.soldiers[number], MOVEMENT, blocked=occupied)

    def take_turn(self, number):
        reach = self.range_of(number)
        places = reach.cells + 0.5
        # Each has a row for an alien, and a column for a place.
        is_exposed = self.seen_by_aliens(places, target_height=CROUCHING)
        has_shot = self.seen_by_aliens(places)  # sight is symmetric
        # Cover counts for more than a shot. The cells come cheapest first, so the nearest wins a tie.
        best = np.argmax(has_shot.any(axis=0) - 2 * is_exposed.sum(axis=0))
        place = self.soldiers[number] = wm.Vec2(*places[best].tolist())
        targets = [alien for alien, is_clear in zip(self.aliens, has_shot[:, best], strict=True) if is_clear]
        target = min(targets, key=place.distance_to, default=None)
        return Move(reach.path_to(place), not is_exposed[:, best].any(), target)

    def seen_by_aliens(self, places, **heights):
        return np.array([wm.line_of_sight(self.level, alien, places, **heights) for alien in self.aliens])

    def picture(self, reach, path):
        """The range as +, and the steps that were taken as o."""
        picture = np.array([list(row) for row in YARD.replace("S", ".").split()])
        picture[np.isfinite(reach.costs)] = "+"
        picture[path.cells[:, 1], path.cells[:, 0]] = "o"
        for number, soldier in enumerate(self.soldiers, 1):
            picture[self.level.cell_at(soldier)[::-1]] = str(number)
        return "\n".join(map("".join, picture))


if __name__ == "__main__":
    skirmish = Skirmish()
    for number in range(len(skirmish.soldiers)):
        reach, move = skirmish.range_of(number), skirmish.take_turn(number)
        print(skirmish.picture(reach, move.path))
        where = "into cover" if move.is_covered else "in the open"
        deed = f"fires on the alien at {skirmish.level.cell_at(move.target)}" if move.target else "waits"
        print(f"Soldier {number + 1} runs {move.path.cost:.1f} tiles {where}, and {deed}.\n")
