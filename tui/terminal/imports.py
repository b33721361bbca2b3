"""Importing a library without its slow parts that groupup never uses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class _Unused(ModuleType):
    def __getattr__(self, name: str) -> type:
        return _Unused


@contextmanager
def skipping(*modules: str) -> Iterator[None]:
    """Meanwhile, whatever is imported from these is an empty class. Later imports are real."""
    skipped = {name: _Unused(name) for name in modules if name not in sys.modules}
    sys.modules.update(skipped)
    try:
        yield
    finally:
        for name in skipped:
            sys.modules.pop(name, None)
