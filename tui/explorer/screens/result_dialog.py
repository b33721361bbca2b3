"""Dialogs about the finished result, with slow work of their own."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Label

from engine import GroupupError
from engine.analysis.network import CrossValidation, try_network
from engine.progress import Progress
from engine.wording import percent, printable
from engine.writing.saving import Destination, SaveError
from tui.explorer.keys import UP_DOWN, key, keys, turning
from tui.explorer.screens.dialogs import Dialog, dialog_box, replace_question, steady_input
from tui.explorer.widgets.sheet_view import ChoiceList, SheetView
from tui.report.comparisons import caveats, network_sheet, outcome
from tui.report.exports import Export, check_name, exports
from tui.report.figures import OnScreen
from tui.report.handout import reproducing_command
from tui.session.jobs import Jobs
from tui.session.run import Run
from tui.terminal.palette import Palette

# Lines that the network's box, its sentences and their margins need.
_AROUND_TABLE = 12
_EXPORT_KEYS = "↑↓ what · tab format · enter write · ctrl+y copy command · esc cancel"
_LONGEST_STEM = 40
# The lines that the export's box takes besides its list.
_OTHER_LINES, _LEAST_LISTED = 14, 3


class ResultDialog(Dialog[str]):
    """Progress and refusals show in its label #status. Closing it cancels the work.

    It may close with a sentence for the user.
    """

    CSS_PATH = "result_dialog.tcss"

    def __init__(self, run: Run, palette: Palette) -> None:
        super().__init__()
        assert run.report
        self.run, self.report, self.palette = run, run.report, palette
        self.jobs = Jobs(self)

    def say(self, text: str, kind: str = "") -> None:
        """`kind` is a style class: -error, -muted or none."""
        status = self.query_one("#status", Label)
        status.set_classes(kind)
        status.update(Text(printable(text)))

    def refuse(self, error: GroupupError) -> None:
        self.say(str(error), "-error")

    def show_progress(self, progress: tuple[str, float] | None) -> None:
        if progress:
            self.say(f"{progress[0].capitalize()}… {percent(progress[1], 0)}")

    def on_unmount(self) -> None:
        self.jobs.cancel()


class NetworkDialog(ResultDialog):
    """Trains a neural network, and sets it beside the clustering."""

    BINDINGS = [Binding("n,q,enter", "dismiss(None)", show=False, priority=True)]

    def compose(self) -> ComposeResult:
        with dialog_box("Does a neural network do better?", "esc close"):
            yield Label("Training the network…", id="status")
            table, small_print = SheetView(), Label(id="caveats", classes="-muted")
            table.display = small_print.display = False
            yield table
            yield small_print

    def on_mount(self) -> None:
        self.jobs.start(lambda p: [try_network(self.report, p)], self._receive, self.refuse)

    def _receive(self, trial: CrossValidation) -> None:
        self.say(outcome(trial))
        sheet, table = network_sheet(trial, self.report, self.palette), self.query_one(SheetView)
        table.show(sheet)
        room = self.size.height - self.query_one(".box").styles.margin.top
        table.styles.height = min(len(sheet.rows) + 1, max(room - _AROUND_TABLE, 3))
        small_print = self.query_one("#caveats", Label)
        small_print.update(Text(" ".join((caveats(self.report), *trial.notes))))
        table.display = small_print.display = True
        table.focus()


class ExportDialog(ResultDialog):
    """Writes the rows, a report, a figure or a sweep to a file."""

    BINDINGS = [
        *(replace(each, priority=True) for each in (*keys("move", UP_DOWN), *turning("", ""))),
        key("ctrl+y", "copy_command"),
    ]

    def __init__(self, run: Run, palette: Palette, shown: OnScreen) -> None:
        super().__init__(run, palette)
        self._exports = exports(run, palette, shown)
        self._listing = ChoiceList(
            Text.assemble(f"{each.kind:8}", (printable(each.about), "dim"))
            for each in self._exports
        )
        path = run.recipe.sample.path
        stem = re.sub(r"[^\w.-]+", "-", path.stem if path else run.recipe.source)
        self._stem = stem[:_LONGEST_STEM].strip(".-") or "data"

    def compose(self) -> ComposeResult:
        with dialog_box("Export", _EXPORT_KEYS):
            yield self._listing
            with Horizontal(id="name"):
                yield Label("File")
                yield steady_input(f"{self._stem}-{self._chosen.name}{self._chosen.endings[0]}")
                yield Label(id="formats")
            yield Label(id="status")
            once = "" if self.run.recipe.table is None else ", with a saved file for the drawing"
            yield Label(
                f"The command that gives this result{once}:", id="reproduce", classes="-muted"
            )
            yield Label(
                Text(reproducing_command(self.run, ascii_only=self.palette.ascii)), id="command"
            )

    @property
    def _chosen(self) -> Export:
        return self._exports[self._listing.cursor]

    @property
    def _file(self) -> Destination:
        return Destination(self.query_one(Input).value.strip(), self.run.recipe.sample.path)

    def on_resize(self) -> None:
        self._listing.styles.max_height = max(self.size.height - _OTHER_LINES, _LEAST_LISTED)

    def on_sheet_view_moved(self) -> None:
        endings, ending = self._chosen.endings, self._file.ending
        self._rename(ending if ending in endings else endings[0])

    def action_move(self, direction: int) -> None:
        self._listing.action_cycle(direction)

    def action_turn(self, direction: int) -> None:
        endings, ending = self._chosen.endings, self._file.ending
        place = endings.index(ending) + direction if ending in endings else 0
        self._rename(endings[place % len(endings)])

    def _rename(self, ending: str) -> None:
        """A name of the user's own keeps its stem."""
        field, file = self.query_one(Input), self._file
        stem = file.name[: len(file.name) - len(file.ending)]
        if not stem or any(stem == f"{self._stem}-{each.name}" for each in self._exports):
            stem = f"{self._stem}-{self._chosen.name}"
        field.value = stem + ending
        field.select_all()
        self.on_input_changed()

    def on_input_changed(self) -> None:
        """The ending that is typed chooses what is written."""
        file, listing = self._file, self._listing
        rows = (listing.cursor, *range(len(self._exports)))
        listing.cursor = next(
            (at for at in rows if file.ending in self._exports[at].endings), rows[0]
        )
        listing.refresh()
        formats = (
            Content.styled(ending[1:], "bold $primary" if ending == file.ending else "$text-muted")
            for ending in self._chosen.endings
        )
        self.query_one("#formats", Label).update(Content(" ").join(formats))
        self.say(f"In {os.path.realpath(os.path.dirname(file.path))}", "-muted")

    def on_input_submitted(self) -> None:
        file = self._file
        if self.jobs.busy:
            return
        try:
            file.check()
            if file.is_stream:
                raise SaveError(f"{file.name} is not a file. groupup run can write to it.")
            check_name(file, self._chosen.kind)
        except GroupupError as error:
            self.refuse(error)
            return
        if file.exists:
            kept = partial(self.say, "It was left as it is. Type another name.", "-muted")
            self.app.push_screen(replace_question(file.name, partial(self._write, file), kept))
        else:
            self._write(file)

    def _write(self, file: Destination) -> None:
        export = self._chosen

        def work(progress: Progress) -> Iterator[str]:
            notes = export.save(file, progress=progress) or ()
            yield " · ".join([f"Wrote {os.path.realpath(file.path)}", *notes])

        self.say("Writing…")
        self.jobs.start(work, self.dismiss, self.refuse)

    def action_copy_command(self) -> None:
        self.app.copy_to_clipboard(reproducing_command(self.run))
        self.say("Sent to the clipboard. If it did not arrive, Shift+drag selects it.")
