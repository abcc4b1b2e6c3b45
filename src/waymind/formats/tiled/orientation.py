"""How Tiled shows the ground. Objects are placed on the ground; pictures, offsets and turns on the screen."""

from typing import NamedTuple

from waymind.core.affine import IDENTITY, Affine
from waymind.core.errors import bad_input
from waymind.core.vec2 import Vec2
from waymind.formats.fields import Fields


class Orientation(NamedTuple):
    tile: Vec2  # on the screen
    is_isometric: bool = False

    @property
    def cell(self) -> Vec2:
        """A tile on the ground."""
        return Vec2(self.tile.y, self.tile.y) if self.is_isometric else self.tile

    def projection(self, rows: int = 0) -> Affine:
        """From the ground to the screen, on which a map of so many rows touches the left edge."""
        if not self.is_isometric:
            return IDENTITY
        across = self.tile.x / self.tile.y / 2
        return Affine(Vec2(across, 0.5), Vec2(-across, 0.5), Vec2(rows * self.tile.x // 2, 0.0))

    def on_ground(self, offset: Vec2) -> Vec2:
        return self.projection().inverse()(offset) if self.is_isometric else offset

    def placing_picture(self, degrees: float, position: Vec2) -> Affine:
        """For what is measured on the screen, from a position on the ground."""
        if not self.is_isometric:
            return Affine.turning(degrees, position)
        return Affine.turning(degrees).then(self.projection().inverse()._replace(origin=position))

    def placing_figure(self, degrees: float, position: Vec2) -> Affine:
        """For what is measured on the ground. It too turns on the screen."""
        if not (self.is_isometric and degrees):
            return Affine.turning(degrees, position)
        return self.projection().then(self.placing_picture(degrees, position))


def orientation_of(tiled_map: Fields) -> Orientation:
    name = tiled_map.text("orientation", "orthogonal")
    if name not in ("isometric", "orthogonal"):
        raise bad_input("the map's orientation", "isometric or orthogonal", name)
    tile = Vec2(tiled_map.whole("tilewidth", least=1), tiled_map.whole("tileheight", least=1))
    return Orientation(tile, name == "isometric")
