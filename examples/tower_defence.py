"""Creeps follow one flow field to your base. Click to build a tower, unless it would seal their way.

The window needs `pip install arcade`. The rules do not, so they can be tested with no display.
"""

from pathlib import Path

import numpy as np

import waymind as wm

LEGEND = {"S": {"marker": "gate"}, "B": {"marker": "base"}}
TILE = 40
CREEP = wm.Body(radius=11, max_speed=90)
RANGE, DAMAGE_A_SECOND, SECONDS_BETWEEN_CREEPS = 110, 0.6, 0.8


class Defence:
    def __init__(self):
        path = Path(__file__).with_name("pass.txt")
        self.level = wm.load_level(path, legend=LEGEND, scale=TILE, y_up=True)  # y grows upward in arcade
        places = {marker.name: marker.position for marker in self.level.markers}
        self.gate, self.base = places["gate"], places["base"]
        self.finder = wm.Pathfinder(self.level)
        self.field = self.finder.flow_field(self.base, body=CREEP)
        self.world = wm.World(self.level)
        self.health, self.towers, self.shots = {}, [], []
        self.next_creep_time, self.kills, self.leaks = 0, 0, 0

    def build(self, point):
        """Put a tower there if the gate and every creep keep a way to the base, and say whether it did."""
        if not self.level.contains(point) or not self.level.is_free(point):
            return False
        cell = self.level.cell_at(point)
        walkers = [self.gate, *self.world.agents.positions]
        if not self.finder.reachable(walkers, self.base, body=CREEP, blocked=cell).all():
            return False
        center = self.level.center_of_cell(cell)
        # Creeps find the new way by themselves. A tower must not block its own sight.
        self.level.add(wm.Box(center, (TILE, TILE), blocks_sight=False))
        self.towers.append(center)
        return True

    def update(self, dt):
        if self.world.time >= self.next_creep_time:
            self.next_creep_time += SECONDS_BETWEEN_CREEPS
            creep = self.world.spawn(self.gate, CREEP)
            creep.go_to(self.field)
            self.health[creep] = 1
        for event in self.world.step(dt):
            if isinstance(event, wm.events.Arrived):
                self.leaks += 1
                self.remove(event.agent)
        self.shots = []
        for tower in self.towers:
            self.fire(tower, dt)

    def fire(self, tower, dt):
        near = self.world.agents_within(tower, RANGE)
        in_sight = near[wm.line_of_sight(self.level, tower, near.positions)]
        if in_sight:
            target = min(in_sight, key=self.health.get)
            self.shots.append((tower, target.position))
            self.health[target] -= DAMAGE_A_SECOND * dt
            if self.health[target] <= 0:
                self.kills += 1
                self.remove(target)

    def remove(self, creep):
        del self.health[creep]
        self.world.remove(creep)


def open_window(game):
    import arcade

    class Window(arcade.Window):
        def on_update(self, dt):
            game.update(dt)

        def on_mouse_press(self, x, y, button, modifiers):
            game.build((x, y))

        def on_draw(self):
            self.clear((30, 36, 44))
            for row, column in np.argwhere(game.level.cell_states):
                arcade.draw_lbwh_rectangle_filled(column * TILE, row * TILE, TILE, TILE, (90, 96, 110))
            arcade.draw_circle_outline(*game.gate, 18, (230, 159, 0), 3)
            arcade.draw_circle_filled(*game.base, 18, (0, 158, 115))
            for tower in game.towers:
                arcade.draw_circle_filled(*tower, 15, (86, 180, 233))
            for creep, health in game.health.items():
                arcade.draw_circle_filled(*creep.position, creep.radius * (1 + health) / 2, (230, 159, 0))
            for tower, target in game.shots:
                arcade.draw_line(*tower, *target, arcade.color.WHITE, 2)
            self.set_caption(f"Click to build. {game.kills} stopped, {game.leaks} got through")

    return Window(*map(int, game.level.size))


if __name__ == "__main__":
    wm.warm_up()
    open_window(Defence()).run()
