"""Simulated data. A generator's fields are its settings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Column, Table
from engine.settings import Settings, setting

_CATEGORIES = (
    "personal benefit",
    "importance of work",
    "received feedback",
    "available resources",
    "development possibilities",
)
_RESPONDENTS = 300
_ANSWERS_PER_SCORE = 6
_ANSWER_NOISE = 0.35
_TYPES = {
    "thriving": (0.5, 0.6, 0.5, 0.45, 0.6),
    "overstretched": (-0.1, 0.65, -0.1, -0.6, 0.1),
    "detached": (-0.3, -0.4, -0.45, 0.3, -0.5),
}


@dataclass(frozen=True)
class Generator(Settings, ABC):
    data_seed: int = setting(
        int, 0, "Data seed", "Another seed simulates other data.", minimum=0, maximum=2**32 - 1
    )

    @abstractmethod
    def columns(self, rng: np.random.Generator) -> list[Column]: ...

    def table(self, name: str) -> Table:
        return Table(name, tuple(self.columns(np.random.default_rng(self.data_seed))))


def _number_columns(values: Floats, names: Sequence[str] = ()) -> list[Column]:
    names = names or [f"x{index + 1}" for index in range(values.shape[1])]
    return list(map(Column, names, values.T))


def _class_column(codes: Ints, names: Sequence[str]) -> Column:
    return Column.of_words("class", [names[code] for code in codes])


def _of_groups(groups: dict[str, Floats]) -> list[Column]:
    codes = np.repeat(np.arange(len(groups)), [len(points) for points in groups.values()])
    return [*_number_columns(np.vstack(list(groups.values()))), _class_column(codes, list(groups))]


@dataclass(frozen=True)
class Blobs(Generator):
    """Centres uniform in [0, 10]^d, with 100 to 300 normal points around each."""

    blobs: int = setting(int, 4, "Blobs", "How many centres to simulate.", minimum=1, maximum=100)
    dimensions: int = setting(
        int, 2, "Dimensions", "How many columns to simulate.", minimum=1, maximum=100
    )
    spread: float = setting(
        float, 0.8, "Spread", "Each blob's standard deviation.", positive=True, maximum=100
    )

    def columns(self, rng: np.random.Generator) -> list[Column]:
        centers = rng.uniform(0, 10, (self.blobs, self.dimensions))
        codes = np.repeat(np.arange(self.blobs), rng.integers(100, 301, self.blobs))
        points = rng.normal(centers[codes], self.spread)
        names = [f"blob {index + 1}" for index in range(self.blobs)]
        return [*_number_columns(points), _class_column(codes, names)]


@dataclass(frozen=True)
class _TwoCurves(Generator):
    points: int = setting(
        int, 600, "Points", "How many rows to simulate.", minimum=10, maximum=1_000_000
    )
    noise: float = setting(
        float, 0.05, "Noise", "How far points stray from their curve.", minimum=0, maximum=10
    )

    @abstractmethod
    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        """Each curve's x and y at these fractions of its length."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = np.arange(self.points) % 2
        curves = self.curves(np.linspace(0, 1, self.points))
        first, second = (np.column_stack(curve) for curve in curves.values())
        points = rng.normal(np.where(codes[:, None], second, first), self.noise)
        return [*_number_columns(points), _class_column(codes, list(curves))]


class Moons(_TwoCurves):
    """Two half circles that reach into each other."""

    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        x, y = np.cos(np.pi * along), np.sin(np.pi * along)
        return {"upper": (x, y), "lower": (1 - x, 0.5 - y)}


class Rings(_TwoCurves):
    """One circle inside another."""

    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        x, y = np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)
        return {"outer": (x, y), "inner": (x / 2, y / 2)}


@dataclass(frozen=True)
class BindingSites(Generator):
    """Copies of two made-up DNA motifs, with some letters changed at random."""

    mutation: float = setting(
        float, 0.2, "Mutation", "The chance that a letter is drawn anew.", minimum=0, maximum=1
    )

    def columns(self, rng: np.random.Generator) -> list[Column]:
        motifs = np.array([list("TCACGTGA"), list("ACGGTAGC")])
        codes = rng.integers(2, size=600)
        letters = motifs[codes]
        mutated = rng.random(letters.shape) < self.mutation
        letters[mutated] = rng.choice(list("ACGT"), mutated.sum())
        sites = Column.of_words("site", ["".join(row) for row in letters])
        return [sites, _class_column(codes, ["motif 1", "motif 2"])]


class Densities(Generator):
    """Two dense groups close together, and a sparse one. No single eps of DBSCAN finds all."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        angles, radii = rng.uniform(0, 2 * np.pi, 100), 3 * np.sqrt(rng.random(100))
        wide = np.column_stack([7 + radii * np.cos(angles), radii * np.sin(angles)])
        upper, lower = (rng.normal((0, y), 0.11, (200, 2)) for y in (0.45, -0.45))
        return _of_groups({"upper": upper, "lower": lower, "wide": wide})


class Stripes(Generator):
    """Three long bands with stray points, which single linkage takes for clusters."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        def band(y: float) -> Floats:
            points = np.column_stack([rng.uniform(0, 10, 200), rng.normal(y, 0.15, 200)])
            points[:2, 0] = rng.uniform(-3, -1.5), rng.uniform(11.5, 13)
            return points

        return _of_groups({"low": band(0), "middle": band(1.6), "high": band(3.2)})


class Spirals(Generator):
    """Two arms that wind around each other."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        turns = np.pi * np.sqrt(np.linspace(0.3, 7, 300))
        arm = np.column_stack([turns * np.cos(turns), turns * np.sin(turns)])
        return _of_groups({"one arm": rng.normal(arm, 0.3), "other arm": rng.normal(-arm, 0.3)})


class Cells(Generator):
    """Six types of cell in 60 genes. Each type varies along a few directions of its own."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = np.repeat(np.arange(6), [260, 200, 140, 100, 60, 40])
        means, directions = rng.normal(6, 0.75, (6, 60)), rng.normal(0, 0.6, (6, 3, 60))
        states = rng.normal(size=(len(codes), 1, 3))
        levels = rng.normal(means[codes] + (states @ directions[codes])[:, 0], 0.7)
        genes = _number_columns(levels.round(2), [f"gene {gene + 1}" for gene in range(60)])
        return [*genes, _class_column(codes, [f"type {letter}" for letter in "ABCDEF"])]


class Ovals(Generator):
    """Two long clouds side by side, which k-means cuts across, and a round one that overlaps."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        steep = rng.normal(size=(200, 2)) @ [[2.3, 1.1], [-0.2, 0.4]]
        flat = rng.normal(size=(200, 2)) @ [[2.2, 0.3], [-0.05, 0.35]] + (1.5, -2)
        ball = rng.normal((-2.2, 1.6), 0.65, (100, 2))
        return _of_groups({"steep": steep, "flat": flat, "round": ball})


class Commuters(Generator):
    """Three kinds of commuter, in numbers and categories. Categories have no mean."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = rng.choice(3, 300, p=[0.3, 0.4, 0.3])

        def amounts(name: str, usual: list[float], spread: float) -> Column:
            return Column(name, np.rint(np.take(usual, codes) * rng.lognormal(0, spread, 300)))

        def answers(name: str, usual: list[str], rare: list[str]) -> Column:
            any_answer = rng.choice(usual + rare, len(codes))
            given = np.where(rng.random(len(codes)) < 0.75, np.take(usual, codes), any_answer)
            return Column.of_words(name, given.tolist())

        return [
            amounts("age", [24, 44, 36], 0.15),
            amounts("minutes", [18, 30, 55], 0.22),
            answers("goes by", ["bicycle", "car", "train"], ["bus"]),
            answers("lives in", ["shared flat", "house", "flat"], []),
            answers("lunch", ["canteen", "packed", "cafe"], ["skipped"]),
            _class_column(codes, ["student", "driver", "rail rider"]),
        ]


def _scores(opinions: Floats, rng: np.random.Generator) -> list[Column]:
    """Each opinion is asked about six times, on a Likert scale of five levels."""
    felt = rng.normal(opinions[:, :, None], _ANSWER_NOISE, (*opinions.shape, _ANSWERS_PER_SCORE))
    answers = np.clip(np.round(felt * 2) / 2, -1, 1)
    return _number_columns(answers.mean(axis=2).round(3) + 0.0, _CATEGORIES)


class RespondentTypes(Generator):
    """A staff questionnaire: five scores in [-1, 1], each the mean of six answers."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = rng.choice(len(_TYPES), _RESPONDENTS, p=(0.45, 0.3, 0.25))
        opinions = rng.normal(np.array(list(_TYPES.values()))[codes], 0.17)
        return [*_scores(opinions, rng), _class_column(codes, list(_TYPES))]


class Continuum(Generator):
    """Everyone lies somewhere between content and discontent, on all five scores at once."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        contentment = rng.normal(0.1, 0.35, (_RESPONDENTS, 1))
        return _scores(rng.normal(contentment, 0.15, (_RESPONDENTS, len(_CATEGORIES))), rng)
