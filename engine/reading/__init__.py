"""From a file's bytes to a table. Start reading at files.py."""
