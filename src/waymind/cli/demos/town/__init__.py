"""A town that keeps a day's schedule: its plan, its people, its looks, and the scene that shows it."""
