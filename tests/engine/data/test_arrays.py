"""Operations on arrays, beside NumPy's own."""

import numpy as np
import pytest

from engine.data.arrays import quantiles


@pytest.mark.parametrize("shape", [(1,), (2,), (7,), (1, 3), (4, 4), (150, 4)])
def test_quantiles_are_numpys(shape):
    values, shares = np.random.default_rng(0).normal(size=shape).round(1), (0, 0.02, 0.5, 0.9, 1)
    expected = np.quantile(values, shares, axis=0)
    np.testing.assert_allclose(quantiles(values, *shares), expected, atol=1e-15, strict=True)
