"""An entry of the data selector."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from engine.samples.generators import Generator


@dataclass(frozen=True)
class Sample:
    """A file or a generator, with the settings that it opens with."""

    name: str
    """As typed on the command line."""
    description: str
    path: Path | None = None
    generator: type[Generator] | None = None
    opening: Mapping[str, Any] = field(default_factory=dict)
    title: str = ""
    """What headings call it, if not its name."""
    problem: str = ""
    """Why it cannot be opened, if it cannot."""
    is_plain: bool = False
    """Whether it is a user's own data, with nothing that says how to open it."""
