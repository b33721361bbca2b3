"""Imports run one way, and start-up stays light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WIDGETS_AND_UP = (
    "tui.explorer.widgets",
    "tui.explorer.screens",
    "tui.explorer.app",
    "tui.commands",
    "tui.cli",
)
FORBIDDEN = {
    "engine": ("tui", "textual", "rich", "plotext", "click", "sklearn", "pandas"),
    "tui/plots": ("textual", *WIDGETS_AND_UP),
    "tui/report/tables.py": ("textual", *WIDGETS_AND_UP),
    "tui/explorer/playback.py": ("textual", "rich", *WIDGETS_AND_UP),
    "tui/explorer/runner.py": ("textual", *WIDGETS_AND_UP),
    "tui/widgets": WIDGETS_AND_UP[1:],
    "tui/screens": WIDGETS_AND_UP[3:],
    "tui/explorer/app.py": WIDGETS_AND_UP[3:],
}


def sources(place):
    path = ROOT / place
    files = sorted(path.rglob("*.py")) if path.is_dir() else [path]
    assert files
    return files


def nodes(file):
    return ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def imported(file):
    for node in nodes(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("place", FORBIDDEN)
def test_a_layer_imports_nothing_above_it(place):
    prefixes = tuple(f"{name}." for name in FORBIDDEN[place])
    found = [(f, m) for f in sources(place) for m in imported(f) if f"{m}.".startswith(prefixes)]
    assert found == []


def test_only_the_axes_import_plotext():
    assert [file.name for file in sources("tui") if "plotext" in imported(file)] == ["axes.py"]


def test_the_engine_never_prints():
    calls = [(f, n) for f in sources("engine") for n in nodes(f) if isinstance(n, ast.Call)]
    assert [file for file, call in calls if getattr(call.func, "id", "") == "print"] == []


def test_running_a_small_file_loads_no_heavy_library():
    script = (
        "import sys; from tui.cli import groupup\n"
        "groupup(['run', 'iris', '--json'], standalone_mode=False)\n"
        "print(sorted({'scipy', 'textual', 'plotext', 'rich'} & set(sys.modules)))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert ran.stdout.splitlines()[-1] == "[]"
