"""Turning replays into imitation data."""
