"""The rows and columns that the verdict is about."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.verdict.answers import one_answer_throughout
from engine.data.arrays import Floats, Ints, safe_unit, sample_rows
from engine.data.dataset import Dataset
from engine.wording import count, number, percent

# These keep the verdict within seconds. The search for shapes takes the square of the rows.
MOST_ROWS = 2000
MOST_COLUMNS = 2000


@dataclass(frozen=True, eq=False)
class Selection:
    values: Floats
    """(m, c) in units of `unit`, near the origin."""
    unit: float
    rows: Ints
    """(m,) places in the data."""
    columns: Ints
    """(c,) places in the data; none is constant."""
    share: float
    """Of the data's rows, in the sample."""
    set_aside: int
    """Rows of the sample that give one answer throughout."""
    notes: tuple[str, ...]


def select(data: Dataset) -> Selection:
    rows = sample_rows(len(data), MOST_ROWS)
    columns = sample_rows(len(data.columns), MOST_COLUMNS)
    notes = [
        f"The verdict is from a seeded sample of {len(taken):,} of the {count(total, noun)}."
        for taken, total, noun in ((rows, len(data), "row"), (columns, len(data.columns), "column"))
        if len(taken) < total
    ]
    values = data.values[np.ix_(rows, columns)]
    answers = np.column_stack(
        [data.scaling.undo_column(*pair) for pair in zip(values.T, columns, strict=True)]
    )
    aside = one_answer_throughout(answers / safe_unit(answers))
    if aside.any():
        given = np.unique(answers[aside, 0].round(9))
        which = f"the answer {number(given[0])}" if len(given) == 1 else "one answer"
        notes.append(
            f"{count(int(aside.sum()), 'row')} ({percent(float(aside.mean()), 0)}) give {which} "
            "throughout. That is a way of answering, not a group, so the verdict leaves them "
            "aside; a clustering still includes them."
        )
    unit = safe_unit(values)
    values = values[~aside] / unit
    values -= values[0].copy()
    varying = values.any(axis=0)
    share = len(rows) / len(data)
    return Selection(
        values[:, varying], unit, rows[~aside], columns[varying], share, int(aside.sum()), (*notes,)
    )
