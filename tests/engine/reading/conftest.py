import pytest

import engine


@pytest.fixture
def load(tmp_path):
    """Write text or bytes to a file, and load it with these options."""

    def write_and_load(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return engine.load(path, **options)

    return write_and_load
