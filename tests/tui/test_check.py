import json

import pytest

from tests.driving import command, command_json
from tests.planting import PROGRAMS, doing, edited

INTEGER_DIVISION = ("/ len(rows)", "// len(rows)")


def test_a_right_program_gets_status_0():
    outcome = command("check", PROGRAMS / "textbook.py")
    assert outcome.exit_code == 0
    assert outcome.stdout.split()[-2:] == ["is", "right."]
    answer = command_json("check", PROGRAMS / "textbook.py")
    assert (answer["right"], answer["mistake"], len(answer["passed"])) == (True, None, 9)


def test_a_mistake_is_shown_with_its_input_a_plot_and_a_hint(tmp_path):
    outcome = command("check", edited(tmp_path, "textbook", INTEGER_DIVISION))
    assert outcome.exit_code == 1
    for text in ("[[1, 2], [2, 5], [8, 7]]", "[[1, 3], [8, 7]]", "[[1.5, 3.5], [8, 7]]", "Hint"):
        assert text in outcome.stdout
    assert (outcome.stdout.count("●"), outcome.stdout.count("▲")) == (4, 2)
    assert max(map(len, outcome.stdout.splitlines())) <= 80


def test_json_and_text_say_the_same(tmp_path):
    path = edited(tmp_path, "textbook", INTEGER_DIVISION)
    outcome, text = command("check", path, "--json"), command("check", path, "--ascii").stdout
    mistake = json.loads(outcome.stdout)["mistake"]
    assert (outcome.exit_code, mistake["check"]) == (1, "means")
    assert all(mistake[key] in text for key in ("problem", "got", "expected"))
    assert f"line {mistake['place']['line']}" in text
    assert text.isascii()


@pytest.mark.parametrize("value", ["float('nan')", "1e300", "'text'", "None"])
def test_centres_that_cannot_be_plotted_are_still_reported(tmp_path, value):
    edit = ("sum(row[axis] for row in rows) / len(rows)", value)
    outcome = command("check", edited(tmp_path, "textbook", edit))
    assert (outcome.exit_code, "not the mean" in outcome.stdout) == (1, True)


def test_the_students_text_stays_text(tmp_path):
    statement = "print('\x1b[2J'); raise ValueError('\x1b]0;x\x07[/b][red]' + 'x' * 10**6)"
    outcome = command("check", doing(tmp_path, statement))
    assert "[/b][red]" in outcome.stdout
    assert not {"\x1b", "\x07"} & set(outcome.stdout + outcome.stderr)
    assert len(outcome.stdout) < 3000


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nowhere.py"], "no file to read at nowhere.py"),
        ([PROGRAMS], "no file to read"),
        ([PROGRAMS / "textbook.py", "--python", "/no/python"], "no Python at /no/python"),
        ([PROGRAMS / "textbook.py", "--python", "true"], "does not run as Python"),
        ([PROGRAMS / "textbook.py", "--seconds", "nan"], "seconds must be"),
    ],
)
def test_a_refusal_gets_status_2(words, cause):
    outcome = command("check", *words)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr


def test_a_missing_module_is_no_verdict_on_the_program(tmp_path):
    outcome = command("check", edited(tmp_path, "textbook", before="import absent_plots\n"))
    assert outcome.exit_code == 2
    assert "absent_plots" in outcome.stderr and "--python" in outcome.stderr


def test_the_help_says_that_the_file_is_run():
    assert "runs the file with your rights" in command("check", "--help").stdout
