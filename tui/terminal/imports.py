"""Importing a library faster, by leaving out the parts that groupup never uses."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


class _Unused(ModuleType):
    def __getattr__(self, name: str) -> type:
        return _Unused


@contextmanager
def skipping(*modules: str) -> Iterator[None]:
    """In this block, these modules are not loaded: each name in them is an empty class."""
    skipped = {name: _Unused(name) for name in modules if name not in sys.modules}
    sys.modules.update(skipped)
    try:
        yield
    finally:
        for name in skipped:
            sys.modules.pop(name, None)
