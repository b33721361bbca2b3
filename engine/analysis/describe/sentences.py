"""A sentence for each cluster, drawn from its numbers."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.analysis.consensus import alphabet
from engine.analysis.describe.profiles import Profile
from engine.analysis.report import Report
from engine.data.arrays import Floats, Ints
from engine.data.rows import row_names
from engine.wording import count, listing, number, percent

# Cohen's medium and small effects, in standard deviations.
MARKED, SLIGHT = 0.5, 0.2
# A sentence with more names than this, each way, is no longer read at a glance.
_NAMED = 3
# A cluster this much narrower or wider than the data differs in that, as rings do.
_NARROW, _WIDE = 0.8, 1.1
_LONGEST_SEQUENCE = 40
_REGIONS = (
    *("top left", "top", "top right"),
    *("left", "middle", "right"),
    *("bottom left", "bottom", "bottom right"),
)


def share_of_rows(rows: int, total: int) -> str:
    """A few rows are counted, and nearly all are not rounded up to all."""
    if rows == total:
        return "All rows"
    if 0.01 <= rows / total <= 0.99 and rows > 1:
        return f"{percent(rows / total, 0)} of rows"
    return count(rows, "row") if rows < total / 2 else f"All but {count(total - rows, 'row')}"


def cluster_sentences(
    report: Report, profiles: Sequence[Profile], typical: Sequence[Ints]
) -> tuple[str, ...]:
    clusters = range(report.result.clusters)
    if not profiles:
        names = row_names(report.data, np.array([rows[0] for rows in typical], dtype=np.intp))
        traits = [f"gathered around {names[c]}{_mostly(report, c)}" for c in clusters]
    elif len(clusters) == 1:
        traits = ["one cluster, with no other to set it against"]
    elif shape := report.data.image_shape:
        regions = _regions(profiles, shape)
        traits = [_picture(regions[c]) + _mostly(report, c) for c in clusters]
    elif alphabet(report.data):
        traits = [_sequence(profiles, c) for c in clusters]
    else:
        traits = [_traits(profiles, c, figures=False) for c in clusters]
        alike = Counter(traits)
        traits = [
            _traits(profiles, c, figures=True) if alike[words] > 1 else words
            for c, words in enumerate(traits)
        ]
    return tuple(
        f"{share_of_rows(int(size), len(report.data))}: {words}."
        for size, words in zip(report.sizes, traits, strict=True)
    )


def quoted(profile: Profile) -> str:
    return profile.name if profile.wording == profile.name else f'"{profile.wording}"'


def _traits(profiles: Sequence[Profile], cluster: int, figures: bool) -> str:
    """With `figures`, the centre is given too: words alone did not tell two clusters apart."""
    ranked = sorted(profiles, key=lambda profile: -abs(profile.departures[cluster]))
    numeric = [profile for profile in ranked if profile.commonest is None]
    telling = _telling_categories(profiles, cluster)
    marked = [each for each in numeric if abs(each.departures[cluster]) >= MARKED]
    slight = [each for each in numeric if SLIGHT <= abs(each.departures[cluster]) < MARKED]
    if len(marked) > 1 or telling:  # There is enough to say without them.
        slight = []
    clauses = []
    for degree, named in (("", marked), ("a little ", slight)):
        sides: dict[str, list[str]] = {}
        for profile in named:
            figure = f" ({number(profile.values[cluster], 3)})" if figures else ""
            side = "high" if profile.departures[cluster] > 0 else "low"
            sides.setdefault(side, []).append(quoted(profile) + figure)
        for side, names in sides.items():
            clauses.append(f"{degree}{side} on {_several(names, len(profiles), figures)}")
    if telling:
        clauses.append(f"most often {listing(telling[:_NAMED])}")
    elif clauses and len(marked) <= 1 and len(marked + slight) < len(profiles):
        clauses.append("otherwise near the mean")  # Every other column is within SLIGHT of it.
    if clauses:
        has_list = any(" and " in clause for clause in clauses[:-1])
        return ("; " if len(clauses) > 2 or has_list else ", ").join(clauses)
    if not numeric:
        return "much like the data as a whole"
    width = np.mean([profile.widths[cluster] for profile in numeric if profile.widths.any()] or 1)
    manner = "gathered close to" if width < _NARROW else "near"
    manner = "spread widely around" if width > _WIDE else manner
    centre = f" ({quoted(numeric[0])} {number(numeric[0].values[cluster], 3)})" if figures else ""
    return f"{manner} the overall mean{centre}"


def _several(names: list[str], columns: int, figures: bool) -> str:
    if len(names) == columns > _NAMED and not figures:
        return f"all {columns} columns, most of all {names[0]}"
    return listing(names, most=_NAMED + 1)


def _telling_categories(profiles: Sequence[Profile], cluster: int) -> list[str]:
    return [
        f"{p.commonest[cluster]} for {quoted(p)} ({percent(p.values[cluster], 0)})"
        for p in sorted(profiles, key=lambda profile: -profile.departures[cluster])
        if p.commonest and p.departures[cluster] >= SLIGHT
    ]


def _sequence(profiles: Sequence[Profile], cluster: int) -> str:
    letters = "".join(profile.commonest[cluster] for profile in profiles if profile.commonest)
    if len(letters) > _LONGEST_SEQUENCE:
        letters = letters[:_LONGEST_SEQUENCE] + "…"
    telling = _telling_categories(profiles, cluster)[:2]
    return f"consensus {letters}" + (f", marked by {listing(telling)}" if telling else "")


def _regions(profiles: Sequence[Profile], shape: tuple[int, int]) -> Floats:
    """(clusters, 9) mean departures in each ninth of the picture; a pixel's name says little."""
    down, across = (((np.arange(size) + 0.5) * 3 / size).astype(int) for size in shape)
    region = (3 * down[:, None] + across).ravel()
    weights = region == np.arange(len(_REGIONS))[:, None]
    departures = np.array([profile.departures for profile in profiles])
    return (weights @ departures).T / np.maximum(weights.sum(axis=1), 1)


def _picture(regions: Floats) -> str:
    clauses = []
    for side, departures in (("fuller", regions), ("emptier", -regions)):
        most = [at for at in np.argsort(-departures)[:2] if departures[at] >= SLIGHT]
        if most:
            clauses.append(f"{side} at the {listing(_REGIONS[at] for at in most)}")
    return ", ".join(clauses) or "close to the average picture"


def _mostly(report: Report, cluster: int) -> str:
    """The known class, for data whose columns give few words."""
    agreement, classes = report.agreement, report.data.classes
    if not agreement or not classes or not (known := agreement.table[:, cluster].sum()):
        return ""
    dominant = agreement.dominant_class[cluster]
    share = percent(agreement.table[dominant, cluster] / known, 0)
    return f"; {classes.column} {agreement.classes[dominant]} in {share}"
