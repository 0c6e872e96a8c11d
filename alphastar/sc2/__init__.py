"""The real engine: its protocol, and its messages as Observations and commands."""
