"""Trials: a crowd is sent from some places of a level to others, once for each of many seeds."""
