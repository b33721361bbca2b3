"""The data that is timed: simulated here, or read from a folder of benchmark sets."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.data.arrays import Floats, Ints, group_means


@dataclass(frozen=True, eq=False)
class Labelled:
    name: str
    points: Floats
    classes: Ints
    """(n,) from 0; -1 for noise."""

    @property
    def k(self) -> int:
        return int(self.classes.max()) + 1

    @property
    def centers(self) -> Floats:
        return group_means(self.points, self.classes, self.k)


def around(name: str, centers: Floats, classes: Ints, deviation: float) -> Labelled:
    return Labelled(name, np.random.default_rng(1).normal(centers[classes], deviation), classes)


def blobs(rows: int, width: int, k: int, deviation: float = 1) -> Labelled:
    """Normal groups around centres that are uniform in [-10, 10]^d."""
    rng = np.random.default_rng(0)
    return around("blobs", rng.uniform(-10, 10, (k, width)), rng.integers(k, size=rows), deviation)


def crowded_plane(rows: int) -> Floats:
    return blobs(rows, 2, 8, 0.5).points


def eight_columns(rows: int) -> Floats:
    return blobs(rows, 8, 8, 0.5).points


def simulated_sets() -> list[Labelled]:
    """Few groups and many, overlapping ones, unequal ones, many columns, and many rows."""
    rng = np.random.default_rng(0)

    def grid(name: str, across: int, sizes: list[int], gap: float, jitter: float) -> Labelled:
        places = np.column_stack(np.divmod(np.arange(len(sizes)), across))
        centers = gap * (places + rng.uniform(-jitter, jitter, places.shape))
        return around(f"simulated_{name}", centers, np.repeat(np.arange(len(sizes)), sizes), 1)

    wide = rng.normal(0, 2, (40, 32))
    return [
        grid("three", 2, [1000] * 3, 2.5, 0.1),
        grid("twenty", 5, [150] * 20, 6, 0.2),
        grid("fifty", 7, [150] * 50, 6, 0.2),
        grid("overlapping", 4, [330] * 15, 3.8, 0.15),
        grid("unequal", 3, [2000] * 3 + [100] * 5, 16, 0.1),
        around("simulated_wide", wide, np.arange(8000) % 40, 1),
        grid("hundred", 10, [1000] * 100, 4, 0),
    ]


def read_sets(folder: Path) -> list[Labelled]:
    """Classes are numbered from 1 in the files, and 0 is noise."""
    sets = []
    for path in sorted(folder.glob("*.data.gz")):
        name = path.name.removesuffix(".data.gz")
        classes = np.loadtxt(folder / f"{name}.labels0.gz", dtype=np.intp) - 1
        sets.append(Labelled(name, np.loadtxt(path, ndmin=2), classes))
    if not sets:
        raise FileNotFoundError(f"{folder} has no file named NAME.data.gz")
    return sets


def shape(points: Floats) -> str:
    return f"{len(points):,} × {points.shape[1]}"


def same_groups(these: Ints, those: Ints) -> bool:
    """Whether two labellings differ in their numbering at most."""
    pairs = np.unique(np.column_stack([these, those]), axis=0)
    return len(pairs) == len(np.unique(these)) == len(np.unique(those))
