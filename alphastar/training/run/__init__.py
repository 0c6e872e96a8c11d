"""A run's settings, its folder and its reports."""
