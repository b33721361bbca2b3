"""The calls that groupup can ask for. Each returns plain values, and judges nothing."""

from __future__ import annotations

import ast
import base64
import importlib
import importlib.util
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import wraps
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any

from .limits import limit_space
from .loading import TEMPLATE, Inventory, Loader
from .stand_ins import Libraries
from .statements import Statement

_START_OF_A_HISTORY = 12
_MOST_RETURNED, _MOST_KEPT = 8, 10_000
_LONGEST_TEXT = 60
_DEEPEST = 6


class Calls:
    def __init__(self, loader: Loader, libraries: Libraries) -> None:
        self._loader, self._libraries = loader, libraries
        self._setups: dict[Any, list[Statement]] = {}
        self.lines: set[Any] = set()
        """The student's lines that a traced call has run."""

    def load(self, files: dict[str, str], main: str, confined: bool) -> dict[str, Any]:
        for name, content in files.items():
            path = self._loader.folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(base64.b64decode(content))
        limit_space(confined)
        self._loader.load(self._loader.folder / main)
        self._names, self._inventory = self._loader.names, Inventory(self._loader)
        statements = self._loader.statements
        return {
            "entries": self._inventory.entries(),
            "first_skipped": self._loader.first_skipped,
            "missing": self._loader.missing,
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

    def template(self, form: str, points: list[Any], k: int, n: int) -> Any:
        """`n` is the number of repeats; 0 leaves it out."""
        data = self._points(form, points)
        in_order = list(data)
        names, assignments = getattr(self._names[TEMPLATE], "__globals__", {}), 0
        find_clusters: Any = names.get("find_clusters")

        def counted(*args: Any, **kwargs: Any) -> Any:
            nonlocal assignments
            assignments += 1
            return find_clusters(*args, **kwargs)

        names["find_clusters"] = find_clusters and wraps(find_clusters)(counted)
        try:
            result = self._names[TEMPLATE](data, k, *([n] if n else []))
        finally:
            names["find_clusters"] = find_clusters
        is_triple = isinstance(result, (tuple, list)) and len(result) == 3
        histories = [plain(each, _START_OF_A_HISTORY) for each in result[1:]] if is_triple else []
        return {
            "result": [plain(result[0]), *histories] if is_triple else plain(result),
            "points": plain(data),
            "left": [plain(getattr(point, "cluster", None)) for point in in_order],
            "assignments": assignments,
        }

    def program(
        self, form: str, name: str, steps: list[Any], pinned: Any, values: Any, traced: bool
    ) -> Any:
        """Call `steps`: a function, or a class and then its methods. See `discover.calls`."""
        roles = {*pinned.values(), *(each[1] for _, arguments in steps for each in arguments)}
        given = {role: self._value(role, form, values) for role in roles}
        self._set_up(name, {variable: given[role] for variable, role in pinned.items()})
        found: dict[str, Any] = {}
        self.lines = set()
        sys.settrace(self._record_line if traced else None)
        try:
            if name in self._inventory.loops:
                exec(self._inventory.loops[name].code, self._names)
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
        finally:
            sys.settrace(None)
        found.update((role, given[role]) for role in ("points", "centers") if role in given)
        found["globals"] = {
            key: self._names.get(key) for key in sorted(self._inventory.written(name))
        }
        if "object" in found:
            kept = {**vars(type(found["object"])), **getattr(found["object"], "__dict__", {})}
            found["object"] = {key: kept[key] for key in kept if not key.startswith("__")}
        return {key: _in_parts(value) for key, value in found.items()}

    def mislead(self, on: bool) -> None:
        self._libraries.misled = on

    def _set_up(self, name: str, pinned: dict[str, Any]) -> None:
        """Reset the globals to what they are when the script first calls `name`."""
        key = name, *pinned
        if key not in self._setups:
            self._setups[key] = self._inventory.setup(name, set(pinned))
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
            return in_form(form, values[role], self._names)
        if role == "csv":
            lines = (",".join(map(str, row)) + "\n" for row in values["points"])
            Path("points.csv").write_text("".join(lines))
            return "points.csv"
        if role.startswith(":"):
            return ast.literal_eval(role[1:])
        return values[role] if role in values else self._names[role[1:]]

    def _points(self, form: str, rows: list[Any], labels: Iterable[Any] = ()) -> list[Any]:
        points = [self._names["Point"](in_form(form, [row], self._names)[0]) for row in rows]
        for index, label in enumerate(labels):
            points[index].cluster = label
        return points

    def _record_line(self, frame: Any, event: str, _: Any) -> Any:
        if not self._loader.owns(frame.f_code.co_filename):
            return None
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self._record_line


def _in_parts(value: Any) -> Any:
    """Each part has its own size limit, so that a long history does not push out the rest."""
    if isinstance(value, tuple) and len(value) <= _MOST_RETURNED:
        return [plain(part, fields=True) for part in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        parts = [plain(part, _MOST_KEPT, fields=True) for part in value.values()]
        return {"keys": list(value), "values": parts}
    return plain(value, fields=True)


def plain(value: Any, most: int = 60_000, fields: bool = False) -> Any:
    """`value` as numbers, texts and lists, cut short after `most` of them.

    With `fields`, a mapping or an object is {"keys": ..., "values": ...}. Without, a mapping is its
    values and a Point its coordinates.
    """
    allowance = iter(range(most))

    def convert(item: Any, depth: int) -> Any:
        if isinstance(item, ModuleType) or callable(item):
            return None
        if not fields:
            item = getattr(item, "coordinates", item)
        if hasattr(item, "iloc"):
            item = item.values
        if hasattr(item, "tolist"):
            item = item.tolist()
        if item is None or type(item) is bool or (type(item) is int and abs(item) < 2**63):
            return item
        if isinstance(item, str):
            return item[:_LONGEST_TEXT]
        if isinstance(item, Number):
            with suppress(TypeError, OverflowError):
                return float(item)  # type: ignore[arg-type]
        if fields and not isinstance(item, Iterable):
            slots = {name: getattr(item, name, None) for name in getattr(item, "__slots__", ())}
            item = getattr(item, "__dict__", slots) or item
        if not isinstance(item, Iterable) or depth >= _DEEPEST:
            return f"<{type(item).__name__}>"
        if isinstance(item, Mapping):
            keys = list(item)
            with suppress(TypeError):
                keys = sorted(keys) if not all(isinstance(key, str) for key in keys) else keys
            values = convert([item[key] for key in keys], depth)
            return {"keys": convert(keys, depth), "values": values} if fields else values
        # Nested lists share one limit on items. Python 3.7's zip has no `strict`.
        return [convert(part, depth + 1) for part, _ in zip(item, allowance)]  # noqa: B905

    return convert(value, 0)


def in_form(form: str, rows: list[Any], names: dict[str, Any]) -> Any:
    """The rows in one of the forms below, or as a class of the student's (* if it takes x, y)."""
    if form == "list":
        return rows
    if form == "tuple":
        return [tuple(row) for row in rows]
    if form == "numbers":
        return [row[0] for row in rows]
    if form in ("array", "matrix"):
        return getattr(importlib.import_module("numpy"), f"as{form}")(rows)
    if form == "frame":
        return importlib.import_module("pandas").DataFrame(rows)
    kind = names[form.rstrip("*")]
    return [kind(*row) if form.endswith("*") else kind(row) for row in rows]
