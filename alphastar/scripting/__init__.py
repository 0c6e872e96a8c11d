"""Users' own bots and rewards, in plain Python."""
