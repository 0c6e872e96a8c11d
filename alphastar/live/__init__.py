"""Games against people and other programs: real-time play, and the AI Arena ladder."""
