"""Right programs pass, and planted mistakes get the right diagnosis."""

from itertools import chain, combinations

import numpy as np
import pytest
from scipy.cluster.vq import vq

from engine.checker import CHECKS, cases, check_class, check_file
from tests.engine.checker.planting import PROGRAMS, edited, quick_checks  # noqa: F401

pytestmark = pytest.mark.usefixtures("quick_checks")

SAMPLE = "random.sample(data, k_clusters)"
MOVE = "centers = calculate_cluster_centers(data, k_clusters)"
KEEP = "if squares < lowest:"
SQUARE = "(self.coordinates[axis] - other.coordinates[axis]) ** 2"
START = 'best, lowest = None, float("inf")'

# name: the check that fails, words of the hint, and the edits
IN_THE_TEMPLATE = {
    "square root": ("distance", "its square", ("return total", "return total ** 0.5")),
    "two dimensions": ("distance", "left out", ("range(len(self.coordinates))", "range(2)")),
    "last dimension only": ("distance", "left out", ("total +=", "total =")),
    "no squares": ("distance", "Pythagoras", (SQUARE, f"abs({SQUARE[:-5]})")),
    "least not updated": (
        "assignment",
        "nearest so far",
        ("least, nearest = distance, index", "least, nearest = 1e9, index"),
    ),
    "least starts low": (
        "assignment",
        "start as",
        ('least = float("inf")', "least, nearest = 999, 0"),
    ),
    "farthest": (
        "assignment",
        "nearest",
        ('least = float("inf")', "least = -1"),
        ("distance < least", "distance > least"),
    ),
    "cluster off by one": ("assignment", "store", ("enumerate(centers)", "enumerate(centers, 1)")),
    "flag of the last point": ("changed", "later point", ("changed or nearest", "nearest")),
    "flag always set": ("changed", "came in with", ("changed = False", "changed = True")),
    "sum of the last point": (
        "sum_of_squares",
        "last point",
        ("squares += least", "squares = least"),
    ),
    "sum of distances": ("sum_of_squares", "their squares", ("+= least", "+= least ** 0.5")),
    "sum not reset": (
        "sum_of_squares",
        "start from 0",
        ("    squares = 0\n", "    global squares\n"),
        ("import random", "import random\nsquares = 0"),
    ),
    "flag and sum swapped": (
        "result",
        "order",
        ("return changed, squares", "return squares, changed"),
    ),
    "integer division": ("means", "fractions", ("/ len(rows)", "// len(rows)")),
    "divided by all points": ("means", "divide by", ("/ len(rows)", "/ len(data)")),
    "not divided": ("means", "divide by", ("/ len(rows)", "")),
    "unfinished": ("result", "finished", (START, f"return [], [], []\n    {START}")),
    "nothing returned": ("result", "finished", ("return best", "pass")),
    "data moved": (
        "result",
        "share",
        (
            MOVE,
            "for c, new in zip(centers, calculate_cluster_centers(data, k_clusters)):\n"
            "                c.coordinates = new.coordinates",
        ),
    ),
    "left in the last repeat's clusters": (
        "final_clusters",
        "Assign them again",
        ("    find_clusters(data, best[0])\n", ""),
    ),
    "no histories": ("histories", "every iteration", ("return best", "return best[0], [], [[]]")),
    "never moved": ("stable", "stop", ("if not changed", "if True")),
    "means dropped": ("stable", "where they began", (MOVE, f"new_{MOVE}")),
    "histories first": ("result", "centres first", ("return best", "return best[::-1]")),
    "means for three": ("error", "left without points", (MOVE, MOVE.replace("k_clusters", "3"))),
    "one round": ("stable", "higher limit", ("while True", "for _ in range(1)")),
    "one repeat": ("repeats", "all repeats run", ("range(n_repeats)", "range(1)")),
    "always ten repeats": ("repeats", "how often", ("range(n_repeats)", "range(10)")),
    "same start": ("repeats", "new random", (SAMPLE, "random.Random(1).sample(data, k_clusters)")),
    "last repeat": ("repeats", "remembered", ("lowest = squares", "pass")),
    "worst repeat": (
        "repeats",
        "lowest sum",
        (START, "best, lowest = None, 0"),
        (KEEP, "if squares > lowest:"),
    ),
    "better than the one before": (
        "repeats",
        "remembered",
        ("            lowest = squares\n", ""),
        ("    find_clusters(data, b", "        lowest = squares\n    find_clusters(data, b"),
    ),
    "best overwritten": (
        "repeats",
        "later repeat",
        (START, f"{START}\n    centers = []"),
        (f"centers = {SAMPLE}", f"centers[:] = {SAMPLE}"),
        (MOVE, MOVE.replace("centers =", "centers[:] =")),
    ),
}
IN_PLAIN_KMEANS = {
    "last dimension left out": (
        "distance",
        "left out",
        ("** 2).sum", "** 2)[..., :-1].sum"),
    ),
    "largest difference": ("stable", "Test your distance", ("** 2).sum(", "** 2).max(")),
    "stops on a guess": ("stable", "loop stop", ("range(100)", "'four'")),
    "no squares": (
        "distance",
        "Pythagoras",
        ("((points[:, None] - centers) ** 2)", "abs(points[:, None] - centers)"),
    ),
    "integer division": ("means", "fractions", (".mean(axis=0)", ".mean(axis=0) // 1")),
    "medians": (
        "means",
        "medians",
        ("points[labels == j].mean(axis=0)", "np.median(points[labels == j], axis=0)"),
    ),
    "divided by all points": ("means", "divide by", (".mean(axis=0)", ".sum(0) / len(points)")),
    "mean of all coordinates": ("means", "its own", (".mean(axis=0)", ".mean() + 0 * points[0]")),
    "one cluster": ("clusters", "k different", ("return best", "return best * 0")),
    "labels of NaN": ("result", "assigned", ("return best", "return best * np.nan")),
    "five rounds": ("stable", "higher limit", ("range(100)", "range(5)")),
    "last repeat": ("repeats", "lowest sum", (KEEP, "if True:")),
    "worst of ten": (
        "repeats",
        "which result",
        (", restarts=10", ""),
        ("restarts", "10"),
        ("None, np.inf", "None, 0"),
        (KEEP, "if squares > lowest:"),
    ),
}
PLANTED = [
    pytest.param(program, check, words, edits, id=f"{program}: {name}")
    for program, mistakes in (("textbook", IN_THE_TEMPLATE), ("vectorised", IN_PLAIN_KMEANS))
    for name, (check, words, *edits) in mistakes.items()
]
HARMLESS = {
    "centres in reverse": [("return best", "return best[0][::-1], *best[1:]")],
    "data shuffled in place": [(SAMPLE, "random.shuffle(data) or data[:k_clusters]")],
    "ties at random": [("distance < least", "(distance, random.random()) < (least, 0.5)")],
    "at most twenty rounds": [("while True", "for _ in range(20)")],
    "ten repeats at least": [("range(n_repeats)", "range(max(n_repeats, 10))")],
    "a seed for each repeat": [(SAMPLE, "random.Random(_).sample(data, k_clusters)")],
    "empty clusters seeded anew": [
        (SAMPLE, "random.choices(data, k=k_clusters)"),
        (
            "        axes =",
            "        rows = rows or [random.choice(data).coordinates]\n        axes =",
        ),
        ("                break", f"                {MOVE}\n                break"),
    ],
}


@pytest.mark.parametrize("program", ["chatty", "vectorised", "one_start"])
def test_differently_written_right_programs_pass(monkeypatch, program):
    monkeypatch.setattr("engine.checker.discover.program._SERIES_SECONDS", 0.1)
    finding = check_file(PROGRAMS / f"{program}.py")
    assert finding.mistake is None
    assert "stable" in finding.passed
    assert ("repeats" in finding.passed) == (program != "one_start")


@pytest.mark.parametrize("change", HARMLESS)
def test_a_harmless_change_passes_every_check(tmp_path, change):
    finding = check_file(edited(tmp_path, "textbook", *HARMLESS[change]))
    assert finding.right and {*CHECKS} - {*finding.passed} <= {"empty_cluster"}


@pytest.mark.parametrize(("program", "check", "words", "edits"), PLANTED)
def test_a_planted_mistake_is_diagnosed(tmp_path, program, check, words, edits):
    mistake = check_file(edited(tmp_path, program, *edits)).mistake
    assert mistake.check == check
    assert words in mistake.hint
    assert mistake.given and mistake.diagrams
    assert check == "error" or mistake.got != mistake.expected


@pytest.mark.parametrize(
    "answer", ["centers", "((points[:, None] - centers) ** 2).sum(2).argmin(1)"]
)
def test_a_program_that_never_iterates_gets_marks_only_for_what_it_showed(tmp_path, answer):
    (tmp_path / "work.py").write_text(
        "import numpy as np\ndef kmeans(points, k):\n"
        f"    centers = points[np.random.permutation(len(points))[:k]]\n    return {answer}"
    )
    (finding,) = check_class([tmp_path], trust=True)
    assert finding.checks == {"result": True, "clusters": True, "stable": False, "iris": False}


def test_one_cluster_earns_no_mark_for_converging_and_a_small_mistake_keeps_the_others(tmp_path):
    edited(tmp_path, "vectorised", ("return best", "return best * 0")).rename(tmp_path / "a.py")
    edited(tmp_path, "vectorised", ("range(100)", "range(10)"))
    one_cluster, ten_iterations = check_class([tmp_path], trust=True)
    assert one_cluster.passed == ("result",)
    assert [key for key, passed in ten_iterations.checks.items() if not passed] == ["stable"]
    assert {"own_work", "repeats", "empty_cluster", "iris"} <= set(ten_iterations.passed)


def test_joining_the_farthest_centre_earns_no_mark_for_converging(tmp_path):
    (tmp_path / "work.py").write_text("""
import numpy as np
def kmeans(X, k):
    at = X[np.random.choice(len(X), k, replace=False)]
    for _ in range(40):
        labels = ((X[:, None] - at) ** 2).sum(2).argmax(1)
        at = np.array([X[labels == j].mean(0) if j in labels else at[j] for j in range(k)])
    return labels
""")
    (finding,) = check_class([tmp_path], trust=True)
    assert finding.passed == ("result", "clusters") and "nearest" in finding.mistake.hint


def test_the_first_of_two_mistakes_is_shown_on_the_smallest_input(tmp_path):
    edits = ("changed or nearest", "nearest"), ("/ len(rows)", "// len(rows)")
    finding = check_file(edited(tmp_path, "textbook", *edits))
    assert (finding.passed, finding.mistake.check) == (("distance", "assignment"), "changed")
    assert len(finding.mistake.diagrams[0].points) == 2


@pytest.mark.parametrize(
    ("edits", "line"),
    [
        ([("while True", "for _ in range(10)")], "for _ in range(10):"),
        ([("while True", "for _ in range(1, 11)")], "for _ in range(1, 11):"),
        (
            [
                ("while True", "for _ in range(CAP)"),
                ("import random", "import random\n" + "dict(width=2)\n" * 9 + "CAP = 10"),
            ],
            "CAP = 10",
        ),
    ],
)
def test_a_low_iteration_limit_is_named_with_its_line(tmp_path, edits, line):
    mistake = check_file(edited(tmp_path, "textbook", *edits)).mistake
    assert (mistake.check, mistake.place.text) == ("stable", line)
    assert "limit of 10 iterations" in mistake.problem


def test_stopping_when_the_sum_barely_falls_is_a_note(tmp_path):
    stop = "if not changed or squares > before * (1 - 0.01):\n                break\n"
    edits = [("if not changed:\n                break\n", f"{stop}            before = squares\n")]
    edits += [("        while True:", "        before = float('inf')\n        while True:")]
    finding = check_file(edited(tmp_path, "textbook", *edits))
    assert finding.right and "Lower its tolerance" in finding.notes[0]


def test_an_endless_loop_when_a_cluster_empties_is_wrong_and_an_exception_is_noted(tmp_path):
    path = edited(tmp_path, "vectorised", ("for _ in range(100)", "while True"))
    mistake = check_file(path, seconds=0.5).mistake
    assert (mistake.check, mistake.place.text) == ("empty_cluster", "while True:")
    finding = check_file(PROGRAMS / "textbook.py")
    assert finding.right and "When a cluster empties" in finding.notes[-1]


@pytest.mark.parametrize("arguments", ["points, centers", "k=centers, data=points"])
def test_only_an_answer_taken_from_a_library_is_refused(tmp_path, arguments):
    library = "from scipy.cluster.vq import kmeans2\n"
    start = "points[generator.choice(points.shape[0], k, replace=False)]"
    edits = (start, f"{start}; kmeans2({arguments})"), ("restarts=10", "restarts=1")
    path = edited(
        tmp_path, "vectorised", edits[0], ("range(restarts)", "[1]"), edits[1], before=library
    )
    assert "own_work" in check_file(path).passed
    path.write_text(f"{library}def kmeans(points, k):\n    return kmeans2(points, k, minit='++')")
    assert check_file(path).mistake.check == "own_work"


def from_every_start(points, k):
    """The number of moves and the final sum of squares, with SciPy assigning the points."""
    for start in combinations(points, k):
        centers, moves = np.array(start), 0
        while True:
            labels, distances = vq(points, centers)
            assert len(set(labels)) == k
            moved = np.array([points[labels == j].mean(axis=0) for j in range(k)])
            if np.array_equal(moved, centers):
                break
            centers, moves = moved, moves + 1
        yield moves, round((distances**2).sum(), 6)


def test_no_start_empties_a_cluster_or_takes_long():
    fixed = [cases.SIX, cases.SLOW, *map(cases.one_to_spare, (2, 3, 4))]
    for case in chain(fixed, cases.TRAPS, cases.scatters()):
        assert max(moves for moves, _ in from_every_start(*case)) < 20


def test_the_odds_of_a_start_are_as_the_checks_assume():
    slow = [moves for moves, _ in from_every_start(*cases.SLOW)]
    assert np.mean(np.array(slow) >= 13) > 0.7
    for case in (cases.SIX, cases.RECTANGLE, *cases.rectangles(50)):
        sums = [total for _, total in from_every_start(*case)]
        assert 0.5 <= sums.count(min(sums)) / len(sums) <= 2 / 3
