"""The verdict in words, or the reason why there is none."""

from dataclasses import dataclass
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.verdict.finding import Found, find_groups, for_share_of_rows
from engine.analysis.verdict.selection import Selection, select
from engine.analysis.verdict.shape import shape_in_words
from engine.analysis.verdict.splits import MOST_GROUPS
from engine.data.dataset import Dataset, as_dataset
from engine.methods.base import Method
from engine.methods.dbscan import DBSCAN
from engine.progress import Progress, unwatched
from engine.wording import count, listing

# With fewer rows, chance gaps are as deep as real valleys.
LEAST_ROWS = 50
# So few points, each repeated, may as well be the steps of a scale as groups.
_LEAST_DISTINCT_ROWS = 10


@dataclass(frozen=True)
class Suggestion:
    k: int | None
    """At least this many groups. 1: no separate groups; None: the data cannot be judged."""
    verdict: str
    """One plain sentence."""
    notes: tuple[str, ...] = ()
    method: Method | None = None
    """Settings that show the groups found; None when there are none."""
    strength: Literal["clear", "likely", "none"] | None = None
    columns: tuple[str, ...] = ()
    """The columns to give `method`, if the others hide the groups from it."""


_judged: WeakKeyDictionary[Dataset, Suggestion] = WeakKeyDictionary()


def suggest(data: Dataset | ArrayLike, progress: Progress = unwatched) -> Suggestion:
    """Whether the data falls into separate groups, and into how many at least."""
    data = as_dataset(data)
    if data not in _judged:
        _judged[data] = _judge(data, progress)
    return _judged[data]


def is_judged(data: Dataset) -> bool:
    """Whether `suggest` has its answer ready."""
    return data in _judged


def _judge(data: Dataset, progress: Progress) -> Suggestion:
    if reason := why_not_measurements(data):
        return Suggestion(None, f"There is no verdict: it needs measurements, and {reason}.")
    selection = select(data)
    if lack := _too_little(selection):
        sentence = f"There is too little data to say whether there are groups: {lack}."
        return Suggestion(None, sentence, selection.notes)
    aside = ""
    if selection.set_aside:
        rows = count(selection.set_aside, "sampled row" if selection.share < 1 else "row")
        aside = f", apart from {rows} that give one answer throughout"
    if selection.values.size and (finding := find_groups(selection, progress)):
        return _groups(data, selection, finding, aside)
    shape = "one point, repeated"
    if selection.values.size:
        shape = shape_in_words(selection.values, [data.columns[i] for i in selection.columns])
    sentence = (
        f"There is no evidence of separate groups{aside}: the data looks like {shape}, "
        "so any split is only a convenience."
    )
    return Suggestion(1, sentence, selection.notes, strength="none")


def settings_for(method: Method, columns: tuple[str, ...] = ()) -> dict[str, Any]:
    """The choices of a recipe that run a suggested method."""
    names = ("eps", "min_samples") if isinstance(method, DBSCAN) else ("k",)
    settings = {"method": method.name} | {name: getattr(method, name) for name in names}
    return settings | ({"columns": columns} if columns else {})


def why_not_measurements(data: Dataset) -> str:
    """Empty if means and straight-line distances make sense for these values."""
    if data.metric == "precomputed":
        return "this is a matrix of distances"
    if data.levels or data.metric in ("hamming", "gower"):
        return "this data is compared by categories"
    return ""


def _too_little(selection: Selection) -> str:
    rows, columns = selection.values.shape
    if rows < LEAST_ROWS:
        return f"{count(rows, 'row')}, where at least {LEAST_ROWS} are needed"
    distinct = len({row.tobytes() for row in selection.values + 0.0})
    if columns > 1 and distinct < _LEAST_DISTINCT_ROWS:
        return f"only {distinct} different rows, each repeated"
    return ""


def _groups(data: Dataset, selection: Selection, finding: Found, aside: str) -> Suggestion:
    k, notes = finding.groups.k, list(selection.notes)
    method = for_share_of_rows(finding.method, 1 / selection.share)
    columns = () if finding.columns is None else tuple(data.columns[i] for i in finding.columns)
    strength: Literal["clear", "likely"] = "clear" if finding.groups.clear else "likely"
    sentence = f"There are {strength} groups, at least {k}{aside}: "
    if isinstance(method, DBSCAN):
        sentence += "k-means would cut across them, but DBSCAN follows their shapes."
    elif finding.groups.clear:
        sentence += "the data thins out between them."
    elif finding.groups.overlapping:
        sentence += "some overlap with no valley between, but fewer groups fit the data far worse."
    else:
        sentence += "the data thins out between them, but not beyond doubt."
    if columns:
        notes.append(
            f"The groups lie in {listing(columns)}. The other columns look like noise and hide "
            "them: leave those out with --columns."
        )
    if not finding.shown:
        notes.append("The groups are not quite round and alike, so k-means puts some rows astray.")
    strays = int(np.sum(finding.groups.labels < 0))
    if strays and not isinstance(method, DBSCAN):
        notes.append(f"Not counted as a group: {count(strays, 'stray row')}.")
    if k >= MOST_GROUPS:
        notes.append(f"The search stops at {MOST_GROUPS} round groups; there may be many more.")
    return Suggestion(k, sentence, tuple(notes), method, strength, columns)
