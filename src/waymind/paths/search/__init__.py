"""A*, jump point search and Dijkstra's search, and the smoothing of what they find.

Writes only a worker's scratch, and never the graph. Read `request_loop.py` first.
"""
