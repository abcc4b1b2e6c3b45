"""The rules: take the gem and reach the exit, without being caught."""

from dataclasses import dataclass
from importlib import resources
from typing import Literal

import waymind as wm

TILE = 32  # pixels, the unit of the level
RUNNING, CREEPING = 3.8 * TILE, 2 * TILE
THROW = 10 * TILE
STONE, BANG, ALARM = 10 * TILE, 9 * TILE, 12 * TILE  # how far each carries
FLIGHT_SECONDS = 0.45
ECHO_SECONDS = 0.7
_FIRECRACKERS = 2
_REACH = 1.1 * TILE  # a guard who has caught up stops a little short of touching
_GUARD_BODY = wm.Body(max_speed=3.3 * TILE, turn_rate=300)
SIGHT = wm.Senses(fov=80, radius=7.5 * TILE, notice_time=0.9)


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
    def __init__(self, level: wm.Level) -> None:
        self.world = wm.World(level, seed=1)
        places = {marker.name: marker.position for marker in level.markers}
        self.gem, self.exit = places["gem"], places["exit"]
        self.thief = self.world.spawn(places["thief"], wm.Body(max_speed=RUNNING), team="thief")
        self.guards = dict(self._post_guard(marker) for marker in level.markers if marker.name == "guard")
        self.noises: list[Noise] = []
        self.firecrackers = _FIRECRACKERS
        self.has_gem = False
        self.outcome: Literal["escaped", "caught"] | None = None

    def crouch(self, crouching: bool) -> None:
        """Slower, harder to notice, and low enough to hide behind a crate."""
        self.thief.crouching = crouching
        self.thief.max_speed, self.thief.visibility = (CREEPING, 0.5) if crouching else (RUNNING, 1)

    def throw(self, aim: wm.Vec2, *, bang: bool = False) -> None:
        """A stone draws the guards who hear it, and a firecracker sends them to cover. Walls stop both."""
        if self.outcome or (bang and not self.firecrackers) or not all(n.has_sounded for n in self.noises):
            return
        self.firecrackers -= bang
        start, landing = self.thief.position, self.landing(aim)
        self.noises.append(
            Noise(start, landing, BANG if bang else STONE, self.world.time + FLIGHT_SECONDS, bang)
        )

    def landing(self, aim: wm.Vec2) -> wm.Vec2:
        level, start = self.world.level, self.thief.position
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
        for event in events:
            if isinstance(event, wm.events.Heard) and self._is_bang(event.point):
                self.guards[event.listener].take_cover(event.point)
        here = self.thief.position
        if not self.has_gem and here.distance_to(self.gem) < _REACH:
            self.has_gem = True
            self.noises.append(Noise(self.gem, self.gem, ALARM, self.world.time))
        if self.has_gem and here.distance_to(self.exit) < _REACH:
            self.outcome = "escaped"
        elif any(self._has_caught(guard) for guard in self.guards):
            self.outcome = "caught"
        return events

    def _post_guard(self, marker: wm.Marker) -> tuple[wm.Agent, wm.brains.Guard]:
        """A line is a round to walk, and a point is a post."""
        facing = marker.properties.get("facing", 0)
        guard = self.world.spawn(marker.position, _GUARD_BODY, SIGHT, "guards", facing)
        patrol = marker.shape.points if isinstance(marker.shape, wm.Polygon) else ()
        guard.brain = brain = wm.brains.Guard(patrol, patrol_speed=1.5 * TILE, cover_time=4)
        return guard, brain

    def _sound_noises(self) -> None:
        now = self.world.time
        self.noises = [noise for noise in self.noises if now < noise.lands_at + ECHO_SECONDS]
        for noise in self.noises:
            if not noise.has_sounded and now >= noise.lands_at:
                noise.has_sounded = True
                self.world.make_noise(noise.point, noise.loudness)

    def _is_bang(self, point: wm.Vec2) -> bool:
        return any(noise.is_bang and noise.point == point for noise in self.noises)

    def _has_caught(self, guard: wm.Agent) -> bool:
        is_near = guard.position.distance_to(self.thief.position) < _REACH
        return is_near and self.guards[guard].state == "chase" and guard.crossing is None
