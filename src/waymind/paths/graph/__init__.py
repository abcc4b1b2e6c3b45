"""The graph that paths are searched on: a lattice for each kind of body, kept in step with the level.

Writes the lattice, its hops and its regions. Read `lattice.py` first.
"""
