"""League training for any two-player game: roles, matchmaking, results, payoff tables and Nash mixtures."""
