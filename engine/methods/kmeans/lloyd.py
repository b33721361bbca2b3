"""One run of k-means from given centres: Lloyd's algorithm."""

from collections.abc import Iterator

from engine.data.arrays import Ints
from engine.methods.base import Step
from engine.methods.kmeans.partition import Partition
from engine.wording import count


def lloyd(partition: Partition, max_iter: int) -> Iterator[Step]:
    """Assign and move in turn, until no point changes its cluster."""
    changed = partition.assign_to_nearest()
    yield _assigned(partition, changed, "Each point joined its nearest centre")

    for _ in range(max_iter):
        partition.move_centers_to_means()
        yield partition.step("move", "Each centre moved to the mean of its points.")

        changed = partition.assign_to_nearest()
        if len(changed) == 0:
            yield partition.step("assign", "No point changed its cluster: this run has settled.")
            return
        yield _assigned(
            partition, changed, f"{count(len(changed), 'point')} joined a nearer centre"
        )

    yield partition.step("stop", f"Stopped after {count(max_iter, 'move')}, before settling.")


def _assigned(partition: Partition, changed: Ints, sentence: str) -> Step:
    if partition.refilled:
        sentence += f"; {count(partition.refilled, 'empty cluster')} took a point"
    return partition.step("assign", f"{sentence}.", changed)
