"""The part of a save that every later release opens: what a game can observe, in cell units.

Each file writes some sections and tables, and reads them into a new world. Read `agents.py` first.
"""
