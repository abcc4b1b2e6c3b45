"""What a group asks about its surroundings, as arrays: scans, nearest neighbours and crops of a grid.

It writes no table. Read `scan.py` first.
"""
