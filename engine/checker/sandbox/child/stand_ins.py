"""Lets a program run unattended: prompts and pauses return at once, and nothing is drawn.

It also restores NumPy's old names, and notices calls of a library's k-means.
"""

from __future__ import annotations

import builtins
import dis
import importlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_A_NUMBER = 10
# Never imported, whether installed or not: they are slow, and do not affect the clusters.
_DISPLAYS = "matplotlib mpl_toolkits pylab seaborn plotly bokeh turtle tkinter IPython tqdm"
_STAR_NAMES = "plot scatter show figure subplot title xlabel ylabel legend axis grid savefig tqdm"
_COLORS = 16
# Modules, and their functions that are a whole k-means.
_READY_MADE = {
    "sklearn.cluster": ("KMeans.fit", "MiniBatchKMeans.fit"),
    "scipy.cluster.vq": ("kmeans", "kmeans2"),
    "cv2": ("kmeans",),
}
# Textbooks still use these, and they work in the NumPy that a student may have.
_OLD_NUMPY = {"mat": "asmatrix", "Inf": "inf", "infty": "inf", "NaN": "nan", "float_": "float64"}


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
    """A progress bar, which only passes on its items."""

    def __init__(self, iterable: Any = (), *_: Any, **__: Any) -> None:
        self._items = iterable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)


class Libraries:
    """An import hook: it replaces the drawing libraries by blanks, and patches a few others."""

    def __init__(self) -> None:
        self.used: str | None = None
        """The library whose k-means was called last."""
        self.misled = False
        """If true, that k-means gets altered points. This shows whether its answer is used."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] in _DISPLAYS.split():
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        spec = PathFinder.find_spec(name, path) if name in ("numpy", *_READY_MADE) else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_change(module: ModuleType) -> None:
                run(module)
                with suppress(AttributeError):
                    self._change(module)

            vars(spec.loader)["exec_module"] = run_and_change
        return spec

    def _change(self, module: Any) -> None:
        if module.__name__ == "numpy":
            old = {name: getattr(module, new) for name, new in _OLD_NUMPY.items()}
            vars(module).update(old, float=float, int=int)
            module.__all__ = [*module.__all__, *old]
            importlib.import_module("numpy.random").seed(0)
        for path in _READY_MADE.get(module.__name__, ()):
            kind, _, name = path.rpartition(".")
            owner = getattr(module, kind) if kind else module
            setattr(owner, name, self._watched(getattr(owner, name), module.__name__, bool(kind)))

    def _watched(self, function: Any, library: str, position: int) -> Any:
        @wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            self.used, given = library, list(args)
            if self.misled:
                key: Any = next((name for name in ("X", "data", "obs") if name in kwargs), position)
                holder: Any = kwargs if key in kwargs else given
                holder[key] = importlib.import_module("numpy").array(holder[key])[::-1] / 2
            return function(*given, **kwargs)

        return watched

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


def install() -> Libraries:
    blank = Blank("notebook")
    vars(builtins).update(input=lambda prompt="": Enter(), display=blank, get_ipython=blank)
    vars(time)["sleep"] = lambda seconds: None
    vars(os)["get_terminal_size"] = lambda fd=1: os.terminal_size((80, 24))
    libraries = Libraries()
    sys.meta_path.insert(0, libraries)
    return libraries
