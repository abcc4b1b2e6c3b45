"""What can be seen: sight lines, ray casts and fields of view, all by one rule."""

from waymind.sight.rays import Hit, line_of_sight, raycast

__all__ = ["Hit", "line_of_sight", "raycast"]
