"""Learning from replays and from play: datasets, returns, losses and the optimiser loops."""
