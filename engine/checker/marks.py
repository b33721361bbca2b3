"""A class's findings as a table of marks, as feedback, and in sum."""

from collections import Counter
from collections.abc import Iterator

from engine.checker.finding import CHECKS, Finding
from engine.wording import printable
from engine.writing.delimited import text_cell

_COLUMNS = ("file", "verdict", "passed", "failed", *CHECKS, "first_mistake", "confined", "feedback")


def marks_table(findings: list[Finding]) -> Iterator[str]:
    """Lines of CSV. A check is 1 if passed, 0 if failed, and empty if it could not be run."""
    yield "\ufeff" + ",".join(_COLUMNS) + "\r\n"  # By the mark, Excel knows UTF-8.
    for each in findings:
        passed = len(each.passed)
        cells = [printable(each.file), each.verdict, str(passed), str(len(each.checks) - passed)]
        cells += [str(int(each.checks[key])) if key in each.checks else "" for key in CHECKS]
        cells += [each.mistake.check if each.mistake else "", "yes" if each.confined else "no"]
        yield ",".join(text_cell(cell, ",") for cell in (*cells, feedback(each))) + "\r\n"


def feedback(finding: Finding) -> str:
    """For the student, as plain text."""
    lines = [f"Verdict: {finding.verdict}."]
    lines += [finding.reason] if finding.reason else []
    lines += [f"Called: {finding.called}"] if finding.called else []
    if finding.passed:
        lines.append(f"Passed: {'; '.join(CHECKS[key] for key in finding.passed)}.")
    for mistake in finding.mistakes:
        lines += ["", f"Wrong: {mistake.title}. {mistake.problem}"]
        for label, text in mistake.facts.items():
            lines += [f"{label}: {line}" for line in text.split("\n")]
        lines.append(f"Hint: {mistake.hint}")
    lines += [f"Note: {note}" for note in finding.notes]
    return "\n".join(map(printable, lines))


def commonest_mistakes(findings: list[Finding]) -> list[tuple[str, int]]:
    """Each student's first only: later ones often follow from it."""
    return Counter(each.mistake.title for each in findings if each.mistake).most_common()
