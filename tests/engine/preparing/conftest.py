import numpy as np
import pytest

import engine
from tests.engine.preparing.tables import write


@pytest.fixture
def load(tmp_path):
    """Write columns by name to a file, and load it with these options."""
    return lambda columns, **options: engine.load(write(tmp_path / "t.csv", columns), **options)


@pytest.fixture
def rng():
    return np.random.default_rng(0)
