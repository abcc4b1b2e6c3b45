"""A small stealth game: its rules, its looks, its controls, and a thief that plays it alone."""
