"""Changes to libraries as they are imported: NumPy's old names, and a watch on ready k-means."""

from __future__ import annotations

import importlib
from contextlib import suppress
from functools import wraps
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# A module, and its functions that do the whole job.
_READY_MADE = {
    "sklearn.cluster": ("KMeans.fit", "MiniBatchKMeans.fit"),
    "scipy.cluster.vq": ("kmeans", "kmeans2"),
    "cv2": ("kmeans",),
}
# Textbooks still use these, and they work in the NumPy that a student may have.
_OLD_NUMPY = {"mat": "asmatrix", "Inf": "inf", "infty": "inf", "NaN": "nan", "float_": "float64"}


class Libraries:
    def __init__(self) -> None:
        self.used: str | None = None
        """The library whose k-means was called last."""
        self.misled = False
        """Whether it gets other points than it was given, to show if its answer is the one used."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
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
                given[position] = importlib.import_module("numpy").array(args[position])[::-1] / 2
            return function(*given, **kwargs)

        return watched
