"""Neighbours, avoidance, contact and wall collision, on arrays and in cell units."""
