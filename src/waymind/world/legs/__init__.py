"""Orders to go somewhere as the game gave them, and each agent's queue of them.

Gives orders, and keeps the goals that kernels cannot hold. Read `system.py` first.
"""
