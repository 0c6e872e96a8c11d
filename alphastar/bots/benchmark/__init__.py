"""Opponents to measure agents against. They keep memory, follow no z, and never play in training."""
