"""A teacher's folders in GROUPUP_DATA, and the TOML file that may lie beside any data file."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from engine.errors import DataError, GroupupError
from engine.methods import DEFAULT, METHODS, implied_method, method_named, method_setting
from engine.preparing.options import ColumnOptions
from engine.reading.formats import DATA_ENDINGS
from engine.reading.options import FileOptions
from engine.samples.bundled import NamedData
from engine.settings import Settings

VARIABLE = "GROUPUP_DATA"
LESSON_ENDING = ".lesson.toml"

_ABOUT_THE_FOLDER = re.compile(r"(read[ _-]?me|licen[cs]e|copying)([ ._-].*)?", re.IGNORECASE)
# Room for the names of some thousands of columns.
_LARGEST_TOML = 256_000


def course_files() -> dict[str, Path]:
    """The folders' files by name: the stem, if no other file has it; else the full name."""
    files: dict[str, Path] = {}
    used: set[str] = set()
    paths = [path for folder in _folders() for path in _files(folder) if _holds_data(path)]
    stems = Counter(Path(name).stem for name in {path.name.lower() for path in paths})
    for path in paths:
        names = (path.stem, path.name) if stems[path.stem.lower()] == 1 else (path.name,)
        # A leading dash would stand for an option, or for standard input.
        short = () if path.name.startswith("-") else names
        # Another file in the user's own folder keeps its name.
        free = (n for n in short if not os.path.isfile(n) or os.path.samefile(n, path))
        name = next((each for each in free if each.lower() not in used), str(path))
        files[name] = path
        used.add(name.lower())
    return files


def lesson_files() -> list[Path]:
    return [path for folder in _folders() for path in _lessons_in(folder)]


def _lessons_in(folder: Path) -> list[Path]:
    """Beside a data file such as `first.lesson.csv`, `first.lesson.toml` describes that."""
    files = _files(folder)
    describing = {_toml_beside(path) for path in files if _holds_data(path)}
    return [p for p in files if p.name.lower().endswith(LESSON_ENDING) and p not in describing]


def folder_problems() -> Iterator[str]:
    for folder in _folders():
        try:
            os.scandir(folder).close()
        except OSError as error:
            yield f"{VARIABLE} names {folder}, which cannot be listed: {error.strerror}."
        files = _files(folder)
        in_use = {*(_toml_beside(p) for p in files if p.suffix != ".toml"), *_lessons_in(folder)}
        yield from (_stray(path) for path in files if path.suffix == ".toml" and path not in in_use)


def _stray(toml: Path) -> str:
    with suppress(DataError):
        if "step" in read_toml(toml):
            return f"{toml} is not listed. {_misnamed_lesson(toml)}"
    return f"{toml} describes no file: there is no {toml.stem} beside it."


def _misnamed_lesson(toml: Path) -> str:
    return f"It has steps, as a lesson does: call it {toml.stem}{LESSON_ENDING}."


def described(name: str, path: Path) -> NamedData:
    """The file as its TOML describes it. A fault there is kept as the sample's `problem`."""
    toml = _toml_beside(path)
    if toml is None:
        return NamedData(name, path.name, path, title=path.name, is_plain=True)
    try:
        entries = read_toml(toml)
        if "step" in entries:
            raise DataError(_misnamed_lesson(toml))
        title, description = (take_text(entries, key) for key in ("title", "description"))
        opening = _opening(entries)
    except GroupupError as error:
        problem = f"{toml} is at fault. {error} Mend it or remove it to open {path.name}."
        return NamedData(name, f"Cannot be opened: {toml.name} is at fault", path, problem=problem)
    summary = ": ".join(filter(None, (title, description))) or path.name
    return NamedData(name, summary, path, opening=opening, title=title or path.name)


def _folders() -> list[Path]:
    names = filter(None, os.environ.get(VARIABLE, "").split(os.pathsep))
    return list(dict.fromkeys(Path(os.path.abspath(os.path.expanduser(name))) for name in names))


def _files(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError:
        return []
    # Spreadsheets mark an open file with a second one whose name starts with ~$.
    visible = (path for path in paths if not path.name.startswith((".", "~$")))
    return [path for path in visible if os.path.isfile(path)]


def _holds_data(path: Path) -> bool:
    if _ABOUT_THE_FOLDER.fullmatch(path.stem) and not _toml_beside(path):
        return False
    return path.name.lower().endswith(DATA_ENDINGS) or (
        path.suffix != ".toml" and os.path.isfile(f"{path}.toml")
    )


def _toml_beside(path: Path) -> Path | None:
    names = (f"{path.name}.toml", f"{path.stem}.toml")
    beside = (path.parent / name for name in names if name != path.name)
    return next(filter(os.path.isfile, beside), None)


def read_toml(toml: Path) -> dict[str, Any]:
    import tomllib  # Most starts read no TOML.

    try:
        if toml.stat().st_size > _LARGEST_TOML:
            raise DataError(f"It is larger than {_LARGEST_TOML // 1000} kB.")
        return tomllib.loads(toml.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise DataError(f"It cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise DataError("It must be saved as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"It is not valid TOML: {error}.") from None


def take_text(entries: dict[str, Any], key: str) -> str:
    text = entries.pop(key, "")
    if not isinstance(text, str):
        raise DataError(f"{key} must be text in quotes.")
    return text.strip()


def _opening(entries: dict[str, Any]) -> dict[str, Any]:
    names = {key.replace("-", "_") for key in entries}
    method = method_named(entries["method"]) if "method" in entries else implied_method(names)
    # Where two groups declare one name, the later one wins.
    groups: list[type[Settings]] = [*METHODS.values(), method, ColumnOptions, FileOptions]
    declared = {name: each for group in groups for name, each in group.declared().items()}
    declared["method"] = method_setting()
    opening = {}
    for key, value in entries.items():
        name = key.replace("-", "_")
        if isinstance(value, dict):
            raise DataError(f"It has a section [{key}], but settings go at its top level.")
        if name not in declared:
            from difflib import get_close_matches

            close = get_close_matches(name, [*declared, "title", "description"], 1)
            hint = f"Did you mean {close[0]}?" if close else "See: groupup run --help."
            raise DataError(f"There is no setting called {key}. {hint}")
        opening[name] = declared[name].parse(value)
    if method is not DEFAULT:
        opening["method"] = method.name
    return opening
