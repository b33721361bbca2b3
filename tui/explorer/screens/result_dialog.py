"""A dialog about the finished result, with slow work of its own."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar, cast

from rich.text import Text
from textual.widgets import Label

from engine import GroupupError
from engine.progress import Progress
from engine.wording import percent, printable
from tui.explorer.jobs import Jobs
from tui.explorer.screens.dialogs import Dialog
from tui.explorer.state import Shown
from tui.terminal.look import Look

if TYPE_CHECKING:
    from tui.explorer.app import Explorer

T = TypeVar("T")


class ResultDialog(Dialog[None]):
    """Progress and refusals show in its label #status. Closing it cancels the work."""

    CSS_PATH = "result_dialog.tcss"

    def __init__(self, shown: Shown, look: Look) -> None:
        super().__init__()
        assert shown.report
        self.shown, self.report, self.look = shown, shown.report, look
        self.explorer = cast("Explorer", self.app)
        self.jobs = Jobs(self._show_progress, self.explorer.crash)

    def compute(
        self, work: Callable[[Progress], Iterator[T]], on_update: Callable[[T], None]
    ) -> None:
        self.jobs.start(work, on_update, self.refuse)

    def say(self, text: str, kind: str = "") -> None:
        """`kind` is a style class: -error, -asking or none."""
        status = self.query_one("#status", Label)
        status.set_classes(kind)
        status.update(Text(printable(text)))

    def refuse(self, error: GroupupError) -> None:
        self.say(str(error), "-error")

    def _show_progress(self, progress: tuple[str, float] | None) -> None:
        if progress:
            self.say(f"{progress[0].capitalize()}… {percent(progress[1], 0)}")

    def on_unmount(self) -> None:
        self.jobs.cancel()
