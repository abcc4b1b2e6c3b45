"""The game behind `hide_and_seek_v0`. Read `game.py` first."""
