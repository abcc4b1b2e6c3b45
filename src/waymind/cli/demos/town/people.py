"""Who lives in the town, and where each should be at any hour."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import waymind as wm
from waymind.cli.demos.town.plan import STORE_KEY

HOUR = 4.0  # seconds
DAWN = 5.0  # o'clock, when the day starts
_WAKING = 5.2
_NIGHT_HASTE = 5  # how much faster the clock runs while all are in bed
_STAGGER = 0.06  # hours by which each is later than the one before
_SPEED = 4.5
_RADIUS = 0.34
_FACINGS = {
    "bed": 90,
    "stall": 90,
    "market": 270,
    "bridge": 270,
    "jetty": 180,
    "forge": 0,
    "bar": 0,
    "wood": 0,
}


class Resident(NamedTuple):
    trade: str
    home: str  # an area
    work: str  # the name of a marker, as is the next
    evening: str


class Errand(NamedTuple):
    hour: float  # past 24 after midnight
    doing: str
    marker: wm.Marker


_RESIDENTS = (
    Resident("smith", "west cottage", "forge", "tavern"),
    Resident("baker", "west cottage", "stall", "bridge"),
    Resident("keeper", "north cottage", "store", "tavern"),
    Resident("farmer", "north cottage", "field", "bridge"),
    Resident("fisher", "cabin", "jetty", "tavern"),
    Resident("farmer", "farmhouse", "field", "tavern"),
    Resident("farmer", "hut", "field", "tavern"),
    Resident("woodcutter", "hut", "wood", "tavern"),
    Resident("apprentice", "east cottage", "forge", "tavern"),
    Resident("fisher", "east cottage", "jetty", "bridge"),
    Resident("innkeeper", "upstairs", "bar", "bar"),
    Resident("pedlar", "upstairs", "stall", "tavern"),
)


@dataclass
class Person:
    resident: Resident
    agent: wm.Agent
    schedule: list[Errand]
    errand: Errand

    @property
    def is_there(self) -> bool:
        return self.agent.position.distance_to(self.errand.marker.position) < _RADIUS

    @property
    def is_asleep(self) -> bool:
        return self.errand.doing == "sleep" and self.is_there


class Town:
    def __init__(self, level: wm.Level) -> None:
        self.world = wm.World(level, seed=1)
        self.day, self.hour = 1, _WAKING
        self._taken: Counter[tuple[str, str]] = Counter()
        self.people = [self._settle(each, number * _STAGGER) for number, each in enumerate(_RESIDENTS)]

    def step(self, dt: float) -> list[wm.events.Event]:
        is_night = self.hour > DAWN + 12 and all(person.is_asleep for person in self.people)
        self.hour += dt / HOUR * (_NIGHT_HASTE if is_night else 1)
        if self.hour >= DAWN + 24:
            self.day, self.hour = self.day + 1, self.hour - 24
        for person in self.people:
            begun = [errand for errand in person.schedule if errand.hour <= self.hour]
            if begun and begun[-1] != person.errand:  # a loaded tuple is equal, but not the same
                person.errand = begun[-1]
                person.agent.go_to(person.errand.marker.position)
        events = self.world.step(dt)
        for person in self.people:
            if wm.events.Arrived(person.agent) in events and person.errand.marker.name in _FACINGS:
                person.agent.face(_FACINGS[person.errand.marker.name])
        return events

    def _settle(self, resident: Resident, delay: float) -> Person:
        bed, work = self._claim("bed", resident.home), self._claim(resident.work)
        noon = work if resident.work == "stall" else self._claim("market")
        evening = work if resident.evening == resident.work else self._claim(resident.evening)
        schedule = [
            Errand(_WAKING + delay, "work", work),
            Errand(10 + delay, "market", noon),
            Errand(14 + delay, "work", work),
            Errand(18.5 + delay, "leisure", evening),
            Errand(22.5 + delay, "sleep", bed),
        ]
        keys = [resident.home] + [STORE_KEY] * (resident.work == "store")
        agent = self.world.spawn(bed.position, wm.Body(_RADIUS, _SPEED, keys=keys), facing=_FACINGS["bed"])
        return Person(resident, agent, schedule, schedule[-1])

    def _claim(self, name: str, area: str = "") -> wm.Marker:
        """The next marker of a name that nobody has yet, in one area or in any."""
        level = self.world.level
        markers = (level.areas[area] if area else level).markers(name)
        self._taken[area, name] += 1
        return markers[self._taken[area, name] - 1]


SAVED_TYPES = Town, Person, Resident, Errand
