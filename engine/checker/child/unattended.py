"""Nobody is watching: prompts, pauses and plot windows all return at once."""

from __future__ import annotations

import builtins
import os
import sys
import time
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_A_NUMBER = 10


class _Enter(str):
    """The answer to any prompt: a bare Enter, which also serves where a number is wanted."""

    def __int__(self) -> int:
        return _A_NUMBER

    def __float__(self) -> float:
        return float(_A_NUMBER)


def _nothing(*_: Any, **__: Any) -> None:
    pass


def prepare() -> None:
    vars(builtins)["input"] = lambda prompt="": _Enter()
    vars(time)["sleep"] = _nothing
    vars(os)["get_terminal_size"] = lambda fd=1: os.terminal_size((80, 24))
    sys.meta_path.insert(0, _Windowless())


def close_figures(*_: Any, **__: Any) -> None:
    if hasattr(sys.modules.get("matplotlib.pyplot"), "close"):
        sys.modules["matplotlib.pyplot"].close("all")


class _Windowless:
    """Changes matplotlib as it is imported, so that no choice of backend opens a window."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in ("matplotlib", "matplotlib.pyplot"):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def run_and_change(module: ModuleType) -> None:
            run(module)
            names = vars(module)
            if name == "matplotlib":
                names["use"] = _nothing
                return
            names["switch_backend"]("agg")
            for waiting in ("switch_backend", "pause", "draw", "ion", "waitforbuttonpress"):
                names[waiting] = _nothing
            names["show"] = close_figures

        vars(spec.loader)["exec_module"] = run_and_change
        return spec
