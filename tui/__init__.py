"""The explorer and the commands."""
