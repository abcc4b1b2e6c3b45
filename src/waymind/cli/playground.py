"""The window of `waymind run`: the same agents, and a hand to meddle with them."""

from dataclasses import dataclass, replace
from statistics import median

import numpy as np
import pygame

import waymind as wm
from waymind.cli.strollers import Strollers
from waymind.draw import agents, answers, doors, goals, levels
from waymind.draw.palette import ORANGE, WHITE
from waymind.draw.pen import Key, Pen
from waymind.draw.pictures import draw_agents, draw_all

_SELECTED = Key("selected", "ring", ORANGE)
_TOGGLES = (
    "cones",
    "firing_points",
    "routes",
    "flow",
    "velocities",
    "status",
    "markers",
    "cells",
)  # from key 1
_DROPPED = {  # sizes in tiles
    pygame.K_w: wm.Box((0, 0), (4, 1), name="wall"),
    pygame.K_c: wm.Box((0, 0), (2, 2), height=1.2, traversal="climb", name="crate"),
    pygame.K_j: wm.Box((0, 0), (4, 1), height=0.7, traversal="jump", name="fence"),
    pygame.K_b: wm.Box((0, 0), (4, 1), base=1, traversal="crouch", name="beam"),
}
_ARROWS = {pygame.K_LEFT: (1, 0), pygame.K_RIGHT: (-1, 0), pygame.K_UP: (0, 1), pygame.K_DOWN: (0, -1)}
_ZOOM_KEYS = {
    pygame.K_EQUALS: 1,
    pygame.K_PLUS: 1,
    pygame.K_KP_PLUS: 1,
    pygame.K_MINUS: -1,
    pygame.K_KP_MINUS: -1,
}
_TURNS = {pygame.K_q: -15, pygame.K_e: 15}
_ZOOM_STEP = 1.25
_LARGEST_TILE = 160  # pixels, as are the next three
_PAN_A_STEP = 10
_PICK_REACH = 10
_CLICK_SLACK = 4  # a press that moves no farther is a click


@dataclass
class _Drag:
    """A mouse button that is down: on an obstacle, to move it, or elsewhere, to pan."""

    button: int
    start: wm.Vec2  # on the screen
    obstacle: wm.Obstacle | None
    grip: wm.Vec2  # from the pointer to the obstacle's centre
    has_moved: bool = False


class Playground(Strollers):
    controls = (
        ("Click", "select an agent, or send the selected"),
        ("Shift+click", "select more"),
        ("A", "select all"),
        ("R", "release"),
        ("Drag", "pan, or move an obstacle"),
        ("Wheel", "zoom"),
        ("F", "fit"),
        ("W C J B", "drop a wall, crate, fence, beam"),
        ("Q E", "turn it"),
        ("Del", "remove it"),
        ("1-8", "overlays"),
        ("Space", "pause"),
        ("N", "one step"),
        ("Esc", "quit"),
    )

    def __init__(self, level: wm.Level, count: int | None, seed: int, title: str, *, y_up: bool) -> None:
        super().__init__(level, count, seed, title, y_up=y_up)
        self.selected = np.zeros(len(self.group), np.bool_)
        self.shown = set(wm.draw.LAYERS) - {"flow", "velocities", "markers"}
        self.is_paused = False
        self._whole_view = self.camera
        self._pointer = wm.Vec2(0, 0)
        self._held: set[int] = set()
        self._drag: _Drag | None = None
        self._goal: wm.Vec2 | None = None
        self._finder = wm.Pathfinder(level)
        self._flow: tuple[object, wm.FlowField] | None = None

    def keys(self) -> list[Key]:
        cells = dict.fromkeys([levels.WALL, levels.CROSSABLE, *levels.keys_of_cells(self.level)])
        swings = doors.keys_of_doors(self.level.obstacles())
        marks = {
            "cones": answers.CONE,
            "firing_points": answers.FIRING_POINT,
            "routes": answers.ROUTE,
            "flow": answers.FLOW,
            "velocities": agents.VELOCITY,
            "status": agents.STUCK._replace(label="status"),
            "markers": levels.MARKER,
            "cells": levels.WALL._replace(label="cells"),
        }
        toggles = [
            marks[layer]._replace(label=f"[{number}] {marks[layer].label}", is_lit=layer in self.shown)
            for number, layer in enumerate(_TOGGLES, 1)
        ]
        return [agents.AGENT, _SELECTED, goals.ORDERED, goals.PLACE, *cells, *swings, *toggles]

    def stage_size(self) -> tuple[int, int]:
        return 1000, 620

    def fit(self, width: int, height: int) -> None:
        super().fit(width, height)
        self._whole_view = self.camera

    def step(self) -> None:
        for key in self._held & _ARROWS.keys():
            self._pan(wm.Vec2(*_ARROWS[key]) * _PAN_A_STEP)
        if not self.is_paused:
            super().step()

    def status(self) -> str:
        step = f"step {median(self.step_ms[-30:] or [0]):.2f} ms"
        return "    ".join(["PAUSED"] * self.is_paused + [super().status(), step])

    def setting(self) -> object:
        return super().setting(), self._goal

    def draw_backdrop(self, pen: Pen) -> None:
        draw_all(pen, self.level, self._flow_fields(), self.shown)

    def draw(self, pen: Pen) -> None:
        draw_agents(pen, self.group, self.shown)
        hovered = self._obstacle_in_hand()
        if hovered and not isinstance(hovered.shape, wm.Link | wm.Lamp):
            pen.lines([pen.outline(hovered.shape)], WHITE, 2)
        if len(chosen := self.group[self.selected]):
            agents.draw_routes(pen, chosen, _SELECTED.color)
            pen.stamp(chosen.positions, agents.ring_round(pen, chosen.radii[0], 3.5), _SELECTED.color, 2)

    def handle(self, event: pygame.event.Event) -> None:
        match event.type:
            case pygame.KEYDOWN:
                self._held.add(event.key)
                self._press(event.key)
            case pygame.KEYUP:
                self._held.discard(event.key)
            case pygame.MOUSEWHEEL:
                self._zoom(event.y)
            case pygame.MOUSEMOTION:
                self._move_pointer(wm.Vec2(*event.pos))
            case pygame.MOUSEBUTTONDOWN if event.button <= pygame.BUTTON_RIGHT:
                self._move_pointer(wm.Vec2(*event.pos))
                self._grab(event.button)
            case pygame.MOUSEBUTTONUP if self._drag and event.button == self._drag.button:
                self._move_pointer(wm.Vec2(*event.pos))
                if not self._drag.has_moved and event.button != pygame.BUTTON_MIDDLE:
                    self._click(selects=event.button == pygame.BUTTON_LEFT)
                self._drag = None

    @property
    def _point(self) -> wm.Vec2:
        return self.lens.to_ground(self._pointer)

    def _press(self, key: int) -> None:
        if key == pygame.K_SPACE:
            self.is_paused = not self.is_paused
        elif key == pygame.K_n:
            self.is_paused = True
            super().step()
        elif key == pygame.K_a:
            self.selected[:] = True
        elif key == pygame.K_r:
            self.selected[:] = False
            self.send_off(np.flatnonzero(~self.is_roaming))
        elif key == pygame.K_f:
            self.camera = self._whole_view
        elif key in _ZOOM_KEYS:
            self._zoom(_ZOOM_KEYS[key])
        elif 0 <= key - pygame.K_1 < len(_TOGGLES):
            self.shown ^= {_TOGGLES[key - pygame.K_1]}
        else:
            self._edit(key)

    def _edit(self, key: int) -> None:
        if key in _DROPPED and self.level.contains(self._point):
            box = _DROPPED[key]
            self.level.add(replace(box, center=self._point, size=box.size * self.level.tile_size))
        elif obstacle := self._obstacle_in_hand():
            if key in _TURNS:
                turn = -_TURNS[key] if self.lens.is_mirrored else _TURNS[key]
                self.level.move(obstacle, angle=obstacle.angle + turn)
            elif key in (pygame.K_DELETE, pygame.K_BACKSPACE):
                self.level.remove(obstacle)
                self._drag = None

    def _grab(self, button: int) -> None:
        obstacle = self._obstacle_in_hand() if button == pygame.BUTTON_LEFT else None
        center = getattr(obstacle and obstacle.shape, "center", self._point)
        self._drag = _Drag(button, self._pointer, obstacle, center - self._point)

    def _move_pointer(self, pointer: wm.Vec2) -> None:
        last, self._pointer, drag = self._pointer, pointer, self._drag
        if drag is None or not (drag.has_moved or pointer.distance_to(drag.start) > _CLICK_SLACK):
            return
        if drag.obstacle is None:
            self._pan(pointer - (last if drag.has_moved else drag.start))
        elif self.level.contains(center := self._point + drag.grip):
            self.level.move(drag.obstacle, center)
        drag.has_moved = True

    def _click(self, *, selects: bool) -> None:
        point = self._point
        if not self.level.contains(point):
            return
        near = self.world.agents_within(point, max(_PICK_REACH / self.lens.scale, self.level.tile_size / 2))
        if selects and len(near):
            if not self._held & {pygame.K_LSHIFT, pygame.K_RSHIFT}:
                self.selected[:] = False
            self.selected[near[0].id] ^= True
        else:
            self._goal = point
            self.group[self.selected].go_to(point, partial=True)
            self.is_roaming[self.selected] = False

    def _pan(self, pixels: wm.Vec2) -> None:
        self.camera = replace(self.camera, top_left=self.camera.to_world(-pixels))

    def _zoom(self, notches: float) -> None:
        """About the pointer."""
        point, whole = self.camera.to_world(self._pointer), self._whole_view.zoom
        closest = max(_LARGEST_TILE / self.level.tile_size, whole)
        zoom = min(max(self.camera.zoom * _ZOOM_STEP**notches, whole / 2), closest)
        self.camera = replace(self.camera, top_left=point, zoom=zoom)
        self._pan(self._pointer)

    def _obstacle_in_hand(self) -> wm.Obstacle | None:
        """The one that is being dragged, or else the topmost under the pointer."""
        if self._drag:
            return self._drag.obstacle
        point, slack = self._point, _CLICK_SLACK / self.lens.scale
        return next((each for each in reversed(self.level.obstacles()) if _is_at(each, point, slack)), None)

    def _flow_fields(self) -> list[wm.FlowField]:
        """The field to the point last clicked, or at first to an agent's goal. It is made only if shown."""
        if "flow" not in self.shown:
            return []
        self._goal = self._goal or next((agent.goal for agent in self.group), None)
        if self._goal is None:
            return []
        if self._flow is None or self._flow[0] != (self._goal, self.level.version):
            self._flow = (self._goal, self.level.version), self._finder.flow_field(np.array(self._goal))
        return [self._flow[1]]


def _is_at(obstacle: wm.Obstacle, point: wm.Vec2, slack: float) -> bool:
    match obstacle.shape:
        case wm.Box(center, size, angle):
            x, y = (point - center).rotated(-angle)
            return abs(x) <= size.x / 2 + slack and abs(y) <= size.y / 2 + slack
        case wm.Circle(center, radius):
            return point.distance_to(center) <= radius + slack
        case wm.Polygon(points):
            return bool(((np.min(points, 0) - slack <= point) & (point <= np.max(points, 0) + slack)).all())
    return False
