"""A finished tree, retold as steps."""

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.methods.base import Step
from engine.methods.tree import Tree
from engine.wording import count, number

_MERGES_SHOWN = 10
_WHY_MERGED = {
    "ward": "least added sum of squares, height {}",
    "average": "on average their points are {} apart",
    "complete": "their farthest points are {} apart",
    "single": "their nearest points are {} apart",
    "genie": "their nearest points are {} apart",
}


def last_merges(tree: Tree, gaps: Floats, linkage: str, merges: int, final: Ints) -> list[Step]:
    """Undo merges from the cut downward. The larger side of each keeps its number."""
    labels, steps, clusters = final.copy(), [], len(final) - merges
    for merge in range(merges - 1, max(merges - _MERGES_SHOWN, 0) - 1, -1):
        larger, smaller = tree.sides(merge)
        why = _WHY_MERGED[linkage].format(number(gaps[merge], 3))
        sentence = f"Merged {len(larger):,} + {count(len(smaller), 'row')}: {why}."
        steps.append(Step("merge", sentence, smaller, labels[smaller]))
        labels[smaller], clusters = clusters, clusters + 1
    sentence = "Every row starts alone. The two nearest clusters merge, again and again."
    if earlier := len(final) - clusters:
        sentence = f"Rows began alone; {count(earlier, 'merge')} of the nearest two left"
        sentence += f" {clusters:,} clusters."
    return [Step("start", sentence, np.arange(len(final)), labels), *reversed(steps)]
