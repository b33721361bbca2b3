"""A class on one server: python -m benchmarks.classroom [--students N] [--seconds S]

Every student opens iris at once, then changes k every 5 to 15 seconds and watches the animation.
The terminal emulators run on the same cores, so the figures err on the slow side.
"""

import argparse
import os
import random
import selectors
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from benchmarks import openssh
from benchmarks.processes import compiled, cpu_seconds, share_megabytes
from tests.driving import PATIENCE, Terminal

CORES = 2
TARGET_SECONDS = 0.3
PAUSE_SECONDS = (5, 15)
CLUSTERS = (2, 6)


class Student:
    def __init__(self, terminal: Terminal, seed: int) -> None:
        self.terminal, self._random = terminal, random.Random(seed)
        self.k = 3
        self.due = float("inf")
        self.pressed_at: float | None = time.monotonic()
        self.waits: list[float] = []
        """Until the screen showed the run asked for: first the opening one, then each change."""

    def sit_down(self) -> None:
        self.due = time.monotonic() + self._random.uniform(0, sum(PAUSE_SECONDS) / 2)

    def press(self) -> None:
        steps = [step for step in (-1, 1) if CLUSTERS[0] <= self.k + step <= CLUSTERS[1]]
        step = self._random.choice(steps)
        self.k += step
        # Timed from when the key was due, so that a late benchmark cannot flatter the result.
        self.pressed_at, self.due = self.due, self.due + self._random.uniform(*PAUSE_SECONDS)
        self.terminal.type("+" if step > 0 else "-")

    def palette(self) -> None:
        self.terminal.read(0)
        top = self.terminal.emulator.buffer[0]
        # The heading names the new k in the same frame as the run's first step.
        if self.pressed_at and f"k = {self.k}" in "".join(top[x].data for x in range(80)):
            self.waits.append(time.monotonic() - self.pressed_at)
            self.pressed_at = None


def attend(students: list[Student], finished: Callable[[], bool]) -> None:
    with selectors.DefaultSelector() as selector:
        for student in students:
            selector.register(student.terminal.master, selectors.EVENT_READ, student)
        while not finished():
            for ready, _ in selector.select(0.005):
                ready.data.palette()
            for student in students:
                if student.pressed_at:
                    assert time.monotonic() < student.pressed_at + 4 * PATIENCE, "no answer"
                elif student.due <= time.monotonic():
                    student.press()


def attend_for(students: list[Student], seconds: float) -> None:
    end = time.monotonic() + seconds
    attend(students, lambda: time.monotonic() >= end)


def attend_until_answered(students: list[Student]) -> None:
    for student in students:
        student.due = float("inf")
    attend(students, lambda: not any(student.pressed_at for student in students))


def cut_off(students: list[Student]) -> str:
    for student in students:
        student.terminal.type("r")  # So that each is at work.
    for student in students:
        student.terminal.hang_up()
    cut = time.monotonic()
    while (left := sum(s.terminal.process.poll() is None for s in students)) and (
        time.monotonic() < cut + PATIENCE
    ):
        time.sleep(0.01)
    return f"{left} left running after {time.monotonic() - cut:.2f} s"


def lesson(size: int, seconds: float, env: dict[str, str]) -> dict[str, str]:
    with ExitStack() as room:
        began = time.monotonic()
        # Without a controlling terminal, a process gets no SIGHUP.
        students = [
            Student(room.enter_context(Terminal("iris", env=env, controlling=seat % 2)), seat)
            for seat in range(size)
        ]
        pids = [student.terminal.process.pid for student in students]
        attend_until_answered(students)
        opening = time.monotonic() - began
        attend_for(students, 6)  # The opening animation.
        cpu = sum(map(cpu_seconds, pids))
        for student in students:
            student.sit_down()
        attend_for(students, seconds)
        cores = (sum(map(cpu_seconds, pids)) - cpu) / seconds
        attend_until_answered(students)
        memory = sum(map(share_megabytes, pids))
        waits = np.array([wait for student in students for wait in student.waits[1:]])
        middle, high = np.percentile(waits, [50, 95]) * 1000
        return {
            f"{size} explorers started at once": f"all plotting after {opening:.0f} s",
            f"Key to screen, {len(waits)} changes of k": (
                f"median {middle:.0f} ms, 95th percentile {high:.0f} ms, "
                f"slowest {waits.max() * 1000:.0f} ms"
            ),
            f"Within {TARGET_SECONDS * 1000:.0f} ms (the aim is 95 %)": (
                f"{np.mean(waits <= TARGET_SECONDS) * 100:.1f} %"
            ),
            "CPU in use": f"{cores:.2f} of {len(os.sched_getaffinity(0))} cores",
            "Memory": f"{memory:,.0f} MB, or {memory / size:.0f} MB a student",
            "All connections cut, half without SIGHUP": cut_off(students),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    with compiled() as env:
        rows = lesson(arguments.students, arguments.seconds, env)
        rows["Through OpenSSH, with the client killed"] = openssh.trial(env)
    print("| | measured |\n|---|---|")
    for name, measured in rows.items():
        print(f"| {name} | {measured} |")


if __name__ == "__main__":
    main()
