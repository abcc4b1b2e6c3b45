"""What sight means for a plan: exposure, cover and positions."""
