"""Areas, and how levels are joined into one that has them."""

from waymind.level.areas.area import Area, rect_of

__all__ = ["Area", "rect_of"]
