"""Parquet files, read as an Arrow table."""

import pyarrow as pa
from pyarrow import parquet

from engine.data.table import Table
from engine.errors import DataError
from engine.progress import Progress
from engine.reading.formats.frames import table_of
from engine.reading.options import FileOptions
from engine.reading.tables import check_size, most_unpacked


def read(name: str, content: memoryview, options: FileOptions, progress: Progress) -> Table:
    try:
        about = parquet.read_metadata(file := pa.BufferReader(content))
        check_size(name, lines=about.num_rows, columns=about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        if sum(group.total_byte_size for group in groups) > most_unpacked(len(content)):
            raise DataError(f"{name} unpacks to far more than its size. Save its table as CSV.")
        # As a dictionary, a text that fills a million rows is held once.
        opened = parquet.ParquetFile(file, read_dictionary=range(about.num_columns))
        return table_of(opened.read(use_threads=False), name, progress)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise DataError(f"Cannot read {name} as Parquet ({reason}). Save it as CSV.") from None
