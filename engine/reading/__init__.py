"""From a file to a data set: `read_table`, then `prepare`."""

from engine.reading.files import read_table
from engine.reading.options import ColumnOptions, FileOptions
from engine.reading.prepare import prepare

__all__ = ["ColumnOptions", "FileOptions", "prepare", "read_table"]
