"""What the top of the package offers, and the commands call."""
