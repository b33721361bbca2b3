"""What all pages share: the bars around them, and how they hear of a new result."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from engine import GroupupError
from engine.progress import Progress
from tui.explorer.jobs import Jobs
from tui.explorer.screens.index import PAGES
from tui.explorer.state import Shown
from tui.explorer.widgets.bars import Heading, KeyBar, PageBar
from tui.terminal.look import Look

if TYPE_CHECKING:
    from tui.explorer.app import Explorer

T = TypeVar("T")


class Page(Screen[None]):
    """A page composes its `body`, and fills it in `present`."""

    ABOUT: ClassVar[str]
    """What help says about the page, above its keys."""

    BINDINGS = [
        Binding(
            "plus,equals_sign",
            "app.nudge_main(1)",
            "k/eps",
            key_display="+-",
            tooltip="More clusters, or a larger eps",
        ),
        Binding(
            "minus", "app.nudge_main(-1)", tooltip="Fewer clusters, or a smaller eps", show=False
        ),
    ]

    _jobs: Jobs | None = None

    @property
    def explorer(self) -> "Explorer":
        return cast("Explorer", self.app)

    def compose(self) -> ComposeResult:
        yield Heading()
        yield PageBar(list(PAGES), self.name or "")
        yield from self.body()
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def present(self, shown: Shown, look: Look) -> None:
        """Called when the page comes to the front, and whenever its state changes there."""
        raise NotImplementedError

    def refuse(self, error: GroupupError) -> None:
        self.explorer.tell(str(error), "error")

    def update(self) -> None:
        shown = self.explorer.shown
        self.query_one(Heading).present(shown)
        if shown:
            self.present(shown, self.explorer.look)

    def show_progress(self, progress: tuple[str, float] | None) -> None:
        for bar in self.query(PageBar):
            bar.show_progress(progress)

    def compute(
        self, work: Callable[[Progress], Iterator[T]], on_update: Callable[[T], None]
    ) -> None:
        """Do this page's own slow work off the UI thread, in place of any that is running."""
        self._jobs = self._jobs or Jobs(self.show_progress, self.explorer.crash)
        self._jobs.start(work, on_update, self.refuse)

    def on_screen_resume(self) -> None:
        self.show_progress(None)
        self.update()

    def on_unmount(self) -> None:
        if self._jobs:
            self._jobs.cancel()
