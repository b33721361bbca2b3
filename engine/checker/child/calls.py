"""The calls that groupup can ask for. Each returns plain values, and judges nothing."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import linecache
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import wraps
from numbers import Number
from typing import Any

from .loading import PIECES, PLAIN, TEMPLATE, Loader

_MOST_VALUES = 5000
_LONGEST_TEXT = 60
_DEEPEST = 4


def plain(value: Any) -> Any:
    """`value` as numbers, texts and lists, cut short if huge. A Point is its coordinates."""
    allowance = iter(range(_MOST_VALUES))

    def convert(item: Any, depth: int) -> Any:
        item = getattr(item, "coordinates", item)
        if hasattr(item, "tolist"):
            item = item.tolist()
        if item is None or type(item) is bool or (type(item) is int and abs(item) < 2**63):
            return item
        if isinstance(item, str):
            return item[:_LONGEST_TEXT]
        if isinstance(item, Number):
            with suppress(TypeError, OverflowError):
                return float(item)  # type: ignore[arg-type]
        if isinstance(item, Mapping):
            with suppress(TypeError):
                item = [item[key] for key in sorted(item)]
        if not isinstance(item, Iterable) or depth == _DEEPEST:
            return repr(item)[:_LONGEST_TEXT]
        parts = []
        for part in item:
            if next(allowance, None) is None:
                break
            parts.append(convert(part, depth + 1))
        return parts

    return convert(value, 0)


class Calls:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._names: dict[str, Any] = {}

    def load(self) -> dict[str, Any]:
        names = self._names = vars(self._loader.load())
        found = {name: names.get(name) for name in (*PIECES, TEMPLATE, PLAIN)}
        found["sq_distance"] = getattr(found["Point"], "sq_distance", None)
        if "numpy" in sys.modules:
            importlib.import_module("numpy.random").seed(0)
        defaults = {}
        with suppress(TypeError, ValueError):
            for name, parameter in inspect.signature(names.get(PLAIN)).parameters.items():  # type: ignore[arg-type]
                if type(parameter.default) is int:
                    defaults[name] = parameter.default
        return {
            "places": {name: self._place(each) for name, each in found.items() if callable(each)},
            "defaults": defaults,
            "first_skipped": self._loader.first_skipped,
            "uses_numpy": "numpy" in sys.modules or b"numpy" in self._loader.file.read_bytes(),
            "has_numpy": importlib.util.find_spec("numpy") is not None,
        }

    def distance(self, holder: str, points: list[Any]) -> Any:
        one, other = self._points(holder, points)
        return plain(one.sq_distance(other))

    def assign(self, holder: str, points: list[Any], centers: list[Any], before: list[Any]) -> Any:
        data = self._points(holder, points, before)
        numbered = self._points(holder, centers, range(len(centers)))
        result = plain(self._names["find_clusters"](data, numbered))
        return {"result": result, "labels": [plain(getattr(p, "cluster", None)) for p in data]}

    def means(self, holder: str, points: list[Any], labels: list[Any], k: int) -> Any:
        data = self._points(holder, points, labels)
        result = plain(self._names["calculate_cluster_centers"](data, k))
        return {"result": result, "points": plain(data)}

    def template(self, holder: str, points: list[Any], k: int, repeats: int | None) -> Any:
        data = self._points(holder, points)
        with self._overhearing() as heard:
            result = self._names[TEMPLATE](data, k, *([repeats] if repeats else []))
        # The histories may have any form, and any size.
        is_triple = isinstance(result, (tuple, list)) and len(result) == 3
        return {
            "result": [plain(result[0]), "...", "..."] if is_triple else plain(result),
            "points": plain(data),
            "assignments": heard["calls"],
            "lowest": heard["sum"],
            "overwritten": is_triple and plain(heard["centers"]) == plain(result[0]),
        }

    def plain(self, holder: str, points: list[Any], k: int, options: dict[str, int]) -> Any:
        data = _held(holder, points) if holder == "array" else [_held(holder, p) for p in points]
        return {"result": plain(self._names[PLAIN](data, k, **options)), "points": plain(data)}

    def _points(self, holder: str, rows: list[Any], labels: Iterable[Any] = ()) -> list[Any]:
        points = [self._names["Point"](_held(holder, row)) for row in rows]
        for index, label in enumerate(labels):
            points[index].cluster = label
        return points

    @contextmanager
    def _overhearing(self) -> Iterator[dict[str, Any]]:
        """The calls of find_clusters meanwhile, its lowest sum, and the very centres with it."""
        names = getattr(self._names[TEMPLATE], "__globals__", {})
        heard: dict[str, Any] = {"calls": 0, "sum": math.inf, "centers": None}
        original = names.get("find_clusters")

        if original is None:
            yield heard
            return

        @wraps(original)
        def find_clusters(*args: Any, **kwargs: Any) -> Any:
            result = original(*args, **kwargs)
            heard["calls"] += 1
            with suppress(Exception):
                if result[1] < heard["sum"]:
                    heard.update(sum=float(result[1]), centers=args[1])
            return result

        names["find_clusters"] = find_clusters
        try:
            yield heard
        finally:
            names["find_clusters"] = original

    def _place(self, function: Any) -> list[Any] | None:
        code = getattr(function, "__code__", None)
        if code is None or not self._loader.owns(code.co_filename):
            return None
        where = code.co_filename, code.co_firstlineno
        return [*where, linecache.getline(*where)]


def _held(holder: str, values: list[Any]) -> Any:
    if holder == "array":
        return importlib.import_module("numpy").array(values)
    return tuple(values) if holder == "tuple" else values
