"""The dialog that names the groups, one after another."""

from dataclasses import replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Label

from engine import GroupupError
from engine.analysis.describe import Description
from engine.wording import printable
from tui.explorer.screens.dialogs import Dialog, dialog_box, steady_input
from tui.terminal.palette import Palette


class NameDialog(Dialog[tuple[str, ...]]):
    """Closes with a name for each cluster, its number if none was typed; or with none at all."""

    BINDINGS = [
        Binding("up,shift+tab", "move(-1)", show=False),
        Binding("down,tab", "move(1)", show=False),
        Binding("escape", "finish", show=False),
    ]

    def __init__(self, description: Description, palette: Palette) -> None:
        super().__init__()
        self._description, self._palette = description, replace(palette, names=())
        report = description.report
        self._names = list(report.names or map(str, range(report.result.clusters)))
        self._cluster = 0
        self._box = dialog_box("", "enter next · ↑↓ another group · esc finish")
        self._about, self._field = Label(), steady_input(placeholder="Type its name")

    def compose(self) -> ComposeResult:
        with self._box:
            yield self._about
            yield self._field

    def on_mount(self) -> None:
        self._show()

    def _show(self) -> None:
        cluster, name = self._cluster, self._names[self._cluster]
        self._box.border_title = f"Name the groups · {cluster + 1} of {len(self._names):,}"
        sentence = printable(self._description.sentences[cluster])
        self._about.update(Text.assemble(self._palette.tag(cluster), "  ", sentence))
        self._field.value = "" if name == str(cluster) else name
        self._field.select_all()

    def _keep(self) -> bool:
        names = [*self._names]
        names[self._cluster] = self._field.value.strip() or str(self._cluster)
        try:
            self._description.report.named(names)
        except GroupupError as error:
            self._about.update(Text(printable(str(error)), self._palette.alert))
            return False
        self._names = names
        return True

    def action_move(self, clusters: int) -> None:
        if self._keep():
            self._cluster = (self._cluster + clusters) % len(self._names)
            self._show()

    def on_input_submitted(self) -> None:
        if self._cluster + 1 < len(self._names):
            self.action_move(1)
        elif self._keep():
            self.action_finish()

    def action_finish(self) -> None:
        self._keep()
        is_named = any(name != str(cluster) for cluster, name in enumerate(self._names))
        self.dismiss(tuple(self._names) if is_named else ())
