"""Where our servers listen."""

LOOPBACK = "127.0.0.1"
LAST_PORT = 65535
