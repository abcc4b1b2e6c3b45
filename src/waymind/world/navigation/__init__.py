"""From an order to a desired velocity: planning a route, following it, and noticing when it will not do.

Changes orders, routes, progress and detours, through their transitions. Read `desired_velocity.py` first.
"""
