"""Tiled maps, as TMX and as JSON."""
