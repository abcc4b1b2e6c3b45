"""Arrival by claimed places: who is to stand where, in a range or round it.

Changes places and statuses, through their transitions. Read `system.py` first, and then `dealing.py`.
"""
