"""Imports run one way, and start-up stays light."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from engine.methods import METHODS

ROOT = Path(__file__).parents[1]
# From the bottom up: a room imports only itself and those before it.
ROOMS = [
    *(f"engine.{name}" for name in ("errors", "progress", "wording", "notebook", "settings")),
    *(f"engine.{name}" for name in ("data", "stats", "reading", "preparing", "methods")),
    *(f"engine.{name}" for name in ("analysis", "selection", "writing", "samples", "checker")),
    *(f"engine.{name}" for name in ("recipe", "options", "api")),
    "engine",
    "engine.lessons",
    "engine.estimators",
    *(f"tui.{name}" for name in ("terminal", "views", "session", "report")),
    *(f"tui.explorer.{name}" for name in ("keys", "messages", "widgets", "screens")),
    *(f"tui.explorer.{name}" for name in ("drawing_keeper", "guide", "app")),
    *(f"tui.{name}" for name in ("commands", "cli", "launch", "__main__")),
]
NO_LIBRARY = {
    "engine": ("textual", "rich", "plotext", "click", "sklearn", "pandas", "polars", "matplotlib"),
    "tui/views": ("textual", "click"),
    "tui/report": ("textual", "click"),
    "tui/session": ("textual", "click"),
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


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_of(file): file for top in ("engine", "tui") for file in sources(top)}


def ours(file):
    """The project's modules that a file imports, also inside functions and for types."""
    names = (name if name in MODULES else name.rpartition(".")[0] for name in imported(file))
    return {name for name in names if name in MODULES}


def room_of(module):
    inside = (room for room in ROOMS if room != "engine" and f"{module}.".startswith(f"{room}."))
    return next(inside, module)


def test_every_module_has_a_room():
    roomless = {module for module in MODULES if room_of(module) not in ROOMS}
    assert roomless == {"tui", "tui.explorer"}
    assert not any(ours(MODULES[package]) for package in roomless)


@pytest.mark.parametrize("room", ROOMS)
def test_a_room_imports_nothing_above_it(room):
    inside = {module: file for module, file in MODULES.items() if room_of(module) == room}
    above = ROOMS[ROOMS.index(room) + 1 :]
    assert inside
    assert [(m, o) for m, file in inside.items() for o in ours(file) if room_of(o) in above] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: ours(file) - {module} for module, file in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


@pytest.mark.parametrize("place", NO_LIBRARY)
def test_a_room_keeps_clear_of_the_libraries_above_it(place):
    found = [(f, m) for f in sources(place) for m in imported(f)]
    found = [(f, m) for f, m in found if (f.name, m[:7]) != ("estimators.py", "sklearn")]
    assert [(f, m) for f, m in found if m.partition(".")[0] in NO_LIBRARY[place]] == []


def test_only_the_methods_and_the_choice_among_them_name_one():
    names = {word for method in METHODS.values() for word in (method.__name__, method.name)}
    # A sample or a lesson opens with a method, and the checker looks for a student's own kmeans.
    may = tuple(f"engine.{room}" for room in ("methods", "samples", "lessons", "checker"))
    may += ("engine.selection", "engine.estimators")
    files = [
        file for name, file in MODULES.items() if name != "engine" and not name.startswith(may)
    ]
    words = [(f, getattr(n, "id", getattr(n, "value", ""))) for f in files for n in nodes(f)]
    # "auto" is also a word for sizes and settings.
    asking = [(f.name, w) for f, w in words if isinstance(w, str) and w in names - {"auto"}]
    assert asking == []


def test_only_the_axes_import_plotext():
    assert [file.name for file in sources("tui") if "plotext" in imported(file)] == ["axes.py"]


def test_the_engine_never_prints():
    calls = [(f, n) for f in sources("engine") for n in nodes(f) if isinstance(n, ast.Call)]
    assert [file for file, call in calls if getattr(call.func, "id", "") == "print"] == []


@pytest.mark.parametrize("words", [["iris"], ["moons", "-k", "2"], ["wine", "-k", "4"]])
def test_running_a_small_file_loads_no_heavy_library(words):
    script = (
        "import sys; from tui.cli import groupup\n"
        f"groupup(['run', *{words}, '--json'], standalone_mode=False)\n"
        "print(sorted({'scipy', 'textual', 'plotext', 'rich'} & set(sys.modules)))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert ran.stdout.splitlines()[-1] == "[]"


def test_a_first_run_on_iris_needs_no_masked_arrays():
    script = (
        "import sys; from tui.cli import groupup\n"
        "groupup(['run', 'iris', '-k', '3', '--json'], standalone_mode=False)\n"
        "print('numpy.ma' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT)
    assert ran.stdout.splitlines()[-1] == "False"


def test_no_two_classes_share_a_name():
    # The estimators must have scikit-learn's names.
    files = [file for name, file in MODULES.items() if name != "engine.estimators"]
    names = Counter(n.name for f in files for n in nodes(f) if isinstance(n, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []
