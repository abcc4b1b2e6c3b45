"""Level files: Tiled, LDtk, pictures, text, and CSV, ROS and Moving AI maps."""

from waymind.formats.load import load_level

__all__ = ["load_level"]
