"""The points that the verdict looks at: smooth, centred, and of few dimensions."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.projection import principal_components
from engine.analysis.verdict.answers import blur_steps, groupless_twin, is_yes_no
from engine.data.arrays import Floats

# A covariance of more dimensions is poorly estimated from a few hundred rows.
MOST_DIMENSIONS = 10
# The twin costs the cube of the columns.
_MOST_TWIN_COLUMNS = 300
# In steps. The twin has the same steps, so they can be left sharper than elsewhere.
_YES_NO_BLUR = 0.3


@dataclass(frozen=True, eq=False)
class Whitened:
    points: Floats
    """(n, at most MOST_DIMENSIONS)"""
    twin: Floats | None
    """For yes/no data: rows of a like population without groups, in the same coordinates."""

    @classmethod
    def of(cls, values: Floats) -> "Whitened":
        """`values` has no constant column."""
        rng = np.random.default_rng(0)
        twin = None
        if is_yes_no(values) and values.shape[1] <= _MOST_TWIN_COLUMNS:
            points = blur_steps(values, rng, _YES_NO_BLUR)
            twin = blur_steps(groupless_twin(values, rng), rng, _YES_NO_BLUR)
        else:
            points = blur_steps(values, rng)
        if values.shape[1] > MOST_DIMENSIONS:
            projection = principal_components(points, MOST_DIMENSIONS)
            return cls(projection.apply(points), None if twin is None else projection.apply(twin))
        middle = points.mean(axis=0)
        return cls(points - middle, None if twin is None else twin - middle)
