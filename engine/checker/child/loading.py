"""Load the student's file, and modules beside it, without acting out their scripts.

A script asks questions, reads files and runs long experiments, none of which says whether the
functions are right. So top-level code runs only until it does such a thing. From there on, only
imports, definitions and what the checked functions depend on are run.
"""

from __future__ import annotations

import ast
import os
import sys
import traceback
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .limits import Clock, ScriptTooSlow
from .statements import Statement, needed_for, read_statements

_PIECES = ("Point", "find_clusters", "calculate_cluster_centers")
TEMPLATE = "k_means_clustering_algorithm"
# Often imported out of habit, and never for an effect of the import alone.
_DATA_LIBRARIES = "numpy pandas scipy sklearn PIL cv2 skimage imageio torch tensorflow google"


class Loader:
    def __init__(self, folder: Path, clock: Clock) -> None:
        self.folder, self._clock = folder, clock
        self._own_modules: set[str] = set()
        self._wanted = {*_PIECES, TEMPLATE}
        self._strict = False
        self.names: dict[str, Any] = {}
        self.statements: list[Statement] = []
        self.first_skipped: int | None = None
        """The first line of the file that was left out, main guards aside."""
        self.lacking: dict[str, str] = {}
        """Names that an import could not give, each with its module."""

    def owns(self, file: str) -> bool:
        return file.startswith(f"{self.folder}{os.sep}")

    def place(self, file: str, line: int | None) -> tuple[str, int] | None:
        return (os.path.relpath(file, self.folder), line or 1) if self.owns(file) else None

    def innermost(self, stack: traceback.StackSummary) -> tuple[str, int] | None:
        own = [(each.filename, each.lineno or 1) for each in stack if self.owns(each.filename)]
        return own[-1] if own else None

    def load(self, file: Path) -> None:
        os.chdir(file.parent)
        sys.argv = [file.name]
        sys.path[:0] = [str(file.parent), str(self.folder)]
        finders: list[Any] = sys.meta_path
        finders.insert(finders.index(PathFinder), self)
        name = "submission" if file.stem in sys.modules else file.stem
        module = sys.modules[name] = ModuleType(name)
        self.names, self.statements = vars(module), _read(file)
        # The template's script is known to run anywhere. Any other may need its author's machine.
        self._strict = file.suffix != ".ipynb" and any(TEMPLATE in s.binds for s in self.statements)
        self.first_skipped = self._run(module, file, self.statements)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """As an import hook: the student's other modules are loaded in the same way."""
        spec = PathFinder.find_spec(name, path)
        if not (spec and isinstance(spec.loader, SourceFileLoader)):
            return None
        file = Path(os.path.abspath(spec.loader.path))
        if not self.owns(str(file)):
            return None
        vars(spec.loader)["exec_module"] = lambda module: self._run(module, file, _read(file))
        return spec

    def _run(self, module: ModuleType, file: Path, statements: list[Statement]) -> int | None:
        """Returns the first line left out."""
        self._own_modules.add(module.__name__)
        module.__file__ = str(file)
        wanted = self._wanted.union(*(each.reads_at_once for each in statements if each.defines))
        needed = needed_for(wanted, statements, avoid={TEMPLATE})
        read = {name for each in statements for name in each.reads}
        self._wanted.update(read, *(each.members for each in statements))
        names, skipped = vars(module), None
        for each in statements:
            if each.imports:
                self._import(each, names, read)
            elif each.guarded and not each.defines:
                # The script's own settings must not replace what an import would give.
                if each in needed and not (each.binds and each.binds <= set(names)):
                    self.attempt(each, names)
            elif skipped and not (each.defines or each in needed):
                continue
            elif skipped or each.guarded:
                self.attempt(each, names)
            elif (
                not (each.defines or each in needed) and self._starts_work(each, names)
            ) or not self.attempt(each, names, self._strict and not self.lacking):
                skipped = each.node.lineno
        return skipped

    def _import(self, statement: Statement, names: dict[str, Any], read: set[str]) -> None:
        """What is lacking matters only if the k-means comes to use it."""
        node: Any = statement.node
        for alias in node.names:
            single = ast.parse("")
            single.body = [type(node)(**{**vars(node), "names": [alias]})]
            try:
                exec(compile(single, statement.code.co_filename, "exec"), names)
            except ImportError as error:
                name, module = alias.asname or alias.name.partition(".")[0], error.name or ""
                known = module.partition(".")[0] in _DATA_LIBRARIES.split()
                if not (known or name in read or name == "*" or statement.guarded):
                    raise
                self.lacking[name] = module or alias.name

    def _starts_work(self, statement: Statement, names: dict[str, Any]) -> bool:
        """Whether it turns to the user or runs the student's own functions."""
        for value in (names.get(name) for name in statement.reads):
            home = "__name__" if isinstance(value, ModuleType) else "__module__"
            if getattr(value, home, None) in self._own_modules:
                return True
        return statement.asks

    def attempt(self, statement: Statement, names: dict[str, Any], strict: bool = False) -> bool:
        """Run script code; False if it fails. If `strict`, a failure of its own making raises."""
        may_be_endless = any(isinstance(loop, ast.While) for loop in statement.loops)
        self._clock.lenient = not strict or statement.asks or not may_be_endless
        try:
            exec(statement.code, names)
        except (ScriptTooSlow, OSError):
            return False
        except SystemExit:
            if strict and not (isinstance(statement.node, (ast.If, ast.Try)) or TEMPLATE in names):
                raise
            return False
        except Exception as error:
            own = self.owns(traceback.extract_tb(error.__traceback__)[-1].filename)
            if strict and own and not statement.asks:
                raise
            return False
        finally:
            self._clock.lenient = False
        return True


def _read(file: Path) -> list[Statement]:
    try:
        return read_statements(ast.parse(file.read_bytes(), str(file)), str(file))
    except (SyntaxError, ValueError) as error:
        # An error about the bytes, such as a null among them, names no file.
        place = (str(file), getattr(error, "lineno", 1), 0, "")
        raise SyntaxError(getattr(error, "msg", str(error)), place) from None
