"""Dig your way to the gold before the goblins get you. It uses sight and paths alone, with no World.

Type any of w, a, s and d, then Enter. Walk into rock to dig it, and into a goblin to slay it. q quits.
"""

import numpy as np

import waymind as wm

CAVE = """
##############################
#......#######.......#########
#..@...#######...g...###....##
#......#######.......###..$.##
####.###########.#######....##
####.###########.#############
####.....g.......#############
##############################
"""
LEGEND = {"@": {"marker": "hero"}, "g": {"marker": "goblin"}, "$": {"marker": "gold"}}
MOVES = {"w": (0, -1), "a": (-1, 0), "s": (0, 1), "d": (1, 0)}
TORCH = 7


class Dungeon:
    def __init__(self):
        self.level = wm.Level.from_text(CAVE, legend=LEGEND)
        self.finder = wm.Pathfinder(self.level)
        (self.hero,), (self.gold,), lairs = map(self.cells_of, ["hero", "gold", "goblin"])
        self.goblins = {cell: cell for cell in lairs}  # where each is, and where it is going
        self.explored = np.zeros((self.level.rows, self.level.columns), bool)
        self.outcome = None
        self.look()

    def cells_of(self, name):
        return [self.level.cell_at(marker.position) for marker in self.level.markers if marker.name == name]

    def look(self):
        view = wm.field_of_view(self.level, self.level.center_of_cell(self.hero), radius=TORCH)
        self.lit = view.visible | view.lit_walls
        self.explored |= self.lit

    def take_turn(self, key):
        column, row = cell = self.hero[0] + MOVES[key][0], self.hero[1] + MOVES[key][1]
        if cell in self.goblins:
            del self.goblins[cell]
        elif self.level.cell_states[row, column] == 0:
            self.hero = cell
        elif 0 < column < self.level.columns - 1 and 0 < row < self.level.rows - 1:
            self.level.set_cells(cell, blocks_movement=False, blocks_sight=False)
        self.look()
        for goblin in list(self.goblins):
            self.move_goblin(goblin)
        if self.hero in self.goblins:
            self.outcome = "A goblin got you."
        elif self.hero == self.gold:
            self.outcome = "The gold is yours!"

    def move_goblin(self, cell):
        column, row = cell
        if self.lit[row, column]:  # sight is symmetric: what you see sees you
            self.goblins[cell] = self.hero
        path = self.finder.find_cells(cell, self.goblins[cell], diagonal_cost=None)
        if len(path.cells) > 1 and (step := tuple(path.cells[1].tolist())) not in self.goblins:
            self.goblins[step] = self.goblins.pop(cell)

    def __str__(self):
        picture = np.where(self.level.cell_states == 0, np.where(self.lit, ".", " "), "#")
        picture[~self.explored] = " "
        for (column, row), glyph in [(self.gold, "$"), (self.hero, "@"), *((at, "g") for at in self.goblins)]:
            if self.lit[row, column]:
                picture[row, column] = glyph
        return "\n".join(map("".join, picture))


def main():
    dungeon = Dungeon()
    while not dungeon.outcome:
        for key in input(f"{dungeon}\nw, a, s, d or q> "):
            if key == "q":
                return
            if key in MOVES and not dungeon.outcome:
                dungeon.take_turn(key)
    print(dungeon, dungeon.outcome, sep="\n")


if __name__ == "__main__":
    main()
