"""Living with the terminal: what it can show, and how a session on it ends."""
