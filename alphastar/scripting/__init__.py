"""Users' own bots, in plain Python."""
