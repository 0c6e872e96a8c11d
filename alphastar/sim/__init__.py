"""The built-in engine: an RTS with StarCraft II's numbers, in Numba."""
