"""The markers and the tiles of a level file that are lamps."""

from dataclasses import replace

from waymind.core.affine import Affine
from waymind.core.names import folded
from waymind.formats.document import Labels, properties_in
from waymind.formats.fields import parsed
from waymind.formats.outlines import Outline
from waymind.level.lamps import Lamp
from waymind.level.shapes import Circle

LAMP_KEYS = ("radius", "brightness", "facing", "fov", "height")


def is_lamp(*names: str) -> bool:
    return "lamp" in map(folded, names)


def lamp_of(name: str, labels: Labels, outline: Outline) -> Lamp | None:
    """In the file's pixels, if it has a radius: as a property, or by being a circle."""
    given = {key: parsed(value) for key, value in properties_in(labels).items() if key in LAMP_KEYS}
    if not given.get("radius") and outline.kind == "ellipse" and isinstance(shape := outline.shape(), Circle):
        given["radius"] = shape.radius
    return Lamp(outline.position(), name=name, **given) if "radius" in given else None


def moved_lamp(lamp: Lamp, change: Affine) -> Lamp:
    """The change may scale and mirror it."""
    facing = -lamp.facing if change.determinant < 0 else lamp.facing
    return replace(lamp, center=change(lamp.center), radius=lamp.radius * change.x_axis.x, facing=facing)
