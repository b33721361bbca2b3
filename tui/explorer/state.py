"""What the explorer is showing."""

from dataclasses import dataclass
from typing import Any

from engine import Dataset, KMeans, Method, Report, Result
from engine.methods.hierarchical import TreeResult
from engine.preparing.options import ColumnOptions
from engine.recipe import Recipe
from engine.settings import Setting
from tui.plots.plot import Scene

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


@dataclass(frozen=True, eq=False)
class Shown:
    """A recipe that has started to give steps, and what came of it."""

    recipe: Recipe
    scene: Scene
    method: Method
    """With the automatic settings filled in."""
    reasons: tuple[str, ...]
    """Why the settings that the user left open are what they are."""
    report: Report | None = None
    """None until the run has ended and been scored."""
    best_known: Result | None = None
    """What the default search finds, when the user gave the starting centres."""

    @property
    def data(self) -> Dataset:
        return self.scene.data

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.report.notes if self.report else self.data.notes) + self.reasons

    @property
    def settings(self) -> dict[str, Setting]:
        return self.recipe.declared(type(self.method))

    @property
    def form_settings(self) -> list[Setting]:
        """Those worth a line in the form. Simulated data has nothing to tidy or rename."""
        needless: set[str] = set()
        if self.recipe.sample.generator:
            needless = ColumnOptions.declared().keys() - {"scale"}
        elif not self.recipe.source.lower().endswith(_WORKBOOKS):
            needless = {"sheet"}
        return [s for s in self.settings.values() if s.in_form and s.name not in needless]

    @property
    def values(self) -> dict[str, Any]:
        """The value in force for each of `settings`."""
        groups = (self.method, self.recipe.column_options, self.recipe.table_options)
        values = {name: getattr(group, name) for group in groups for name in group.declared()}
        return values | {"method": self.method.name}

    def nudged(self, name: str, direction: int, asked: Recipe) -> Any:
        """A setting's next value. It counts from what was `asked`, so quick presses add up."""
        setting = self.settings[name]
        value = setting.parse(asked.chosen.get(name, self.values[name]))
        if value is None and self.report and isinstance(tree := self.report.result, TreeResult):
            value = {"k": tree.clusters, "height": tree.cut}.get(name)
        value = setting.nudged(value, direction)
        if value == KMeans.name and self.data.metric == "precomputed":
            value = setting.nudged(value, direction)  # A matrix has no means to take.
        return setting.parse(value)
