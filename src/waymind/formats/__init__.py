"""Level files: Tiled, LDtk, Moving AI maps, pictures and text."""

from waymind.formats.load import load_level

__all__ = ["load_level"]
