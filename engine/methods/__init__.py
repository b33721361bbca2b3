"""The clustering methods, and the two ways to run one."""

from collections import deque
from collections.abc import Iterator, Set

from numpy.typing import ArrayLike

from engine.data.dataset import Dataset, as_dataset
from engine.errors import SettingError
from engine.methods.base import Method, Result, Step
from engine.methods.dbscan import DBSCAN
from engine.methods.hierarchical import Hierarchical
from engine.methods.kmeans import KMeans
from engine.progress import Progress, unwatched
from engine.settings import Setting

_ALL: list[type[Method]] = [KMeans, DBSCAN, Hierarchical]
METHODS = {method.name: method for method in _ALL}
METHOD = Setting(
    str, "kmeans", "Method", "How to find the clusters.", choices=tuple(METHODS), name="method"
)


def implied_method(names: Set[str], usual: type[Method] = KMeans) -> type[Method]:
    """The method that has most of these settings, `usual` if it ties: eps means DBSCAN."""
    return max(usual, *METHODS.values(), key=lambda each: len(names & each.declared().keys()))


def stream(
    data: Dataset | ArrayLike, method: Method, progress: Progress = unwatched
) -> Iterator[Step]:
    """Every step that `method` takes. The last one holds the result."""
    if not isinstance(method, Method):
        raise SettingError(
            "method",
            f"method must be a method with its settings, like KMeans(k=3), not {method!r}.",
        )
    return method.steps(as_dataset(data), progress)


def cluster(data: Dataset | ArrayLike, method: Method, progress: Progress = unwatched) -> Result:
    """Run `method` to the end."""
    (last,) = deque(stream(data, method, progress), maxlen=1)
    assert last.result is not None
    return last.result
