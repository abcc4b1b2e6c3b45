"""Who gives way to whom, where avoidance alone would deadlock.

Changes yields, places and the routes to pockets, through their transitions. Read `yielding.py` first.
"""
