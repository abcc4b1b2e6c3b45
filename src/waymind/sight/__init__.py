"""What can be seen: sight lines, ray casts and fields of view, all by one rule."""

from waymind.sight.rays import Hit, line_of_sight, raycast
from waymind.sight.views import View, Views, field_of_view, fields_of_view

__all__ = ["Hit", "View", "Views", "field_of_view", "fields_of_view", "line_of_sight", "raycast"]
