"""Nobody is watching: prompts and pauses return at once, and nothing is drawn."""

from __future__ import annotations

import builtins
import dis
import importlib
import os
import sys
import time
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_A_NUMBER = 10
# Never imported, whether installed or not: they are slow, and say nothing about the clusters.
_DISPLAYS = "matplotlib mpl_toolkits pylab seaborn plotly bokeh turtle tkinter IPython tqdm"
_STAR_NAMES = "plot scatter show figure subplot title xlabel ylabel legend axis grid savefig tqdm"
_COLORS = 16


class Enter(str):
    """The answer to any prompt: a bare Enter, which also serves where a number is wanted."""

    was_number = False

    def __int__(self) -> int:
        Enter.was_number = True
        return _A_NUMBER

    def __float__(self) -> float:
        return float(int(self))


class Blank(ModuleType):
    """Stands in for a drawing library, and for everything that comes out of one."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return {"tqdm": _Bar, "trange": lambda *ends, **_: _Bar(range(*ends))}.get(name, self)

    def __call__(self, *_: Any, **__: Any) -> Any:
        return self

    __getitem__ = __setitem__ = __enter__ = __add__ = __sub__ = __mul__ = __truediv__ = __call__

    def __exit__(self, *_: Any) -> None:
        pass

    def __array__(self, *_: Any, **__: Any) -> Any:
        return sys.modules["numpy"].zeros((_COLORS, 4))

    def __len__(self) -> int:
        return _COLORS

    def __iter__(self) -> Iterator[Any]:
        """As many parts as are asked for, as in `figure, (left, right) = subplots(1, 2)`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else _COLORS))


class _Bar(Blank):
    """A progress bar, which hands on what it counts."""

    def __init__(self, iterable: Any = (), *_: Any, **__: Any) -> None:
        self._items = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


class _Displays:
    """The import hook that gives blanks."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        loader: Any = self
        if name.partition(".")[0] in _DISPLAYS.split():
            return ModuleSpec(name, loader, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Blank(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        names = vars(module)
        names["__all__"] = _STAR_NAMES.split()
        if module.__name__.endswith("pylab"):
            numpy = importlib.import_module("numpy")
            for part in (numpy.random, numpy.linalg, numpy):
                names.update({name: getattr(part, name) for name in part.__all__})
            names["np"] = numpy
            names["__all__"] += ["plt", *(name for name in names if name[0] != "_")]


def prepare() -> None:
    blank = Blank("notebook")
    vars(builtins).update(input=lambda prompt="": Enter(), display=blank, get_ipython=blank)
    vars(time)["sleep"] = lambda seconds: None
    vars(os)["get_terminal_size"] = lambda fd=1: os.terminal_size((80, 24))
    sys.meta_path.insert(0, _Displays())
