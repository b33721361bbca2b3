"""DBSCAN, Ward's linkage and the silhouette beside their peers."""

from functools import partial

import numpy as np

import engine
from benchmarks.timing import Race, Table, peer, timed
from benchmarks.workloads import crowded_plane, eight_columns, same_groups, shape


def dbscan() -> Table:
    race = Race("DBSCAN")
    for points, eps, target in ((crowded_plane(100_000), 0.3, 10), (eight_columns(50_000), 0.9, 1)):
        work = f"{shape(points)}, eps {eps}"
        ours, result = timed(partial(engine.cluster, points, engine.DBSCAN(eps)))
        race.enter(work, ours)
        if sklearn := peer("sklearn.cluster"):
            theirs, model = timed(partial(sklearn.DBSCAN(eps).fit, points))
            # A border point within reach of two clusters may join either.
            core = model.core_sample_indices_
            equal = same_groups(result.labels[core], model.labels_[core])
            equal &= np.array_equal(result.labels < 0, model.labels_ < 0)
            race.add("scikit-learn", theirs, equal, target)
    return race


def ward() -> Table:
    from scipy.cluster import hierarchy

    race, points = Race("Ward's linkage"), eight_columns(20_000)
    ours, result = timed(lambda: engine.cluster(points, engine.Hierarchical(8)))
    race.enter(shape(points), ours)
    peers = [("SciPy", hierarchy.linkage, 4)]
    if fastcluster := peer("fastcluster"):
        peers.append(("fastcluster", fastcluster.linkage_vector, 0))
    for name, linkage, target in peers:
        theirs, merges = timed(partial(linkage, points, "ward"))
        equal = same_groups(result.labels, hierarchy.fcluster(merges, 8, "maxclust"))
        race.add(name, theirs, equal and np.allclose(result.merges[:, 2:], merges[:, 2:]), target)
    return race


def silhouette() -> Table:
    race, points = Race("Exact silhouette"), eight_columns(20_000)
    result = engine.cluster(points, engine.KMeans(8))
    ours, report = timed(lambda: engine.evaluate(points, result))
    race.enter(f"{shape(points)}, with the rest of the report", ours)
    if metrics := peer("sklearn.metrics"):
        theirs, scores = timed(lambda: metrics.silhouette_samples(points, result.labels))
        equal = not report.silhouettes.sampled and np.allclose(report.silhouettes.scores, scores)
        race.add("scikit-learn", theirs, equal, 3)
    return race
