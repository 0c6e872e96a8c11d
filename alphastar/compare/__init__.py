"""Studies: variants of a config, trained at equal compute over several seeds, and measured."""
