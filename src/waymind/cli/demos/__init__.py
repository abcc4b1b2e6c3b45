"""The demos, by name."""

from waymind.cli.demos.army.game import ArmyGame
from waymind.cli.demos.arrive import ArriveDemo
from waymind.cli.demos.crowd import CrowdDemo
from waymind.cli.demos.flock import FlockDemo
from waymind.cli.demos.gallery import Gallery
from waymind.cli.demos.obstacles import ObstacleCourse
from waymind.cli.demos.stealth.game import StealthGame
from waymind.cli.demos.town.scene import TownDemo

GAME = "stealth"
DEMOS = {
    GAME: StealthGame,
    "arrive": ArriveDemo,
    "obstacles": ObstacleCourse,
    "steering": Gallery,
    "flock": FlockDemo,
    "crowd": CrowdDemo,
    "army": ArmyGame,
    "town": TownDemo,
}
