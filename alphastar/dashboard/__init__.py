"""A league in the browser, while it trains or after."""
