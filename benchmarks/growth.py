"""How time and memory grow when the data has ten times the rows."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import engine
from benchmarks.timing import Table, duration, timed, times
from benchmarks.workloads import blobs, crowded_plane, eight_columns
from engine.data.arrays import Floats

Work = Callable[[], object]


def _clustering(points: Callable[[int], Floats], method: engine.Method) -> Callable[[int], Work]:
    return lambda rows: partial(engine.cluster, points(rows), method)


def _scoring(rows: int) -> Work:
    points = eight_columns(rows)
    return partial(engine.evaluate, points, engine.cluster(points, engine.KMeans(8)))


def _allocated_megabytes(work: Work) -> float:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def at_ten_times_the_size() -> Table:
    headers = ("work", "rows", "time", "grows", "the method needs", "arrays", "grow")
    table = Table("At ten times the rows", headers)
    kmeans = _clustering(lambda rows: blobs(rows, 8, 16).points, engine.KMeans(16))
    plane = _clustering(crowded_plane, engine.DBSCAN(0.3))
    space = _clustering(eight_columns, engine.DBSCAN(0.9))
    works = (
        ("default k-means, 8 columns, k = 16", kmeans, 100_000, "n for each iteration"),
        ("DBSCAN, 2 columns", plane, 100_000, "n log n"),
        ("DBSCAN, 8 columns", space, 10_000, "n log n to n²"),
        ("Ward, 8 columns", _clustering(eight_columns, engine.Hierarchical(8)), 2000, "n²"),
        ("report with exact silhouette", _scoring, 2000, "n²"),
        ("report with sampled silhouette", _scoring, 100_000, "n"),
    )
    for name, prepared, rows, need in works:
        (quick, light), (slow, heavy) = (
            (timed(work, repeats=3)[0], _allocated_megabytes(work))
            for work in map(prepared, (rows, 10 * rows))
        )
        time_cells = f"{duration(quick)} → {duration(slow)}", times(slow / quick), need
        memory_cells = f"{light:.3g} → {heavy:.3g} MB", times(heavy / light)
        table.rows.append((name, f"{rows:,} → {10 * rows:,}", *time_cells, *memory_cells))
    return table
