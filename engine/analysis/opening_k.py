"""The k to start with when the user gave none."""

from dataclasses import dataclass

from engine.data.dataset import Dataset
from engine.progress import Progress


@dataclass(frozen=True)
class OpeningK:
    k: int
    reason: str
    provisional: bool = False


def opening_k(data: Dataset, progress: Progress, wait: bool) -> OpeningK:
    """The number of known classes, else the verdict's k, else 2."""
    if data.classes:
        k = len(data.classes.names)
        return OpeningK(k, f"k is {k}, the number of known classes.")
    if not (data.values != data.values[0]).any():
        return OpeningK(1, "k is 1, since all rows are the same.")
    from engine.analysis.verdict.suggestion import is_judged, suggest

    if not (wait or is_judged(data)):
        return OpeningK(2, "k is 2 until the number of groups has been judged.", True)
    found = suggest(data, progress)
    if found.k is not None and found.k > 1:
        return OpeningK(found.k, f"k is {found.k}. {found.verdict}")
    return OpeningK(2, f"k is 2, for want of a better. {found.verdict}")
