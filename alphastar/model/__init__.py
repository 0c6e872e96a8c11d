"""The network: features, encoders, core, heads, critic, and the agent file."""
