"""The rules: take the gem and reach the exit, by night, without being caught."""

from dataclasses import dataclass, replace
from importlib import resources
from typing import Literal

import numpy as np

import waymind as wm

TILE = 32  # pixels, the unit of the level
RUNNING, CREEPING = 3.8 * TILE, 2 * TILE
THROW = 10 * TILE
STONE, BANG, ALARM = 10 * TILE, 9 * TILE, 12 * TILE  # how far each carries
FLIGHT_SECONDS = 0.45
ECHO_SECONDS = 0.7
_FIRECRACKERS = 2
_REACH = 1.1 * TILE  # a guard who has caught up stops a little short of touching
_LAMP_REACH = 1.5 * TILE
_LAMP_SIZE = 0.8 * TILE  # a throw that lands this near breaks it
_MOONLIGHT = 0.1
_TORCH = wm.Lamp((0, 0), 7 * TILE, brightness=2, fov=40, name="torch")
_GUARD_BODY = wm.Body(max_speed=3.3 * TILE, turn_rate=300)
LIT_SIGHT, DARK_SIGHT = 8.5 * TILE, 2 * TILE
_SENSES = wm.Senses(fov=80, radius=LIT_SIGHT, dark_radius=DARK_SIGHT, notice_time=1.2, suspicion=0.3)
_CALL, _SEARCH = 13 * TILE, 7 * TILE  # how far a guard's call carries, and how far they search


def load_manor() -> wm.Level:
    with resources.as_file(resources.files(__package__) / "manor.tmx") as path:
        return wm.load_level(path, solid="Walls", subdivide=4)


@dataclass
class Noise:
    """A stone or a firecracker from its throw to its last echo, or the alarm."""

    start: wm.Vec2
    point: wm.Vec2
    loudness: float
    lands_at: float
    is_bang: bool = False
    has_sounded: bool = False


class Heist:
    """One night at the manor. From one `night` to the next, guards begin elsewhere on their rounds."""

    def __init__(self, night: int = 0) -> None:
        self.night = night
        self.level = level = load_manor()
        level.ambient_light = _MOONLIGHT
        self.world = wm.World(level, seed=1)
        places = {marker.name: marker.position for marker in level.markers}
        self.gem, self.exit = places["gem"], places["exit"]
        self.purses = [marker.position for marker in level.markers if marker.name == "purse"]
        self.lamps = {
            each: each.shape.center for each in level.obstacles() if isinstance(each.shape, wm.Lamp)
        }
        self.thief = self.world.spawn(places["thief"], wm.Body(max_speed=RUNNING), team="thief")
        self.guards: dict[wm.Agent, wm.brains.Guard] = {}
        self.torches: dict[wm.Agent, wm.Obstacle] = {}
        for marker in level.markers:
            if marker.name == "guard":
                self._post_guard(marker, night)
        self.noises: list[Noise] = []
        self.firecrackers = _FIRECRACKERS
        self.seconds = 0.0  # since the thief first moved
        self.has_gem = self.was_spotted = False
        self.outcome: Literal["escaped", "caught"] | None = None

    @property
    def light(self) -> float:
        """How well lit the thief is, from 0 to 1."""
        return float(wm.light_at(self.level, self.thief.position, self.thief.eye_height))

    def lamp_in_reach(self) -> wm.Obstacle | None:
        return self._lit_lamp_near(self.thief.position, _LAMP_REACH)

    def put_out_lamp(self) -> None:
        """By hand, which makes no sound."""
        if not self.outcome and (lamp := self.lamp_in_reach()):
            self.level.set_enabled(lamp, False)

    def crouch(self, crouching: bool) -> None:
        """Slower, harder to notice, and low enough to hide behind a crate."""
        self.thief.crouching = crouching
        self.thief.max_speed, self.thief.visibility = (CREEPING, 0.5) if crouching else (RUNNING, 1)

    def throw(self, aim: wm.Vec2, *, bang: bool = False) -> None:
        """A stone draws the guards who hear it, and a firecracker sends them to cover. Walls stop both.

        Either breaks a lamp that it hits.
        """
        if self.outcome or (bang and not self.firecrackers) or not all(n.has_sounded for n in self.noises):
            return
        self.firecrackers -= bang
        start, landing = self.thief.position, self.landing(aim)
        self.noises.append(
            Noise(start, landing, BANG if bang else STONE, self.world.time + FLIGHT_SECONDS, bang)
        )

    def landing(self, aim: wm.Vec2) -> wm.Vec2:
        level, start = self.level, self.thief.position
        heading, reach = (aim - start).normalized(), min(start.distance_to(aim), THROW)
        steps = [start + heading * (reach * share / 64) for share in range(65)]
        on_level = [point for point in steps if level.contains(point)]
        clear = wm.line_of_sight(level, start, on_level)
        farthest = [point for point, is_clear in zip(on_level, clear, strict=True) if is_clear] or [start]
        return level.nearest_free(farthest[-1]) or start

    def step(self, dt: float) -> list[wm.events.Event]:
        if self.outcome:
            return []
        self._sound_noises()
        events = self.world.step(dt)
        for guard, torch in self.torches.items():
            self.level.move(torch, guard.position, guard.facing)
        for event in events:
            if isinstance(event, wm.events.Heard) and self._is_bang(event.point):
                self.guards[event.listener].take_cover(event.point)
            self.was_spotted |= isinstance(event, wm.events.Spotted)
        if self.seconds or self.thief.velocity.length:
            self.seconds += dt
        here = self.thief.position
        self.purses = [purse for purse in self.purses if here.distance_to(purse) >= _REACH]
        if not self.has_gem and here.distance_to(self.gem) < _REACH:
            self.has_gem = True
            self.noises.append(Noise(self.gem, self.gem, ALARM, self.world.time))
        if self.has_gem and here.distance_to(self.exit) < _REACH:
            self.outcome = "escaped"
        elif any(self._has_caught(guard) for guard in self.guards):
            self.outcome = "caught"
        return events

    def _post_guard(self, marker: wm.Marker, night: int) -> None:
        """A line is a round to walk, and a point is a post."""
        start, facing, patrol = marker.position, marker.properties.get("facing", 0), np.empty((0, 2))
        if isinstance(marker.shape, wm.Polygon):
            patrol = np.roll(marker.shape.points, -night, axis=0)
            start, facing = wm.Vec2(*patrol[0]), wm.Vec2(*(patrol[1] - patrol[0])).angle
        guard = self.world.spawn(start, _GUARD_BODY, _SENSES, "guards", facing)
        guard.brain = self.guards[guard] = wm.brains.Guard(
            patrol, patrol_speed=1.5 * TILE, cover_time=4, call_radius=_CALL, search_radius=_SEARCH
        )
        if marker.properties.get("torch"):
            self.torches[guard] = self.level.add(replace(_TORCH, center=start, facing=facing))

    def _lit_lamp_near(self, point: wm.Vec2, reach: float) -> wm.Obstacle | None:
        for lamp, place in self.lamps.items():
            if (
                lamp.enabled
                and point.distance_to(place) < reach
                and wm.line_of_sight(self.level, point, place)
            ):
                return lamp
        return None

    def _sound_noises(self) -> None:
        now = self.world.time
        self.noises = [noise for noise in self.noises if now < noise.lands_at + ECHO_SECONDS]
        for noise in self.noises:
            if not noise.has_sounded and now >= noise.lands_at:
                noise.has_sounded = True
                self.world.make_noise(noise.point, noise.loudness)
                if lamp := self._lit_lamp_near(noise.point, _LAMP_SIZE):
                    self.level.set_enabled(lamp, False)

    def _is_bang(self, point: wm.Vec2) -> bool:
        return any(noise.is_bang and noise.point == point for noise in self.noises)

    def _has_caught(self, guard: wm.Agent) -> bool:
        is_near = guard.position.distance_to(self.thief.position) < _REACH
        return is_near and self.guards[guard].state == "chase" and guard.crossing is None


SAVED_TYPES = Heist, Noise
