"""Playing games between any players, on either engine."""
