"""The one model of the level: its grid, obstacles, links and terrain, and the bodies that use it."""
