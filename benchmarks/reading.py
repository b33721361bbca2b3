"""Loading simulated files of a million rows, beside pandas.read_csv."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from itertools import cycle, pairwise
from pathlib import Path

import numpy as np

from benchmarks.processes import peak_megabytes
from benchmarks.timing import Table, duration, hardware, times
from engine.preparing.options import ColumnOptions
from engine.preparing.prepare import prepare
from engine.reading.files import read_table
from engine.reading.options import FileOptions
from tui.commands import THREAD_VARIABLES

_ROWS, _COLUMNS = 1_000_000, 10
_PROCESSES, _LOADS = 3, 4
_SLOWEST, _LARGEST = 3, 4
"""The targets: times pandas' time, and for a clean file, times the file's size."""
_WARM_BYTES = 1_200_000_000

# Each file's number format, and its words for a missing value. With any, it has a class column too.
_FILES = {
    "4 decimals": ("%.4f", []),
    "17 digits": ("%.17g", []),
    "one digit": ("%d", []),
    "4 decimals, a class column, 1 % NA": ("%.4f", ["NA"]),
    "the same, 1 % NA or empty": ("%.4f", ["NA", ""]),
}


def _write(path: Path, form: str, missing: list[str]) -> None:
    rng, line = np.random.default_rng(0), ",".join([form] * _COLUMNS)
    is_messy, words = bool(missing), cycle(missing)
    with path.open("w") as file:
        file.write(",".join([*"abcdefghij", *["class"] * is_messy]) + "\n")
        for _ in range(_ROWS // 10_000):
            values = rng.normal(50, 20, (10_000, _COLUMNS))
            values = values % 5 + 1 if form == "%d" else values
            values[rng.random(values.shape) < 0.01 * is_messy] = np.nan
            ends = rng.choice([",red\n", ",green\n"] if is_messy else ["\n"], len(values))
            rows = (line % tuple(row) + end for row, end in zip(values.tolist(), ends, strict=True))
            file.write(re.sub("nan", lambda _: next(words), "".join(rows)))


def _load(path: str, reader: str) -> list[float]:
    """The times at its start, at each report of progress, and at its end."""
    marks = [time.process_time()]

    def progress(task: str, fraction: float) -> None:
        marks.append(time.process_time())

    if reader == "pandas":
        sys.modules["pandas"].read_csv(path)
    else:
        prepare(read_table(path, FileOptions(), progress), ColumnOptions(), None, progress)
    return [*marks, time.process_time()]


def _measure(path: str, reader: str) -> dict[str, float]:
    """Runs in a process of its own, so that the peak memory is this reader's."""
    if reader == "pandas":
        import_module("pandas")
    before, first = peak_megabytes(os.getpid()), _load(path, reader)
    megabytes = peak_megabytes(os.getpid()) - before
    # The first load also imports Arrow.
    loads = [first, *(_load(path, reader) for _ in range(_LOADS - 1))]
    return {
        "first": first[-1] - first[0],
        "seconds": min(marks[-1] - marks[0] for marks in loads),
        "pause": max(later - earlier for earlier, later in pairwise(first)),
        "megabytes": megabytes,
    }


def _best(path: Path, *readers: str) -> list[dict[str, float]]:
    """They take turns, so that each meets the same load."""

    def measured(reader: str) -> dict[str, float]:
        # A virtual machine gives idle memory back to its host, and is slow to get it again.
        # Without this, the second reader would gain from the memory that the first has just used.
        np.ones(_WARM_BYTES, np.uint8)
        command = [sys.executable, "-m", "benchmarks.reading", str(path), reader]
        return json.loads(subprocess.check_output(command))

    turns = [list(map(measured, readers)) for _ in range(_PROCESSES)]
    return [
        {name: min(run[name] for run in runs) for name in runs[0]}
        for runs in zip(*turns, strict=True)
    ]


def main() -> int:
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    headers = (
        *("file", "size", "groupup", "pandas", "times pandas' time", "on the first load"),
        *("memory", "longest without progress"),
    )
    table = Table(f"{_ROWS:,} rows of {_COLUMNS} numbers", headers)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        for name, (form, missing) in _FILES.items():
            _write(path, form, missing)
            size = path.stat().st_size / 1e6
            ours, theirs = _best(path, "groupup", "pandas")
            growth, speeds = ours["megabytes"] / size, []
            for load in ("seconds", "first"):
                ratio = ours[load] / theirs[load]
                speeds.append(table.judged(times(ratio), ratio <= _SLOWEST, f"{name}: too slow"))
            memory = f"{times(growth)} the file"
            # One digit takes two bytes in the file and eight as a number, so it cannot pass.
            if form != "%d" and not missing:
                memory = table.judged(memory, growth <= _LARGEST, f"{name}: too much memory")
            seconds = (duration(each["seconds"]) for each in (ours, theirs))
            pause = duration(ours["pause"])
            table.rows.append((name, f"{size:.0f} MB", *seconds, *speeds, memory, pause))
    print(hardware(), table.markdown(), *table.faults, sep="\n\n")
    return bool(table.faults)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(_measure(*sys.argv[1:])))
    else:
        sys.exit(main())
