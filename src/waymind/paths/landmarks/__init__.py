"""Landmarks: distances from a few nodes, whose differences tell A* much more than a straight line does.

It writes no table but its own. Read `keeping.py` first, and then `distances.py`.
"""
