"""Whatever a program does, it is reported with its line and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
import venv
from pathlib import Path

import pytest

from engine import GroupupError
from engine.checker import check_file, checking
from tests.planting import PROGRAMS, doing, edited

QUICK = 0.3


@pytest.fixture(autouse=True)
def without_the_long_checks(monkeypatch):
    """These tests are about getting an answer at all, which the first whole runs show."""
    for name in ("stable", "repeats"):
        monkeypatch.setitem(checking._WHOLE, name, lambda student: False)


@pytest.mark.parametrize(
    ("statement", "check", "words"),
    [
        ("centers = = 1", "syntax", "invalid syntax"),
        ("return return", "syntax", "invalid syntax"),
        ("data[99]", "error", "IndexError: list index out of range"),
        ("random.sample(data, 99)", "error", "ValueError"),
        ("raise NotImplementedError", "error", "NotImplementedError"),
        (
            "k_means_clustering_algorithm(data, 2, 1) if not changed else 0",
            "error",
            "RecursionError",
        ),
        ("raise SystemExit(0)", "exit", "SystemExit(0)"),
        ("import os; os._exit(0)", "exit", "status 0"),
        ("import ctypes; ctypes.string_at(0)", "exit", "SIGSEGV"),
        ("bytearray(2**31)", "memory", "1 GB"),
        ("while True: print('again' * 1000)", "time", "endless"),
        ("while True: find_clusters(data, centers)", "time", "endless"),
        ("import threading; threading.Event().wait()", "time", "endless"),
        ("sum(range(10**15))", "time", "endless"),
    ],
)
def test_a_failure_is_reported_with_the_students_line(tmp_path, statement, check, words):
    path = doing(tmp_path, statement)
    mistake = check_file(path, seconds=QUICK if check == "time" else 10).mistake
    assert (mistake.check, words in mistake.problem) == (check, True)
    if "Recursion" not in words:
        assert mistake.place.text == f"{statement}  # here"
        assert path.read_text().splitlines()[mistake.place.line - 1].endswith("# here")


def test_an_endless_loop_is_found_at_its_head_even_if_it_swallows_exceptions(tmp_path):
    loop = "try: find_clusters(data, centers)\n            except BaseException: pass"
    path = edited(tmp_path, "textbook", ("if not changed:\n                break", loop))
    mistake = check_file(path, seconds=QUICK).mistake
    assert (mistake.check, mistake.place.text) == ("time", "while True:")


@pytest.mark.parametrize(
    ("script", "check"), [("1 / 0", "error"), ("while True: pass", "time"), ("exit()", "exit")]
)
def test_a_failure_while_loading_is_reported(tmp_path, script, check):
    mistake = check_file(edited(tmp_path, "textbook", before=f"{script}\n"), seconds=QUICK).mistake
    assert (mistake.check, mistake.place.line) == (check, 1)


@pytest.mark.parametrize(
    "script",
    [
        "rows = open('absent.txt').read()\nprint(rows)",
        "import sys\nname = sys.argv[1]",
        "while True:\n    k_means_clustering_algorithm([Point([0, 0])], 1)",
        "for _ in range(10**12): pass",
        "raise SystemExit",
    ],
)
def test_script_code_is_left_out_where_it_says_nothing_of_the_functions(tmp_path, script):
    finding = check_file(edited(tmp_path, "textbook", after=f"{script}\n"), seconds=QUICK)
    assert finding.right
    assert "Script code from line" in finding.notes[0]


def test_what_the_functions_need_is_run_even_under_a_main_guard(tmp_path):
    script = (
        "def set_up():\n    global SOURCE\n    SOURCE = chance.Random(SETTINGS['seed'])\n"
        "if __name__ == '__main__':\n    import random as chance\n    SETTINGS = {}\n"
        "    SETTINGS['seed'] = int(open('seed.txt').read())\n    set_up()\n    1 / 0\n"
    )
    (tmp_path / "seed.txt").write_text("4")
    path = edited(tmp_path, "textbook", ("random.sample", "SOURCE.sample"), after=script)
    assert check_file(path).mistake is None


def test_modules_beside_the_file_load_and_the_folder_stays_as_it_was(tmp_path):
    script = "read_the_data = Point(open('absent.txt'))\n"
    edited(tmp_path, "textbook", after=script).rename(tmp_path / "engine.py")
    (tmp_path / "log.txt").write_text("mine")
    (tmp_path / "main.py").write_text(
        "from engine import *\n"
        "for name in ('log.txt', 'new.txt', __file__ + '.out'):\n    open(name, 'w').write('x')\n"
    )
    finding = check_file(tmp_path / "main.py")
    assert (finding.mistake, finding.notes) == (None, ())
    assert sorted(os.listdir(tmp_path)) == ["engine.py", "log.txt", "main.py"]
    assert (tmp_path / "log.txt").read_text() == "mine"


def test_an_endless_log_does_not_fill_the_disk(tmp_path):
    path = doing(tmp_path, "while True: open('log', 'a').write('x' * 2**20)")
    assert check_file(path, seconds=QUICK).mistake.place.text.endswith("# here")
    assert os.listdir(tmp_path) == ["clustering.py"]


def test_a_file_without_the_functions_is_wrong(tmp_path):
    (tmp_path / "empty.py").touch()
    assert "kmeans" in check_file(tmp_path / "empty.py").mistake.problem
    path = edited(tmp_path, "textbook", ("def k_means_clustering_algorithm", "def mine"))
    finding = check_file(path)
    assert (finding.passed[-1], finding.mistake.check) == ("means", "missing")


def test_a_python_without_numpy_checks_what_it_can_and_refuses_the_rest(tmp_path):
    venv.create(tmp_path / "bare", symlinks=True)
    python = str(tmp_path / "bare/bin/python")
    assert check_file(PROGRAMS / "textbook.py", python).right
    with pytest.raises(GroupupError, match=r"imports numpy.*--python"):
        check_file(PROGRAMS / "vectorised.py", python)


def test_no_choice_of_backend_opens_a_window(tmp_path, monkeypatch):
    library = tmp_path / "library/matplotlib"
    library.mkdir(parents=True)
    (library / "__init__.py").write_text("def use(name): raise RuntimeError('a window')")
    (library / "pyplot.py").write_text(
        "import os\nassert 'DISPLAY' not in os.environ\n"
        "def switch_backend(name): assert name == 'agg'\n"
        "def show(): raise RuntimeError('a window')\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(library.parent))
    monkeypatch.setenv("DISPLAY", "nowhere")
    plot = "import matplotlib.pyplot as plt; matplotlib.use('TkAgg'); plt.show()"
    assert check_file(doing(tmp_path, f"import matplotlib; {plot}")).mistake is None


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def spawning(folder, then=""):
    """A program that starts a daemon, and writes down both process ids and its working folder."""
    script = (
        "import os, subprocess\n"
        "daemon = subprocess.Popen(['sleep', '300'], start_new_session=True)\n"
        f"with open({str(folder / 'partial')!r}, 'w') as f:\n"
        "    f.write(f'/proc/{os.getpid()}\\n/proc/{daemon.pid}\\n{os.getcwd()}')\n"
        f"os.rename(f.name, {str(folder / 'traces')!r})\n{then}\n"
    )
    return edited(folder, "textbook", before=script)


def traces_left(folder):
    return [name for name in (folder / "traces").read_text().splitlines() if Path(name).exists()]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over a daemon")
def test_nothing_outlives_a_check(tmp_path):
    assert check_file(spawning(tmp_path)).right
    assert traces_left(tmp_path) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over a daemon")
def test_nothing_outlives_a_command_that_is_killed(tmp_path):
    path = spawning(tmp_path, "while True: pass")
    words = [sys.executable, "-m", "tui", "check", path, "--seconds", "600"]
    with subprocess.Popen(words, cwd=PROGRAMS.parents[1]) as command:
        try:
            wait_until((tmp_path / "traces").exists)
            assert len(traces_left(tmp_path)) == 3
        finally:
            command.send_signal(signal.SIGKILL)
    wait_until(lambda: not traces_left(tmp_path))
