"""What the explorer is showing."""

from dataclasses import dataclass
from typing import Any

from engine import Dataset, Method, Report
from engine.recipe import Recipe
from engine.settings import Setting
from tui.plots.plot import Scene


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
    def values(self) -> dict[str, Any]:
        """The value in force for each of `settings`."""
        groups = (self.method, self.recipe.column_options, self.recipe.table_options)
        values = {name: getattr(group, name) for group in groups for name in group.declared()}
        return values | {"method": self.method.name}
