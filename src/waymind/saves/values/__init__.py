"""Python values as JSON: plain ones, containers, arrays, waymind's own data and brains, and a game's objects.

It writes no table. Read `encoding.py` first.
"""
