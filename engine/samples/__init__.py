"""The catalogue: data that can be opened by name."""

import os
from pathlib import Path

from engine.errors import DataError
from engine.samples.bundled import BUNDLED
from engine.samples.course import course_files, described, folder_problems
from engine.samples.sample import Sample
from engine.wording import listing

__all__ = ["Sample", "catalogue", "locate", "problems"]

_BY_NAME = {sample.name.lower(): sample for sample in BUNDLED}


def catalogue() -> tuple[Sample, ...]:
    """The course's files, then the bundled samples."""
    return (*(described(*file) for file in course_files(_BY_NAME).items()), *BUNDLED)


def problems() -> list[str]:
    """Whatever is wrong with the course's folders and their TOML files."""
    return [*folder_problems(), *(sample.problem for sample in catalogue() if sample.problem)]


def locate(source: str) -> Sample:
    """What a name or a path stands for. `-` is standard input; `./iris` is never the sample."""
    if source == "-":
        return Sample(source, "", Path(source), title="standard input")
    sample = _BY_NAME.get(source.lower()) or described(source, _find(source))
    if sample.problem:
        raise DataError(sample.problem)
    return sample


def _find(source: str) -> Path:
    path = Path(os.path.expanduser(source))
    if os.path.isfile(path):
        return path
    files = course_files(_BY_NAME)
    by_file_name = [(file.name, file) for file in files.values()]
    for name, file in (*files.items(), *by_file_name):
        if name.lower() == source.lower():
            return file
    try:
        path.stat()
    except (FileNotFoundError, ValueError):
        names = listing([*files, *_BY_NAME], most=20)
        refusal = f"There is no file or sample called {source}. The samples are {names}."
        raise DataError(" ".join([refusal, *folder_problems()])) from None
    except OSError as error:
        raise DataError(f"Cannot read {source}: {error.strerror}.") from None
    return path
