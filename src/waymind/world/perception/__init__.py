"""Sight, hearing, memory and the fog of war.

Writes its own sensors and contacts, and only reads the shared tables. Read `system.py` first.
"""
