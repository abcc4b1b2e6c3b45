"""Agents, and a step as a short list of passes over their tables.

Read `simulation.py` for the passes, `lifecycle.py` for an agent's states, and `store/` for the tables.
"""
