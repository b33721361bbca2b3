"""What every screen needs in order to survive a window that is being dragged to a new size."""

from typing import TypeVar

from textual import events
from textual.screen import Screen

T = TypeVar("T")


class SteadyScreen(Screen[T]):
    async def on_event(self, event: events.Event) -> None:
        """Only the window's present size counts. A screen that takes a new size tells itself so
        again, and two sizes in its queue can chase each other for ever, freezing the app."""
        if not isinstance(event, events.Resize) or event.size == self.app.size:
            await super().on_event(event)
