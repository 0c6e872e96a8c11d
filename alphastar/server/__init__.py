"""The built-in engine, served on the real game's websocket API."""
