"""What users hold: agents, groups, memories and events. They check input and convert world units to cells.

They read the tables, and write only through `Simulation`, `Teams` and `motion.controls`.
Read `commands.py` first.
"""
