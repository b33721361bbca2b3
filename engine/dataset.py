"""The numbers to cluster, with what is known about them."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Flags, Floats, Ints
from engine.errors import DataError
from engine.scaling import SCALE_WORDS, Scaling
from engine.table import Source
from engine.wording import count


@dataclass(frozen=True, eq=False)
class Classes:
    """A category for each row."""

    column: str
    names: tuple[str, ...]
    codes: Ints
    """(n,) indexes into `names`; -1 where the row's category is not known."""


@dataclass(frozen=True, eq=False)
class Dataset:
    values: Floats
    """(n, d) finite, in the space that is clustered: after scaling."""
    columns: tuple[str, ...]
    name: str = "array"
    scaling: Scaling = field(default_factory=Scaling)
    classes: Classes | None = None
    """The known classes. No method sees them; scores compare with them."""
    described: tuple[Classes, ...] = ()
    """Categories that are only tabulated against the clusters."""
    levels: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """For each column of `values` that holds codes 0, 1, ... of categories: their names."""
    metric: str = "euclidean"
    """The distance that suits these values."""
    image_shape: tuple[int, int] | None = None
    """(height, width), if each row is a picture."""
    source: Source | None = None
    notes: tuple[str, ...] = ()
    """Every decision made for the user, as sentences."""
    filled: Flags | None = None
    """(n, d) True where a missing value was filled in; None if none was."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def summary(self) -> str:
        size = f"{count(len(self), 'row')} · {count(len(self.columns), 'column')}"
        return f"{size} · {SCALE_WORDS[self.scaling.kind]}"


def as_dataset(data: Dataset | ArrayLike) -> Dataset:
    """A Dataset as it is; a bare array as given, with no scaling and no column roles."""
    if isinstance(data, Dataset):
        return data
    try:
        if np.iscomplexobj(data):
            raise TypeError("complex numbers")
        values = np.asarray(data, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"The data must be rows of numbers, equally long ({error}).") from None
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2:
        raise DataError(f"The data must be rows by columns, but has {values.ndim} dimensions.")
    if not values.size:
        raise DataError(f"The data has no {'columns' if len(values) else 'rows'}.")
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        what = "NaN" if np.isnan(values[row, column]) else "infinite"
        raise DataError(
            f"The value at row {row}, column {column} (counted from 0) is {what}. "
            "Fill it in or remove the row."
        )
    names = tuple(f"x{index + 1}" for index in range(values.shape[1]))
    return Dataset(np.ascontiguousarray(values), names)
