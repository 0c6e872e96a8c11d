"""How true the built-in engine is: humans' openings played again in it, and compared with their replays."""
