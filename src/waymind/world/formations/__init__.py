"""Formations: their slots, and the march that keeps them in shape on the way.

Gives stations and paces through their transitions, and owns the rest. Read `system.py` first.
"""
