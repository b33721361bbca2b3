"""From results to files and commands."""
