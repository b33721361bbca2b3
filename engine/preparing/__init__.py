"""From a table to a data set. Start reading at prepare.py."""
