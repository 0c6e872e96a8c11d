"""Threads and Ray actors that run plain objects and functions."""
