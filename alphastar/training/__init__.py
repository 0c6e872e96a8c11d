"""Playing games and running the stages of training."""
