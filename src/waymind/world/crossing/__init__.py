"""Crossings: the queue for each, and the phases of a traversal.

Changes turns and crossings, and carries bodies, through their transitions. Read `system.py` first.
"""
