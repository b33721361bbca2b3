"""A k-means is found in any usual shape, and what is not understood is not called wrong."""

import pytest

from engine.checker import check_file
from tests.planting import quick_checks, saved, shapes  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_checks")
SHAPES = shapes()
ONE_START = SHAPES["k_first.py"][0]
# name: the source, and what is said of it
NOT_UNDERSTOOD = {
    "empty": ("", "defines no function"),
    "prints": (f"{ONE_START.replace('return piles', 'return print(piles)')}", "It returned None"),
    "own columns": ("def kmeans(table, k):\n    return table['income']", "line 2: return table"),
    "own file": ("def kmeans(points, k):\n    open('iris.csv')", "needs a file"),
    "single numbers": (
        "import random\ndef kmeans(values, k):\n    means = random.sample(values, k)\n"
        "    for value in values:\n        gaps = [abs(value - mean) for mean in means]",
        "single numbers",
    ),
    "own size": (
        "def kmeans(points, k):\n    return [points[i] for i in range(150)]",
        "IndexError",
    ),
    "python 2": ("def kmeans(points, k):\n    print k", "Python 2"),
    "only a start": (
        "def choose(points, k):\n    out = []\n    for _ in range(k): out.append(points[_])\n"
        "    return out",
        "Tried choose(points, k)",
    ),
    "rescales": (
        f"{ONE_START}\ndef kmeans(points, k):\n    tops = [max(c) for c in zip(*points)]\n"
        "    rows = [[v / top for v, top in zip(p, tops)] for p in points]\n"
        "    return [[rows.index(row) for row in pile] for pile in gather(k, rows)]",
        "rescales",
    ),
}


@pytest.mark.parametrize("name", SHAPES)
def test_a_right_program_of_each_shape_is_right(tmp_path, monkeypatch, name):
    monkeypatch.setattr("engine.checker.student._SERIES_SECONDS", 0.05)
    finding = check_file(saved(tmp_path / name, SHAPES[name][0]))
    assert (finding.mistake, finding.reason) == (None, None)
    assert {"stable", "iris"} <= set(finding.passed)


@pytest.mark.parametrize("name", SHAPES)
def test_a_wrong_program_of_each_shape_is_wrong(tmp_path, name):
    source, edit, check = SHAPES[name]
    assert check_file(saved(tmp_path / name, source, edit)).mistake.check == check


@pytest.mark.parametrize("name", NOT_UNDERSTOOD)
def test_what_is_not_understood_gets_no_verdict(tmp_path, name):
    source, words = NOT_UNDERSTOOD[name]
    finding = check_file(saved(tmp_path / "work.py", source))
    assert (finding.right, finding.mistake) == (None, None)
    assert words in finding.reason


def test_code_for_two_coordinates_is_told_that_it_cannot_do_iris(tmp_path):
    edit = "        for thing in stuff: =>         for thing in stuff:\n            x, y = thing"
    finding = check_file(saved(tmp_path / "work.py", ONE_START, edit))
    assert "stable" in finding.passed and "two coordinates only" in finding.mistake.problem


def test_a_named_function_is_checked_in_place_of_the_likeliest(tmp_path):
    path = saved(
        tmp_path / "work.py", f"{ONE_START}\ndef kmeans(points, k): return [0] * len(points)"
    )
    assert check_file(path).mistake.check == "clusters"
    assert check_file(path, function="gather").called.startswith("gather(k, points)")
    assert "defines gather and kmeans" in check_file(path, function="other").reason


def test_a_place_in_a_notebook_is_a_cell_and_its_line(tmp_path):
    path = saved(tmp_path / "work.ipynb", "%pwd\n-----\ndef kmeans(points, k):\n    1 / 0")
    assert str(check_file(path).mistake.place) == "work.ipynb, cell 2, line 2: 1 / 0"
