"""The commands. Each imports what it needs as it runs, so that light commands start fast."""
