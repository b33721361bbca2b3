"""The catalogue: data that can be opened by name."""

from pathlib import Path

from engine.errors import DataError
from engine.samples.bundled import BUNDLED
from engine.samples.sample import Sample
from engine.wording import listing

__all__ = ["Sample", "catalogue", "locate"]


def catalogue() -> tuple[Sample, ...]:
    return BUNDLED


def locate(source: str) -> Sample:
    """What a name or a path stands for. `-` is standard input; `./iris` is never the sample."""
    for sample in catalogue():
        if sample.name.lower() == source.lower():
            return sample
    path = Path(source).expanduser()
    if source != "-" and not path.exists():
        names = listing((sample.name for sample in catalogue()), most=20)
        raise DataError(f"There is no file or sample called {source}. The samples are {names}.")
    return Sample(source, "", path, title=path.name)
