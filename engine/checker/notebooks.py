"""A Jupyter notebook as one Python source."""

import ast
import json
import re
import warnings
from dataclasses import dataclass, field

_PYTHON_CELL = re.compile(r"%%(time|timeit|capture|writefile|file|prun)\b.*")
_MAGICS = (
    (r"^([ \t]*)%pylab\b.*", r"\1from pylab import *"),
    (r"^([ \t]*)%time[ \t]+", r"\1"),
    (r"^([ \t]*)([%!?]|\w+ *= *[%!]|[\w.]+\?+$|(pip|conda|cd|ls) ).*", r"\1pass"),
)


@dataclass
class Notebook:
    lines: list[str] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)
    """For each line, its code cell and its line in that cell, both from 1."""
    broken: list[int] = field(default_factory=list)
    """Cells that are not Python. They are left out, as a notebook runs on without them."""


def read_notebook(content: bytes) -> Notebook:
    """Raises ValueError if it is none."""
    try:
        cells = [cell for cell in json.loads(content)["cells"] if cell["cell_type"] == "code"]
        texts = ["".join(cell["source"]) for cell in cells]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError from error
    notebook = Notebook()
    for number, text in enumerate(texts, 1):
        code = _code(re.sub("\r\n?", "\n", text))
        if code is None:
            notebook.broken.append(number)
            continue
        for line, each in enumerate(code.split("\n"), 1):
            notebook.lines.append(each)
            notebook.places.append((number, line))
    return notebook


def _code(text: str) -> str | None:
    if text.lstrip().startswith("%%"):
        text, is_python = _PYTHON_CELL.subn("", text, count=1)
        if not is_python:
            return ""
    plain = text
    for pattern, replacement in _MAGICS:
        plain = re.sub(pattern, replacement, plain, flags=re.MULTILINE)
    # As it is first: a line of a long expression may begin with % too.
    return next(filter(_parses, (text, plain)), None)


def _parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
