"""A small strategy game: its rules, its looks, its controls, and a commander that plays it alone."""
