"""The measurements behind `alphastar bench`. docs/speed.md gives their method."""
