"""What the passes share. Each table's file holds its row, and the only functions that write it.

But `lifecycle.py` writes `lives`, and `motion` writes `bodies`. Read `tables.py` first.
"""
