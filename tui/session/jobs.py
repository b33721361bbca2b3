"""Work off the UI thread: one job at a time, and a replaced job is never heard from again."""

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from engine import GroupupError
from engine.errors import OUT_OF_MEMORY
from engine.progress import Progress
from tui.terminal.abilities import end_if_hung_up
from tui.views.terminal.axes import PLOTTING

T = TypeVar("T")

_PROGRESS_SECONDS = 0.15


class _CancelledError(Exception):
    pass


class Watcher(Protocol):
    def show_progress(self, progress: tuple[str, float] | None) -> None:
        """The task and the fraction done; None when the work has ended."""

    def call_later(self, callback: Callable[[], None]) -> object:
        """A job's fault is raised through this, so that it ends the app as any other does."""


class Jobs:
    """Create it on the UI thread; every callback runs there."""

    def __init__(self, watcher: Watcher) -> None:
        self._on_progress, self._call_later = watcher.show_progress, watcher.call_later
        self._current: object | None = None
        self._turn = threading.Lock()

    @property
    def busy(self) -> bool:
        return self._current is not None

    def start(
        self,
        work: Callable[[Progress], Iterable[T]],
        on_update: Callable[[T], object],
        on_refusal: Callable[[GroupupError], None],
    ) -> None:
        """Cancel the running job, and pass whatever `work` yields to `on_update`."""
        job = self._current = object()
        loop = asyncio.get_running_loop()
        progress_due = time.monotonic() + _PROGRESS_SECONDS

        def deliver(callback: Callable[[Any], object], value: Any, last: bool) -> None:
            if self._current is job:
                if last:
                    self.cancel()
                try:
                    with PLOTTING:
                        callback(value)
                except Exception as error:
                    self._on_crash(error)

        def post(callback: Callable[[Any], object], value: Any, last: bool = False) -> None:
            with suppress(RuntimeError):  # The loop has closed: the user has left.
                loop.call_soon_threadsafe(deliver, callback, value, last, context=context)

        def progress(task: str, fraction: float) -> None:
            nonlocal progress_due
            with PLOTTING:
                if self._current is not job:
                    raise _CancelledError
            if time.monotonic() >= progress_due:
                progress_due = time.monotonic() + _PROGRESS_SECONDS
                post(self._on_progress, (task, fraction))
                if threading.current_thread() is threading.main_thread():
                    end_if_hung_up()

        def run() -> None:
            try:
                with self._turn:
                    progress("starting", 0)
                    for update in work(progress):
                        post(on_update, update)
                post(self._on_progress, None, last=True)
            except _CancelledError:
                pass
            except GroupupError as error:
                post(on_refusal, error, last=True)
            except MemoryError:
                post(on_refusal, GroupupError(OUT_OF_MEMORY), last=True)
            except Exception as error:
                post(self._on_crash, error, last=True)

        context = contextvars.copy_context()
        # A daemon, so that leaving never waits for a long computation.
        try:
            threading.Thread(target=run, name="groupup-job", daemon=True).start()
        except RuntimeError:  # The user's limit on threads is used up: keys wait for the job.
            loop.call_soon(run)

    def _on_crash(self, error: Exception) -> None:
        def raise_it() -> None:
            raise error

        self._call_later(raise_it)

    def cancel(self) -> None:
        self._current = None
        self._on_progress(None)
