"""A guard patrols a Tiled map. Click to walk, D works the door, and Tab shows what waymind knows."""

from pathlib import Path

import pygame

import waymind as wm

FLOOR, WALL, WOOD = (58, 62, 74), (150, 156, 170), (170, 120, 60)
TEAM_COLORS = {"thieves": (86, 180, 233), "guards": (230, 159, 0)}


class Game:
    def __init__(self):
        self.level = wm.load_level(Path(__file__).with_name("courtyard.tmx"), solid=["walls", "door"])
        markers = {marker.name: marker for marker in self.level.markers}
        (self.door,) = self.level.obstacles(name="door")
        self.debugging = False

        self.world = wm.World(self.level)
        self.player = self.world.spawn(markers["start"].position, wm.Body(max_speed=130), team="thieves")
        patrol = markers["round"].shape.points
        self.guard = self.world.spawn(patrol[0], senses=wm.Senses(radius=190), team="guards")
        self.guard.brain = wm.brains.Guard(patrol, patrol_speed=55)

    def handle(self, event):
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self.player.go_to(event.pos, partial=True)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_d:
            self.level.set_enabled(self.door, not self.door.enabled)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_TAB:
            self.debugging = not self.debugging

    def draw(self, screen):
        screen.fill(FLOOR)
        side = self.level.cell_size
        for row, column in zip(*(self.level.cell_states == 1).nonzero(), strict=True):
            pygame.draw.rect(screen, WALL, (column * side, row * side, side - 1, side - 1))
        for obstacle in self.level.obstacles():
            box = pygame.Rect((0, 0), obstacle.shape.size)
            box.center = obstacle.shape.center
            pygame.draw.rect(screen, WOOD, box, width=0 if obstacle.enabled else 1)
        for agent in self.world.agents:
            pygame.draw.circle(screen, "black", agent.position, agent.radius)  # its shadow
            lifted = agent.position - (0, 16 * agent.elevation)
            pygame.draw.circle(screen, TEAM_COLORS[agent.team], lifted, agent.radius)
        if self.debugging:
            wm.draw.overlay(screen, self.world)

    def run(self, screen):
        clock = pygame.time.Clock()
        while True:
            for event in pygame.event.get():
                if event.type == pygame.QUIT:
                    return
                self.handle(event)
            self.world.step(clock.tick(60) / 1000)
            self.draw(screen)
            pygame.display.set_caption(f"Click: walk   D: door   Tab: overlay   ({self.guard.brain.state})")
            pygame.display.flip()


if __name__ == "__main__":
    wm.warm_up()
    pygame.init()
    Game().run(pygame.display.set_mode((640, 384)))
