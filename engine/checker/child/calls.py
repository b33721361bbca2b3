"""The calls that groupup can ask for. Each returns plain values, and judges nothing."""

from __future__ import annotations

import base64
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path
from typing import Any

from .libraries import Libraries
from .limits import limit_space
from .loading import TEMPLATE, Loader
from .outline import Outline
from .statements import Statement
from .values import held, plain

_START_OF_A_HISTORY = 12
_MOST_RETURNED, _MOST_KEPT = 8, 10_000


class Calls:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._setups: dict[Any, list[Statement]] = {}
        self.libraries = Libraries()
        self.lines: set[Any] = set()
        """The student's lines that a traced call has run."""
        sys.meta_path.insert(0, self.libraries)

    def load(self, files: dict[str, str], main: str, confined: bool) -> dict[str, Any]:
        for name, content in files.items():
            path = self._loader.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        limit_space(confined)
        self._loader.load(self._loader.folder / main)
        self._names, self._outline = self._loader.names, Outline(self._loader)
        statements = self._loader.statements
        return {
            "entries": self._outline.entries(),
            "first_skipped": self._loader.first_skipped,
            "lacking": self._loader.lacking,
            "bound": sorted({name for s in statements for name in s.binds | s.sets_globals}),
            "installed": [name for name in ("numpy", "pandas") if importlib.util.find_spec(name)],
        }

    def distance(self, form: str, points: list[Any]) -> Any:
        one, other = self._points(form, points)
        return plain(one.sq_distance(other))

    def assign(self, form: str, points: list[Any], centers: list[Any], before: list[Any]) -> Any:
        data = self._points(form, points, before)
        numbered = self._points(form, centers, range(len(centers)))
        result = plain(self._names["find_clusters"](data, numbered))
        return {"result": result, "labels": [plain(getattr(p, "cluster", None)) for p in data]}

    def means(self, form: str, points: list[Any], labels: list[Any], k: int) -> Any:
        data = self._points(form, points, labels)
        result = plain(self._names["calculate_cluster_centers"](data, k))
        return {"result": result, "points": plain(data)}

    def template(self, form: str, points: list[Any], k: int, repeats: int | None) -> Any:
        data = self._points(form, points)
        in_order = list(data)
        with self._counting() as assignments:
            result = self._names[TEMPLATE](data, k, *([repeats] if repeats else []))
        is_triple = isinstance(result, (tuple, list)) and len(result) == 3
        histories = [plain(each, _START_OF_A_HISTORY) for each in result[1:]] if is_triple else []
        return {
            "result": [plain(result[0]), *histories] if is_triple else plain(result),
            "points": plain(data),
            "left": [plain(getattr(point, "cluster", None)) for point in in_order],
            "assignments": len(assignments),
        }

    def program(
        self, form: str, name: str, steps: list[Any], pinned: Any, values: Any, traced: bool
    ) -> Any:
        """Make `steps`: a function, or a class and then its methods. See `calling.Call`."""
        roles = {*pinned.values(), *(each[1] for _, arguments in steps for each in arguments)}
        given = {role: self._value(role, form, values) for role in roles}
        self._set_up(name, {variable: given[role] for variable, role in pinned.items()})
        found: dict[str, Any] = {}
        with self._tracing(traced):
            if name in self._outline.loops:
                exec(self._outline.loops[name].code, self._names)
            for index, (step, arguments) in enumerate(steps):
                function = getattr(found["object"], step) if index else self._names[step]
                ordered = [given[role] for _, role, by_name in arguments if not by_name]
                named = {key: given[role] for key, role, by_name in arguments if by_name}
                key = "object" if len(steps) > 1 and not index else "result"
                if index > 1 and step == "predict":
                    with suppress(Exception):  # It may take one point at a time.
                        found["predicted"] = function(*ordered, **named)
                else:
                    found[key] = function(*ordered, **named)
        found.update((role, given[role]) for role in ("points", "centers") if role in given)
        found["globals"] = {
            key: self._names.get(key) for key in sorted(self._outline.written(name))
        }
        if "object" in found:
            kept = {**vars(type(found["object"])), **getattr(found["object"], "__dict__", {})}
            found["object"] = {key: kept[key] for key in kept if not key.startswith("__")}
        return {key: _in_parts(value) for key, value in found.items()}

    def mislead(self, on: bool) -> None:
        self.libraries.misled = on

    def _set_up(self, name: str, pinned: dict[str, Any]) -> None:
        """Every call is as the script's first: what an earlier one left in globals is gone."""
        key = name, *pinned
        if key not in self._setups:
            self._setups[key] = self._outline.setup(name, set(pinned))
        for each in self._setups[key]:
            for variable in () if each.defines else each.binds:
                self._names.pop(variable, None)
        for each in self._setups[key]:
            self._names.update(pinned)
            if not (getattr(each.node, "decorator_list", None) and "numba" in sys.modules):
                self._loader.attempt(each, self._names)
        self._names.update(pinned)

    def _value(self, role: str, form: str, values: dict[str, Any]) -> Any:
        if role in ("points", "centers"):
            form = "array" if (role, form) == ("centers", "frame") else form
            return held(form, values[role], self._names)
        if role == "csv":
            lines = (",".join(map(str, row)) + "\n" for row in values["points"])
            Path("points.csv").write_text("".join(lines))
            return "points.csv"
        return values[role] if role in values else self._names[role[1:]]

    def _points(self, form: str, rows: list[Any], labels: Iterable[Any] = ()) -> list[Any]:
        points = [self._names["Point"](held(form, [row], self._names)[0]) for row in rows]
        for index, label in enumerate(labels):
            points[index].cluster = label
        return points

    @contextmanager
    def _tracing(self, on: bool) -> Iterator[None]:
        def note(frame: Any, event: str, _: Any) -> Any:
            if not self._loader.owns(frame.f_code.co_filename):
                return None
            self.lines.add((frame.f_code.co_filename, frame.f_lineno))
            return note

        self.lines = set()
        sys.settrace(note if on else None)
        try:
            yield
        finally:
            sys.settrace(None)

    @contextmanager
    def _counting(self) -> Iterator[list[None]]:
        """An item for each call of find_clusters meanwhile."""
        names = getattr(self._names[TEMPLATE], "__globals__", {})
        calls: list[None] = []
        original: Any = names.get("find_clusters")

        def find_clusters(*args: Any, **kwargs: Any) -> Any:
            calls.append(None)
            return original(*args, **kwargs)

        names["find_clusters"] = original and wraps(original)(find_clusters)
        try:
            yield calls
        finally:
            names["find_clusters"] = original


def _in_parts(value: Any) -> Any:
    """Each part is cut short on its own, so that a long history does not crowd out the rest."""
    if isinstance(value, tuple) and len(value) <= _MOST_RETURNED:
        return [plain(part, fields=True) for part in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        parts = [plain(part, _MOST_KEPT, fields=True) for part in value.values()]
        return {"keys": list(value), "values": parts}
    return plain(value, fields=True)
