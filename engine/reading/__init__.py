"""From a file to a data set: `files.read_table`, then `prepare.prepare`."""
