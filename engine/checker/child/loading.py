"""Load the student's file, and modules beside it, without acting out their scripts.

A script asks questions, reads files and runs long experiments, none of which says whether the
functions are right. So top-level code runs only until it does such a thing. From there on, only
imports, definitions and what the checked functions depend on are run.
"""

from __future__ import annotations

import ast
import os
import shutil
import sys
import traceback
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .limits import Clock, ScriptTooSlow
from .statements import Statement, needed_for, read_statements

PIECES = ("Point", "find_clusters", "calculate_cluster_centers")
TEMPLATE, PLAIN = "k_means_clustering_algorithm", "kmeans"
_LARGEST_COPY = 2**24


class Loader:
    def __init__(self, file: Path, scratch: Path, clock: Clock) -> None:
        self.file, self._scratch, self._clock = file, scratch / "files", clock
        self._library_path = set(sys.path)
        self._own_paths: tuple[str, ...] = ()
        self._own_modules: set[str] = set()
        self._wanted = {*PIECES, TEMPLATE, PLAIN}
        self.first_skipped: int | None = None
        """The first line of the file that was left out, main guards aside."""

    def owns(self, file: str) -> bool:
        return file.startswith(self._own_paths)

    def innermost(self, stack: traceback.StackSummary) -> tuple[str, int] | None:
        own = [(each.filename, each.lineno or 1) for each in stack if self.owns(each.filename)]
        return own[-1] if own else None

    def load(self) -> ModuleType:
        folder = self._stand_in(self.file.parent)
        folder.mkdir(parents=True)
        os.chdir(folder)
        sys.path.insert(0, str(self.file.parent))
        finders: list[Any] = sys.meta_path
        finders.insert(finders.index(PathFinder), self)
        name = "submission" if self.file.stem in sys.modules else self.file.stem
        module = sys.modules[name] = ModuleType(name)
        self._run(module, self.file)
        return module

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """As an import hook: the student's other modules are loaded in the same way."""
        added = [entry for entry in sys.path if entry not in self._library_path]
        if path is not None or not added:
            return None
        folders = [self._original(entry) for entry in added if "-packages" not in str(entry)]
        sys.path += [folder for folder in folders if folder not in sys.path]
        spec = PathFinder.find_spec(name)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        file = Path(spec.loader.path)
        if spec.submodule_search_locations is None and str(file.parent) in folders:
            vars(spec.loader)["exec_module"] = lambda module: self._run(module, file)
        elif str(file.parent.parent) in folders and file.stem == "__init__":
            self._own_paths += (f"{file.parent}{os.sep}",)
        return spec

    def _run(self, module: ModuleType, file: Path) -> None:
        self._own_paths += (str(file),)
        self._own_modules.add(module.__name__)
        module.__file__ = str(self._stand_in(file))
        tree = _parse(file)
        self._copy_named_files(tree, file.parent)
        statements = read_statements(tree, str(file))
        needed = needed_for(self._wanted, statements, avoid={TEMPLATE, PLAIN})
        for each in statements:
            if each in needed or each.imports:
                self._wanted |= each.reads | each.members
        names, script_runs = vars(module), True
        for each in statements:
            if each.guarded:
                # The script's own settings must not replace what an import would give.
                if each in needed and not (each.binds and each.binds <= set(names)):
                    self._attempt(each, names, excusing=(BaseException,))
            elif each.imports or (each.defines and (script_runs or each in needed)):
                exec(each.code, names)
            elif each.defines:
                self._attempt(each, names, excusing=(NameError,))
            elif each in needed and not script_runs:
                self._attempt(each, names, excusing=(BaseException,))
            elif script_runs and (each in needed or not self._starts_work(each, names)):
                script_runs = self._attempt(each, names)
            else:
                script_runs = False
            if not script_runs and file == self.file:
                self.first_skipped = self.first_skipped or each.node.lineno

    def _starts_work(self, statement: Statement, names: dict[str, Any]) -> bool:
        """Whether it turns to the user or runs the student's own functions."""
        for value in (names.get(name) for name in statement.reads):
            home = "__name__" if isinstance(value, ModuleType) else "__module__"
            if getattr(value, home, None) in self._own_modules:
                return True
        return statement.asks

    def _attempt(
        self,
        statement: Statement,
        names: dict[str, Any],
        excusing: tuple[type[BaseException], ...] = (),
    ) -> bool:
        """Run script code. False if it fails for a reason that may lie in its surroundings."""
        may_be_endless = any(isinstance(node, ast.While) for node in ast.walk(statement.node))
        self._clock.lenient = statement.asks or not may_be_endless
        excused: tuple[type[BaseException], ...] = (ScriptTooSlow, OSError, *excusing)
        try:
            exec(statement.code, names)
        except (ImportError, MemoryError):
            raise
        except excused:
            return False
        except SystemExit:
            if isinstance(statement.node, (ast.If, ast.Try)) or {TEMPLATE, PLAIN} & set(names):
                return False
            raise
        except Exception as error:
            in_library = not self.owns(traceback.extract_tb(error.__traceback__)[-1].filename)
            if in_library or statement.asks:
                return False
            raise
        finally:
            self._clock.lenient = False
        return True

    def _stand_in(self, path: Path) -> Path:
        """The program works in a mirror of its folder, so that what it writes is thrown away."""
        return self._scratch.joinpath(*path.parts[1:])

    def _original(self, path: str) -> str:
        return os.path.abspath(path).replace(str(self._scratch), "", 1) or os.sep

    def _copy_named_files(self, tree: ast.Module, folder: Path) -> None:
        """Give the mirror the files and folders that the source names."""
        texts = {
            text
            for node in ast.walk(tree)
            for _, text in ast.iter_fields(node)
            if type(text) is str
        }
        for text in texts:
            with suppress(OSError, ValueError):
                path = Path(os.path.normpath(folder / text))
                place = path if path.is_dir() else path.parent
                if not os.path.isabs(text) and place.is_dir():
                    self._stand_in(place).mkdir(parents=True, exist_ok=True)
                    if (
                        path.is_file()
                        and path.stat().st_size <= _LARGEST_COPY
                        and path.suffix != ".py"
                    ):
                        shutil.copyfile(path, self._stand_in(path))


def _parse(file: Path) -> ast.Module:
    try:
        return ast.parse(file.read_bytes(), str(file))
    except (SyntaxError, ValueError) as error:
        # An error about the bytes, such as a null among them, names no file.
        place = (str(file), getattr(error, "lineno", 1), 0, "")
        raise SyntaxError(getattr(error, "msg", str(error)), place) from None
