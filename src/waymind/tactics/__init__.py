"""What sight means for a plan: exposure and cover."""
