import pytest

import engine
from engine.reading.files import read_table
from engine.reading.options import FileOptions


@pytest.fixture
def load(tmp_path):
    """Write text or bytes to a file, and load it with these options."""

    def write_and_load(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return engine.load(path, **options)

    return write_and_load


@pytest.fixture
def table(tmp_path):
    """As `load`, but only as far as the table."""

    def write_and_read(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(str(path), FileOptions(**options))

    return write_and_read
