"""Avoidance, contact and wall collision, on arrays and in cell units.

Writes the body table, which other layers change only through `controls.py`. Read `bodies.py` first.
"""
