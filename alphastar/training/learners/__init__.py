"""The league's learners, and the games that feed them."""
