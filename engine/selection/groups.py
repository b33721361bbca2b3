"""The chain of tests that counts the groups, run on several resamples. See docs/verdict.md."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from engine.analysis.agreement import adjusted_rand, cross_table
from engine.data.arrays import Flags, Floats, Ints
from engine.data.distances import Space
from engine.methods.base import OUTLIER
from engine.methods.neighbours import neighbours
from engine.progress import Progress
from engine.selection import null_model
from engine.selection import thresholds as limit
from engine.selection.dips import Dip, neighbouring_dips, weakest
from engine.selection.gaps import dense_groups, is_sparse_between
from engine.selection.mixtures import Fitted, fit_one_cloud, gains, refit, search_mixtures
from engine.selection.sample import Resample, Sample

Test = Literal["", "dips", "overlap", "gaps", "modularity", "classes", "continuum"]
"""What found the groups; empty if nothing did. "continuum": classes, but no better than one."""
_NO_GAP = "No gap between neighbouring rows is wider than chance would make it."
_CURVED = "The rows form one connected shape, with no gap and no deep dip in it."


class Inference(NamedTuple):
    """One link in the chain of reasons."""

    title: str
    sentence: str


@dataclass(frozen=True, eq=False)
class Groups:
    rows: Ints
    """(m,) the rows of the judged data that were in the resample."""
    labels: Ints
    """(m,) their groups, from 0; -1 for an outlier."""
    test: Test = ""
    findings: tuple[Inference, ...] = ()
    counts: tuple[int, ...] = ()
    """The k of every resample, in rising order."""

    @property
    def k(self) -> int:
        return max(int(self.labels.max()) + 1, 1)

    def agreement(self, labels: Ints) -> float:
        """With a clustering of all the judged rows."""
        return agreement(self.labels, labels[self.rows])

    def noting(self, title: str, sentence: str) -> "Groups":
        return replace(self, findings=(*self.findings, Inference(title, sentence)))

    def found_by(self, test: Test, labels: Ints) -> "Groups":
        """With these labels instead, if they have more than one group."""
        labels = without_outliers(labels)
        return replace(self, labels=labels, test=test) if labels.max() > 0 else self


def count_groups(sample: Sample, progress: Progress) -> Groups:
    """The groups of the resample whose k is the median."""
    search, found = _search_for(sample, progress), list[Groups]()
    for seed in range(1, limit.MOST_RESAMPLES + 1):
        progress("resampling", seed / limit.MOST_RESAMPLES)
        found.append(search(sample.resample(seed, limit.RESAMPLED_SHARE)))
        if len(found) == limit.FEWEST_RESAMPLES and len({each.k for each in found}) == 1:
            break
    counts = sorted(each.k for each in found)
    typical = [each for each in found if each.k == counts[len(counts) // 2]]
    groups = replace(typical[0], counts=(*counts,))
    return _against_continuum(sample, groups) if groups.test == "classes" else groups


def _search_for(sample: Sample, progress: Progress) -> Callable[[Resample], Groups]:
    if sample.is_categorical:
        answers = null_model.answers_of(sample)
        return partial(_by_latent_classes, answers, null_model.search_classes(answers, progress))
    rows, columns = sample.values.shape
    graph, has_communities = Inference("", ""), False
    if columns > limit.MOST_DIMENSIONS and rows >= limit.FEW_ROWS:
        own, null = null_model.modularities(sample, progress)
        # In small data, chance alone gives more of a lead.
        has_communities = own - null > max(limit.MODULARITY_LEAD, 1 / math.sqrt(rows))
        graph = Inference(
            "Graph",
            f"Neighbouring rows form {'' if has_communities else 'no '}communities: their "
            f"modularity, a score for such grouping, is {own:.2f}, and {null:.2f} in simulated "
            "data without groups.",
        )
    # Leiden cannot see groups that are smaller than a row's neighbourhood, so few rows need both.
    mixtures = []
    if not has_communities or rows < limit.LEIDEN_ROWS:
        mixtures = search_mixtures(sample.whole.points, progress)

    def search(resample: Resample) -> Groups:
        fitted = refit(resample.points, mixtures, resample.places)
        groups, is_good = _by_dips(resample, fitted)
        if len(resample.rows) < limit.FEW_ROWS or columns == 1:
            return groups
        if columns <= limit.FEW_COLUMNS:
            return _by_gaps(resample, groups, is_good, fitted[:1], progress)
        if has_communities:
            labels = null_model.communities(resample, progress)
            found = _one_cloud(resample).found_by("modularity", labels).noting(*graph)
            found = found.noting("Clusters", f"Leiden's algorithm finds {found.k} communities.")
            return found if found.k > groups.k or not mixtures else groups
        groups = _by_overlap(resample, fitted, groups)
        return groups.noting(*graph) if graph.title and not groups.test else groups

    return search


def _by_latent_classes(answers: Floats, starts: list[Ints], resample: Resample) -> Groups:
    places = resample.places
    labels = null_model.best_classes(answers[places], [start[places] for start in starts])
    groups = _one_cloud(resample).found_by("classes", labels)
    model = f"A model of {groups.k} latent classes" if groups.test else "One latent class"
    sentence = f"{model} has the best BIC, a score that weighs fit against complexity."
    return groups.noting("Classes", sentence)


def _against_continuum(sample: Sample, groups: Groups) -> Groups:
    """Answers that follow one graded trait also fit several classes better than one."""
    own, null = null_model.class_gains(null_model.answers_of(sample), groups.k)
    simulated = "simulated answers with the same correlations and no groups"
    if own > limit.CLASSES_LEAD * null:
        return groups.noting(
            "Null model", f"The classes improve the fit clearly more than in {simulated}."
        )
    groups = groups.noting("Null model", f"Classes improve the fit about as much in {simulated}.")
    return replace(groups, test="continuum")


def _by_gaps(
    resample: Resample, groups: Groups, is_good: bool, best: list[Fitted], progress: Progress
) -> Groups:
    """The groups that gaps separate, unless a good mixture divides them at deep dips."""
    points, labels = resample.points, groups.labels
    near = neighbours(Space("euclidean", points), limit.NEIGHBOURS[-1], progress)
    dense = _one_cloud(resample).found_by("gaps", dense_groups(near, points.shape[1]))
    if not (dense.test or groups.test):
        return groups.noting("Gaps", _NO_GAP)
    if groups.k >= dense.k and _divides(labels, dense.labels):
        inner = weakest(neighbouring_dips(points, labels))[: groups.k - dense.k]
        # A mixture follows a curve by many components, each with a covariance of its own.
        may_curve = best[0].shape == "free" and without_outliers(best[0].labels).max() >= groups.k
        if not dense.test:  # Any two halves of a ring have a dip on a straight line.
            sides = ((labels == dip.pair[0], labels == dip.pair[1]) for dip in inner)
            sparse = (is_sparse_between(near, points.shape[1], *each) for each in sides)
            return dense.noting("Gaps", _CURVED) if may_curve and not any(sparse) else groups
        if not inner or (is_good and _are_real(inner, dense.k, may_curve)):
            return groups
    sentence = f"Gaps between neighbouring rows separate {dense.k} groups, of any shape."
    return dense.noting("Gaps", sentence)


def _are_real(inner: tuple[Dip, ...], groups: int, may_curve: bool) -> bool:
    """A mixture also cuts a curved group: into many pieces, or with only shallow dips between."""
    are_deep = np.median([dip.floor for dip in inner]) <= limit.DEEP
    return bool(are_deep and not (may_curve and len(inner) > groups))


def _by_dips(resample: Resample, mixtures: list[Fitted]) -> tuple[Groups, bool]:
    """The best mixture with dips between its components; and whether it fits nearly best of all."""
    points, none = resample.points, _one_cloud(resample)
    cloud, rows = fit_one_cloud(points), len(points)
    for mixture in mixtures:
        if not (groups := none.found_by("dips", mixture.labels)).test:
            continue
        dips = neighbouring_dips(points, groups.labels)
        is_good = mixture.icl > mixtures[0].icl - limit.GAIN_PER_GROUP * rows
        if _dips_suffice(dips, resample.points, mixture.fit > cloud, is_good):
            sentence = f"Dips in density separate {groups.k} groups of a Gaussian mixture."
            return groups.noting("Mixtures", sentence), is_good
    sentence = "No Gaussian mixture has dips in density between its groups."
    return none.noting("Mixtures", sentence), False


def _dips_suffice(dips: Iterator[Dip], points: Floats, beats_cloud: bool, is_good: bool) -> bool:
    """The worse a mixture fits, the more its dips must show."""
    rows, dimensions = points.shape
    has_shapes = 1 < dimensions <= limit.FEW_COLUMNS and rows >= limit.FEW_ROWS
    if not beats_cloud or (has_shapes and not is_good):
        return all(dip.z > limit.CERTAIN_Z and dip.floor <= limit.DEEP for dip in dips)
    if has_shapes:  # Here a few pairs may touch, if most are clearly apart.
        zs = [dip.z for dip in weakest(dips)]
        return bool(min(zs) > limit.LIKELY_Z or np.median(zs) > limit.CLEAR_Z)
    needed = limit.LIKELY_Z if is_good and rows >= limit.FEW_ROWS else limit.CLEAR_Z
    return all(dip.z > needed for dip in dips)


def _by_overlap(resample: Resample, mixtures: list[Fitted], groups: Groups) -> Groups:
    """More groups than dips separate, if each of them improves the fit enough."""
    gain, found = gains(resample.points, resample.values, mixtures), groups
    if groups.k in gain and max(gain.values()) > gain[groups.k] + limit.GAIN_PER_GROUP:
        ks = (k for k in gain if k >= max(groups.k, 2))
        k = max(ks, key=lambda k: gain[k] - k * limit.GAIN_PER_GROUP)
        found = groups.found_by("overlap", next(each for each in mixtures if each.k == k).labels)
    if found.k > groups.k:
        fewer = "one cloud" if groups.k == 1 else f"those {groups.k}"
        sentence = f"But {found.k} groups, of which some overlap, fit much better than {fewer}."
        return found.noting("Overlap", sentence)
    if groups.test:
        return groups
    return groups.noting(
        "Overlap", "No groups that overlap fit the data much better than one cloud."
    )


def _one_cloud(resample: Resample) -> Groups:
    return Groups(resample.rows, np.zeros(len(resample.rows), dtype=np.intp))


def _divides(labels: Ints, coarser: Ints) -> bool:
    """Whether these are the same groups as `coarser`, or parts of them."""
    table = cross_table(coarser, labels, (coarser.max() + 1, labels.max() + 1))
    return bool(table.max(axis=0).sum() >= (1 + limit.SAME_GROUPS) / 2 * table.sum())


def agreement(first: Ints, second: Ints) -> float:
    """The adjusted Rand index."""
    return adjusted_rand(cross_table(first, second, (first.max() + 1, second.max() + 1)))


def is_tiny(sizes: Ints) -> Flags:
    even = float(sizes[sizes > 0].mean())
    return sizes < max(limit.TINY_SHARE * even, min(limit.SMALLEST_GROUP, even / 2))


def without_outliers(labels: Ints) -> Ints:
    """Numbered from 0 again, with -1 for the clusters that are too small to be groups."""
    large = ~is_tiny(np.bincount(labels))
    return np.where(large, large.cumsum() - 1, OUTLIER)[labels]
