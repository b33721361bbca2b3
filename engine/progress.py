"""How long work says where it is. To cancel the work, raise from the callback."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Called with what is being done, and the fraction of it that is finished."""


def unwatched(task: str, fraction: float) -> None:
    """The progress callback of work that nobody watches."""
