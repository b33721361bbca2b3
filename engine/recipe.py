"""A recipe: which data, and the settings that the user chose.

Commands, the explorer and `load` all turn a recipe into a table, a data set and a method here,
so they agree on every default. The reader is imported when it is needed: after the first paint.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from engine.analysis.opening_k import opening_k
from engine.data.dataset import Dataset
from engine.data.table import Table
from engine.errors import SettingError
from engine.methods import METHOD, METHODS, implied_method
from engine.methods.base import Method
from engine.methods.dbscan import DBSCAN
from engine.methods.kmeans.starts import STARTS
from engine.preparing.options import ColumnOptions
from engine.progress import Progress, unwatched
from engine.reading.options import FileOptions
from engine.samples import Sample, locate
from engine.settings import Setting, Settings
from engine.wording import listing

# Two ways to say where a tree is cut: choosing one takes the other back.
_CUTS = {"k", "height"}


@dataclass(frozen=True)
class Recipe:
    source: str
    """A sample's name or a path."""
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """Values by setting name, typed or parsed. The rest take their defaults."""

    @cached_property
    def sample(self) -> Sample:
        return locate(self.source)

    @property
    def values(self) -> dict[str, Any]:
        """What was chosen, and else what the sample opens with."""
        overruled = _CUTS if _CUTS & self.chosen.keys() else ()
        opening = {name: v for name, v in self.sample.opening.items() if name not in overruled}
        return {**opening, **self.chosen}

    def changed(self, **values: Any) -> "Recipe":
        """With these values chosen; None takes a choice back."""
        chosen = dict(self.chosen)
        # A distance that the new method does not offer is taken back; but a matrix stays a matrix.
        if values.get("method") in METHODS and self.metric != "precomputed":
            hidden = [
                s.name for s in METHODS[values["method"]].declared().values() if not s.in_form
            ]
            values = dict.fromkeys(hidden) | values
        if "k" in values and str(chosen.get("init", "random")).strip().lower() not in STARTS:
            del chosen["init"]  # Centres placed for another k no longer fit.
        if any(values.get(name) is not None for name in _CUTS):
            values = dict.fromkeys(_CUTS) | values
        chosen |= values
        return Recipe(self.source, {name: v for name, v in chosen.items() if v is not None})

    @property
    def table_options(self) -> Settings:
        """With `source`, all that the table depends on."""
        return (self.sample.generator or FileOptions).pick(self.values)

    def reads_same_table(self, other: "Recipe") -> bool:
        return (self.source, self.table_options) == (other.source, other.table_options)

    @property
    def column_options(self) -> ColumnOptions:
        return ColumnOptions.pick(self.values)

    @property
    def metric(self) -> str | None:
        """The distance asked for. It decides which columns can be used, and how."""
        metric = self.values.get("metric")
        return None if metric is None else DBSCAN.declared()["metric"].parse(metric)

    def read(self, progress: Progress = unwatched) -> Table:
        from engine.reading.files import read_table

        sample = self.sample
        if sample.generator:
            return sample.generator.pick(self.values).table(sample.title or sample.name)
        table = read_table(str(sample.path), FileOptions.pick(self.values), progress)
        return table if self.source == "-" else replace(table, name=sample.title or sample.name)

    def prepare(self, table: Table, progress: Progress = unwatched) -> Dataset:
        from engine.preparing.prepare import prepare

        return prepare(table, self.column_options, self.metric, progress)

    def load(self, progress: Progress = unwatched) -> Dataset:
        return self.prepare(self.read(progress), progress)

    def method_class(self, data: Dataset) -> type[Method]:
        """The method named, or else the one that the data and the chosen settings imply."""
        if "method" in self.chosen:
            return METHODS[METHOD.parse(self.chosen["method"])]
        natural = "kmeans" if data.metric == "euclidean" or self.metric else "hierarchical"
        usual = METHODS[METHOD.parse(self.sample.opening.get("method", natural))]
        return implied_method(self.chosen.keys() - {"seed"}, usual)

    def plan(self, data: Dataset, progress: Progress = unwatched, wait: bool = True) -> "Plan":
        """The method to run on `data`, with whatever the user left open decided.

        Without `wait`, a k that needs the verdict is a provisional one.
        """
        kind = self.method_class(data)
        # Another method's cut, or one left at "auto", is no choice of where to cut.
        cuts = {name: each for name, each in kind.declared().items() if name in _CUTS}
        chosen = {
            name: value
            for name, value in self.chosen.items()
            if name not in _CUTS or (name in cuts and cuts[name].parse(value) is not None)
        }
        values = replace(self, chosen=chosen).values
        values = kind.suited_to(data, values) | values
        if "init" in values and "init" in kind.declared():
            start = kind.declared()["init"].parse(values["init"])
            if not isinstance(start, str):
                values["k"] = self.chosen.get("k", len(start))
                if len(start[0]) == len(data.columns):  # Users give them in the file's units.
                    values["init"] = data.scaling.apply(np.array(start))
        if "k" not in cuts or cuts.keys() & values.keys():
            return Plan(kind.pick(values))
        kind.pick(values)  # A bad setting is refused before the wait for a verdict.
        opening = opening_k(data, progress, wait)
        return Plan(kind.pick(values | {"k": opening.k}), (opening.reason,), opening.provisional)

    def declared(self, method: type[Method]) -> dict[str, Setting]:
        """Every setting that applies to this source and method."""
        groups = (method, ColumnOptions, self.sample.generator or FileOptions)
        return {"method": METHOD} | {n: s for group in groups for n, s in group.declared().items()}

    def arguments(self, method: type[Method]) -> list[str]:
        """The command-line words that choose the same data and settings."""
        words = [
            f"./{self.source}"
            if self.source.startswith("-") and self.source != "-"
            else self.source
        ]
        for name, declared in self.declared(method).items():
            if name not in self.chosen:
                continue
            value = declared.parse(self.chosen[name])
            if declared.kind is bool:
                words.append(declared.option if value else f"--no-{declared.option[2:]}")
            else:
                words += [declared.option, declared.format(value)]
        return words


@dataclass(frozen=True)
class Plan:
    method: Method
    notes: tuple[str, ...] = ()
    """Why the settings that the user left open are what they are."""
    provisional: bool = False


def load(source: str | os.PathLike[str], **options: Any) -> Dataset:
    """A sample by name, or a file. `options` are the command's: `truth="species"`, `scale=`."""
    recipe = Recipe(os.fspath(source), options)
    known = [*recipe.table_options.declared(), *ColumnOptions.declared(), "metric"]
    for name in options.keys() - known:
        raise SettingError(name, f"load has no option {name}. It has {listing(known, most=30)}.")
    return recipe.load()
