"""Steering: an order's behaviours as rows, and their blend into a desired velocity.

Writes its own rows, and steered bodies and their statuses through transitions. Read `system.py` first.
"""
