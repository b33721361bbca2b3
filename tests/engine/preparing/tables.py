"""Simulated tables with planted groups, to set traps in."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

import engine

NAMES = ("pituus", "breite", "tiefe", "masa", "largo")


def planted(seed, rows=150, columns=3, k=3):
    """Columns by name, in each of which the groups are 7 deviations apart; and the groups."""
    rng = np.random.default_rng(seed)
    truth = np.arange(rows) % k
    return {
        name: (rng.permutation(k)[truth] * 7 + 20 + rng.normal(size=rows)).round(2).astype(object)
        for name in NAMES[:columns]
    }, truth


def write(path, columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def agreement(data, truth):
    """A row that was left out counts as a cluster of its own."""
    k = int(truth.max()) + 1
    plain = data.metric == "euclidean"
    method = engine.KMeans(k=k) if plain else engine.KMedoids(k=k, metric=data.metric)
    labels = -1 - np.arange(len(truth))
    labels[data.source.rows] = engine.cluster(data, method).labels
    return adjusted_rand_score(truth, labels)


def said(data):
    return " ".join(data.notes)
