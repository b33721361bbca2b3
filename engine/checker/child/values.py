"""Points in the form that a program takes them, and its answers as plain values."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Number
from types import ModuleType
from typing import Any

_LONGEST_TEXT = 60
_DEEPEST = 6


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
        parts = []
        for part in item:
            if next(allowance, None) is None:
                break
            parts.append(convert(part, depth + 1))
        return parts

    return convert(value, 0)


def held(form: str, rows: list[Any], names: dict[str, Any]) -> Any:
    """`form` is one of those below, or a class of the student's, with * if it takes x and y."""
    rows = [list(row) for row in rows]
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
