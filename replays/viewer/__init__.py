"""Replays in a browser: one self-contained page, which is served, saved or filmed."""
