"""The one object that answers "how many clusters, and by which method?" for a data set,
and the method `auto`, which runs its answer.

What it takes to answer is imported on first use: most runs are told their k and their method.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, cast

from engine.data.dataset import Dataset
from engine.methods import register, usual
from engine.methods.base import Method, NarratedMethod, Plan, Result, Step, k_setting, seed_setting
from engine.progress import Progress, if_quick, unwatched

if TYPE_CHECKING:
    from engine.selection.choice import Choice
    from engine.selection.groups import Groups
    from engine.selection.verdict import Suggestion


@dataclass(frozen=True)
class OpeningK:
    k: int
    reason: str
    notes: tuple[str, ...] = ()
    groups: "Groups | None" = None
    """What the verdict saw, if k is from it."""


_NO_GROUPS = ", for want of a better"
UNDECIDED = OpeningK(2, "k is 2 until the number of groups has been judged.")


def doubt_among(notes: Iterable[str]) -> str:
    """The note that k was taken although the verdict found no groups; empty if there is none."""
    return next((note for note in notes if _NO_GROUPS in note), "")


@dataclass(frozen=True)
class Selector:
    """Its answers are kept in the data set's cache, so each is worked out once."""

    data: Dataset

    def verdict(self, progress: Progress, k: int | None = None) -> "Suggestion":
        from engine.selection.verdict import judge

        return judge(self.data, k, progress)

    def opening_k(self, progress: Progress) -> OpeningK:
        """The number of known classes, else the verdict's k, else the most convenient."""
        data = self.data
        if data.classes:
            k = len(data.classes.names)
            return OpeningK(k, f"k is {k}, the number of known classes.")
        if not (data.values != data.values[0]).any():
            return OpeningK(1, "k is 1, since all rows are the same.")
        found = self.verdict(progress)
        if data.metric == "precomputed":
            from engine.selection.sample import coordinates_of

            if (k := Selector(coordinates_of(data)).verdict(progress).k or 1) > 1:
                return OpeningK(k, f"k is {k}, the groups among points that have these distances.")
        k = int(found.choice.labels.max()) + 1 if found.choice else 2
        how = "" if found.method else _NO_GROUPS
        return OpeningK(k, f"k is {k}{how}. {found.verdict}", found.notes, found.groups)

    def choice(
        self, k: int | None, seed: int, progress: Progress
    ) -> tuple["Choice", tuple[str, ...]]:
        """The method for k clusters, or for the opening k; and the notes on that k."""
        from engine.selection.choice import choose

        if k:
            return choose(self.data, k, seed, progress), ()
        start = self.opening_k(progress)
        choice = choose(self.data, start.k, seed, progress)
        choice = choice.showing(start.groups) if start.groups else choice
        return choice, (start.reason, *start.notes)

    def hint(self, result: Result, progress: Progress) -> str:
        """A sentence if another method fits clearly better than the one that ran; else empty."""
        from engine.selection.choice import hint

        return hint(self.data, result, progress)


@register
@dataclass(frozen=True)
class Auto(NarratedMethod):
    """A result's `method` is the one that was chosen."""

    name = "auto"
    title = "automatic"
    good_for = "tries several methods, and takes the one that fits"
    main_setting = "k"
    chooses = True

    k: int | None = k_setting(None)
    seed: int = seed_setting()

    @property
    def summary(self) -> str:
        return self.title + (f", k = {self.k}" if self.k else "")

    def resolved(self, data: Dataset) -> Self:
        choice, _ = Selector(data).choice(self.k, self.seed, unwatched)
        return cast(Self, choice.method.resolved(data))

    def provisional_plan(self, data: Dataset) -> Plan | None:
        selector = Selector(data)
        if if_quick(lambda progress: selector.choice(self.k, self.seed, progress)):
            return None
        method = usual(data, self.k or (if_quick(selector.opening_k) or UNDECIDED).k, self.seed)
        return Plan(method, (f"This is {method.summary}, until a method has been chosen.",), True)

    def _steps(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        choice, about_k = Selector(data).choice(self.k, self.seed, progress)
        steps, run = choice.method.steps, choice.method.run
        for step in steps(data, progress) if narrated else [Step.done("", run(data, progress))]:
            if (result := step.result) is not None:
                notes = (*dict.fromkeys((*about_k, *choice.notes, *result.notes)),)
                tables = (choice.table, *result.tables)
                result = replace(result, notes=notes, tables=tables, reason=choice.reason)
                step = replace(step, result=result)
            yield step


CHOOSER: type[Method] = Auto
"""What runs a user's file when nothing is said."""
