"""One run of k-means from given centres: Lloyd's algorithm."""

from collections.abc import Iterator

from engine.methods.base import Step
from engine.methods.kmeans.partition import Partition
from engine.wording import count


def lloyd(partition: Partition, max_iter: int) -> Iterator[Step]:
    """Assign and move in turn, until no point changes its cluster."""
    changed = partition.assign_to_nearest()
    yield partition.step("assign", "Each point joined its nearest centre.", changed)

    for _ in range(max_iter):
        partition.move_centers_to_means()
        yield partition.step("move", "Each centre moved to the mean of its points.")

        changed = partition.assign_to_nearest()
        if len(changed) == 0:
            yield partition.step("assign", "No point changed its cluster: this run has settled.")
            return
        sentence = f"{count(len(changed), 'point')} joined a nearer centre."
        yield partition.step("assign", sentence, changed)
