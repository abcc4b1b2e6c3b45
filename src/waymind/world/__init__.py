"""Agents, and a step as a short list of passes over their tables."""
