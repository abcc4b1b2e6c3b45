"""The part of a save that only the release which wrote it reads: all else that the next steps depend on.

It is laid over a world that has been made from the lasting part. Read `fields.py` first.
"""
