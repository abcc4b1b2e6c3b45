"""The markers of a level file that are lamps."""

from dataclasses import replace

from waymind.formats.fields import parsed
from waymind.formats.request import Request
from waymind.level.lamps import Lamp
from waymind.level.shapes import Circle, Marker

_KEYS = ("brightness", "facing", "fov", "height")


def lamp_of(marker: Marker, request: Request) -> Lamp | None:
    """One whose class or name is `lamp`, if it has a radius: as a property, or by being a circle."""
    if not request.use_properties or "lamp" not in (marker.class_.casefold(), marker.name.casefold()):
        return None
    given = {
        key.casefold(): parsed(value) for key, value in marker.properties.items() if value not in (None, "")
    }
    radius = given.get("radius")
    if isinstance(radius, int | float):
        radius *= request.scale
    elif isinstance(marker.shape, Circle):
        radius = marker.shape.radius
    else:
        return None
    options = {key: given[key] for key in _KEYS if key in given}
    lamp = Lamp(marker.position, radius, name=marker.name or marker.class_, **options)
    return replace(lamp, facing=-lamp.facing) if request.y_up else lamp
