"""How often the verdict is right on simulated data: python -m benchmarks.calibration"""

import argparse
import runpy
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import mean

from benchmarks import simulated_groups
from benchmarks.simulated_groups import Case
from engine import suggest

# The thresholds were tuned on seeds below this.
FIRST_UNTUNED_SEED = 1200


@dataclass(frozen=True)
class Trial:
    family: str
    rows: int
    true_k: int
    k: int
    separate: bool
    """Called clear or likely."""
    seconds: float


def run_trials(battery: Callable[[int], Iterable[Case]], seeds: range) -> list[Trial]:
    trials = []
    for seed in seeds:
        for _, family, values, true_k in battery(seed):
            start = time.process_time()
            found = suggest(values)
            seconds, separate = time.process_time() - start, found.strength in ("clear", "likely")
            trials.append(Trial(family, len(values), true_k, found.k or 1, separate, seconds))
    return trials


def table(trials: list[Trial]) -> str:
    families: dict[tuple[bool, str], list[Trial]] = defaultdict(list)
    for trial in trials:
        families[trial.true_k > 1, trial.family].append(trial)
    families[False, "**all without groups**"] = [trial for trial in trials if trial.true_k == 1]
    lines = [
        "| simulated family | has groups | sets | groups claimed, % | as clear or likely, % "
        "| exact k, % | k too high, % |",
        "|---|---|--:|--:|--:|--:|--:|",
    ]
    for (grouped, family), members in sorted(families.items(), key=lambda item: item[0][0]):
        outcomes = [(t.k > 1, t.separate, t.k == t.true_k, t.k > t.true_k) for t in members]
        shares = [f"{100 * mean(column):.1f}" for column in zip(*outcomes, strict=True)]
        cells = [
            family,
            "yes" if grouped else "no",
            str(len(members)),
            *shares[: 4 if grouped else 2],
        ]
        if members:
            lines.append(f"| {' | '.join(cells + [''] * (7 - len(cells)))} |")
    rows = max(trial.rows for trial in trials)
    seconds = [trial.seconds for trial in trials if trial.rows == rows]
    timing = f"{mean(seconds):.2f} s on average, {max(seconds):.2f} s at most"
    return "\n".join([*lines, "", f"CPU time for {rows:,} rows: {timing}."])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds to run")
    parser.add_argument("--first-seed", type=int, default=FIRST_UNTUNED_SEED)
    parser.add_argument(
        "--battery",
        metavar="FILE.py",
        help="run this module's battery(seed), which yields (name, family, data, true k)",
    )
    options = parser.parse_args()
    battery = simulated_groups.battery
    if options.battery:
        battery = runpy.run_path(options.battery)["battery"]
    print(table(run_trials(battery, range(options.first_seed, options.first_seed + options.seeds))))


if __name__ == "__main__":
    main()
