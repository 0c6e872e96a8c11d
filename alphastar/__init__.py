"""StarCraft II league training."""
