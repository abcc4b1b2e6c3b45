"""What can be seen: sight lines, ray casts, fields of view and light, all by one rule."""

from waymind.sight.light import light_at, light_map
from waymind.sight.rays import Hit, line_of_sight, raycast, raycast_many
from waymind.sight.views import View, Views, field_of_view, fields_of_view

__all__ = [
    "Hit",
    "View",
    "Views",
    "field_of_view",
    "fields_of_view",
    "light_at",
    "light_map",
    "line_of_sight",
    "raycast",
    "raycast_many",
]
