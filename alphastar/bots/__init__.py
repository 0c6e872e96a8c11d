"""Scripted players. They see an Observation and give an Action, as a network does."""
