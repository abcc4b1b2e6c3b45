"""Someone at a window that is off screen, who posts to pygame's own event queue."""

import numpy as np
import pygame

from waymind.cli.window import Window


class Player:
    def __init__(self, scene):
        self.scene, self.window = scene, Window(scene, (800, 600))
        pygame.event.clear()

    def post(self, kind, **fields):
        pygame.event.post(pygame.event.Event(kind, fields))

    def wait(self, seconds):
        assert self.window.frame(round(seconds * 60))

    def hold(self, *keys, seconds=0):
        for key in keys:
            self.post(pygame.KEYDOWN, key=key)
        self.wait(seconds)
        for key in keys:
            self.post(pygame.KEYUP, key=key)
        self.wait(0)

    def pixel(self, point):
        shown = self.scene.level.to_screen(point)
        return tuple(np.rint(self.scene.camera.to_screen(shown)).astype(int).tolist())

    def point_at(self, point):
        self.post(pygame.MOUSEMOTION, pos=self.pixel(point))

    def drag(self, start, end, button=pygame.BUTTON_LEFT):
        self.post(pygame.MOUSEBUTTONDOWN, pos=self.pixel(start), button=button)
        self.point_at(end)
        self.post(pygame.MOUSEBUTTONUP, pos=self.pixel(end), button=button)
        self.wait(0)

    def click(self, point, button=pygame.BUTTON_LEFT):
        self.drag(point, point, button)

    def screen(self):
        return pygame.surfarray.array3d(self.window.surface)
