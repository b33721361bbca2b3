"""The dialog that writes the rows or the report to a file."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.style import Style
from textual.widgets import Input, Label

from engine import GroupupError
from engine.progress import Progress
from engine.writing.export import rows_as_csv
from engine.writing.saving import Destination, SaveError
from tui.explorer.screens.dialogs import dialog_box, steady_input
from tui.explorer.screens.result_dialog import ResultDialog
from tui.report.handout import handout, reproducing_command
from tui.report.on_screen import OnScreen
from tui.report.run import Run
from tui.terminal.palette import Palette

# By file ending.
_KINDS = {
    ".csv": ("Rows", "every row with its cluster, for a spreadsheet (CSV)"),
    ".md": ("Report", "descriptions, tables and plots, to hand in (Markdown)"),
}
_KEYS = "↑↓ choose · enter write · ctrl+y copy the command · esc cancel"
_LONGEST_STEM = 40


class ExportDialog(ResultDialog):
    BINDINGS = [
        Binding("up,down,tab,shift+tab", "other_kind", show=False, priority=True),
        Binding("ctrl+y", "copy_command", show=False),
        Binding("y", "answer(True)", show=False),
        Binding("n", "answer(False)", show=False),
        Binding("escape", "back", show=False),
    ]

    _ending = ".csv"
    _replacing: Destination | None = None
    """The file that the user is being asked about."""

    def __init__(self, run: Run, palette: Palette, on_screen: OnScreen | None = None) -> None:
        super().__init__(run, palette)
        self._on_screen = on_screen or OnScreen()

    def compose(self) -> ComposeResult:
        path = self.run.recipe.sample.path
        stem = re.sub(r"[^\w.-]+", "-", path.stem if path else self.run.recipe.source)
        name = f"{stem[:_LONGEST_STEM].strip('.-') or 'data'}-groups{self._ending}"
        with dialog_box("Export", _KEYS):
            yield Label(self._kinds(), id="kinds")
            with Horizontal(id="name"):
                yield Label("File")
                yield steady_input(name)
            yield Label(id="status")
            yield Label("The command that gives this result:", id="reproduce", classes="-muted")
            yield Label(
                Text(reproducing_command(self.run, ascii_only=self.palette.ascii)), id="command"
            )

    def _kinds(self) -> Content:
        return Content("\n").join(
            Content.assemble(
                (f"▸ {name:8}", "bold $primary") if ending == self._ending else f"  {name:8}",
                (what, "" if ending == self._ending else "$text-muted"),
            ).stylize(Style.from_meta({"ending": ending}))
            for ending, (name, what) in _KINDS.items()
        )

    def _choose(self, ending: str) -> None:
        self._ending = ending
        self.query_one("#kinds", Label).update(self._kinds())

    def on_click(self, event: events.Click) -> None:
        if event.style.meta.get("ending") not in (None, self._ending):
            self.action_other_kind()

    def action_other_kind(self) -> None:
        if self._replacing or self.jobs.busy:
            return
        field, before = self.query_one(Input), self._ending
        self._choose(next(ending for ending in _KINDS if ending != before))
        if field.value.lower().endswith(before):
            field.value = field.value[: -len(before)] + self._ending
            field.select_all()

    def on_input_changed(self, event: Input.Changed) -> None:
        if (ending := Path(event.value).suffix.lower()) in _KINDS:
            self._choose(ending)
        folder = os.path.dirname(os.path.expanduser(event.value.strip()))
        self.say(f"In {os.path.realpath(folder)}", "-muted")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        file = Destination(event.value.strip(), self.run.recipe.sample.path)
        try:
            file.check()
            if file.is_stream:
                raise SaveError(f"{file.name} is not a file. groupup run can write to it.")
        except GroupupError as error:
            self.refuse(error)
            return
        event.input.disabled = True
        if file.exists:
            self._replacing = file
            self.say(f"{file.name} exists. Replace it? y yes · n no", "-asking")
        else:
            self._write(file)

    def action_answer(self, replace: bool) -> None:
        file, self._replacing = self._replacing, None
        if file and replace:
            self._write(file)
        elif file:
            self.say("It was left as it is. Type another name.", "-muted")
            self._edit()

    def action_back(self) -> None:
        if self._replacing:
            self.action_answer(False)
        else:
            self.dismiss(None)

    def _edit(self) -> None:
        field = self.query_one(Input)
        field.disabled = False
        field.focus()

    def refuse(self, error: GroupupError) -> None:
        super().refuse(error)
        self._edit()

    def _write(self, file: Destination) -> None:
        def work(progress: Progress) -> Iterator[str]:
            if self._ending == ".csv":
                file.save(rows_as_csv(self.report, progress))
            else:
                file.save([handout(self.run, self.palette, progress=progress)])
            yield os.path.realpath(file.path)

        self.say("Writing…")
        self.compute(work, self._written)

    def _written(self, path: str) -> None:
        self.dismiss(f"Wrote {path}")

    def action_copy_command(self) -> None:
        self.app.copy_to_clipboard(reproducing_command(self.run))
        if not self._replacing:
            self.say("Sent to the clipboard. If it did not arrive, Shift+drag selects it.")
