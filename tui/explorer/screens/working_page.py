"""A page with long work of its own."""

from tui.explorer.screens.page import Page


class WorkingPage(Page):
    """Its work stops when it leaves the front, and `present` takes up what is left."""

    @property
    def is_working(self) -> bool:
        return bool(self._jobs and self._jobs.busy)

    def stop_work(self) -> None:
        if self._jobs:
            self._jobs.cancel()

    def on_screen_suspend(self) -> None:
        self.stop_work()
