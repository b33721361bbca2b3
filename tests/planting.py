"""Students' programs for the checker's tests: right ones, and small edits of them."""

from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")
IN_THE_LOOP = "            if not changed:\n"


def edited(folder, program, *edits, before="", after=""):
    """A copy of a right program in which each (old, new) of `edits` is replaced once."""
    text = (PROGRAMS / f"{program}.py").read_text(encoding="utf-8")
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    path = folder / "clustering.py"
    path.write_text(before + text + after, encoding="utf-8")
    return path


def doing(folder, statement):
    """The textbook program with `statement` in its inner loop, on a line that ends in # here."""
    return edited(
        folder, "textbook", (IN_THE_LOOP, f"            {statement}  # here\n{IN_THE_LOOP}")
    )
