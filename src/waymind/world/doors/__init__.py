"""Doors that agents open, and that shut behind them.

Swings the level's doors, and holds back the bodies that wait for one. Read `system.py` first.
"""
