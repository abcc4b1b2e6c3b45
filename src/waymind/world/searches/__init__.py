"""Squad search: a likelihood that members clear by looking, as in an occupancy map, and errands into it.

It writes its own grounds and searchers, and moves agents by orders. Read `system.py` first.
"""
