"""Load the student's file without running its whole script, and list what it offers to call.

A script asks questions, reads files and runs long experiments, none of which says whether the
functions are right. So top-level code runs only until it does such a thing. From there on, only
imports, definitions and what the checked functions depend on are run.
"""

from __future__ import annotations

import ast
import inspect
import os
import re
import sys
import traceback
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from .limits import Clock, ScriptTooSlow
from .statements import Statement, definitions, needed_for, reached, read_statements

_PIECES = ("Point", "find_clusters", "calculate_cluster_centers")
TEMPLATE = "k_means_clustering_algorithm"
# Often imported and never used. Their import has no effect that a k-means could depend on.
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
        self.missing: dict[str, str] = {}
        """Names whose import failed, each with its module."""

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
            ) or not self.attempt(each, names, self._strict and not self.missing):
                skipped = each.node.lineno
        return skipped

    def _import(self, statement: Statement, names: dict[str, Any], read: set[str]) -> None:
        """A failed import matters only if the k-means uses the name."""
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
                self.missing[name] = module or alias.name

    def _starts_work(self, statement: Statement, names: dict[str, Any]) -> bool:
        """Whether it asks the user for input or runs the student's own functions."""
        for value in (names.get(name) for name in statement.reads):
            home = "__name__" if isinstance(value, ModuleType) else "__module__"
            if getattr(value, home, None) in self._own_modules:
                return True
        return statement.asks

    def attempt(self, statement: Statement, names: dict[str, Any], strict: bool = False) -> bool:
        """Run script code; False if it fails. If `strict`, a bug in that code is raised."""
        may_be_endless = any(isinstance(loop, ast.While) for loop in statement.loops)
        self._clock.lenient = not strict or statement.asks or not may_be_endless
        try:
            exec(statement.code, names)
            return True
        except (ScriptTooSlow, OSError):
            pass
        except SystemExit:
            if strict and not (isinstance(statement.node, (ast.If, ast.Try)) or TEMPLATE in names):
                raise
        except Exception as error:
            own = self.owns(traceback.extract_tb(error.__traceback__)[-1].filename)
            if strict and own and not statement.asks:
                raise
        finally:
            self._clock.lenient = False
        return False


def _read(file: Path) -> list[Statement]:
    try:
        return read_statements(ast.parse(file.read_bytes(), str(file)), str(file))
    except (SyntaxError, ValueError) as error:
        # An error about the bytes, such as a null among them, names no file.
        place = (str(file), getattr(error, "lineno", 1), 0, "")
        raise SyntaxError(getattr(error, "msg", str(error)), place) from None


class Inventory:
    """The entry points of a loaded file: its functions, its classes and its script's loops."""

    def __init__(self, loader: Loader) -> None:
        self._loader, self._statements = loader, loader.statements
        self._functions = definitions(self._statements)
        self.loops = {
            f"line {each.node.lineno}": each
            for each in self._statements
            if each.loops and not each.defines
        }

    def entries(self) -> list[dict[str, Any]]:
        found = []
        for name, value in list(self._loader.names.items()):
            entry = self._function(name, value)
            if inspect.isclass(value):
                members = [(key, getattr(value, key, None)) for key in dir(value)]
                methods = [self._function(*member, owner=value) for member in members]
                own = [method for method in methods if method]
                home = self._functions.get(name)
                place: Any = home and self._loader.place(home.code.co_filename, home.node.lineno)
                place = place or (own and own[0]["place"])
                entry = place and {"name": name, "place": place, "methods": own, "is_class": True}
                if entry:
                    entry["parameters"] = _parameters(value)
            if entry:
                found.append({**entry, **self._surroundings(name)})
        for name, each in self.loops.items():
            place = self._loader.place(each.code.co_filename, each.node.lineno)
            found.append({"name": name, "place": place, **self._surroundings(name)})
        return found

    def reach(self, name: str) -> set[str]:
        return reached(self.loops[name].reads if name in self.loops else {name}, self._functions)

    def written(self, name: str) -> set[str]:
        """The globals in which it may leave its answer."""
        functions = [self._functions[each] for each in self.reach(name) & set(self._functions)]
        own = self.loops[name].binds | self.loops[name].alters if name in self.loops else set()
        return own.union(*(each.sets_globals | each.alters for each in functions))

    def setup(self, name: str, given: set[str]) -> list[Statement]:
        """The statements that prepare its globals before its first use."""
        before, used = [], False
        defined_at = self._functions[name].node.lineno if name in self._functions else 0
        for each in self._statements:
            if each is self.loops.get(name):
                break
            calls = not each.defines and name in reached(each.reads, self._functions)
            used = used or (calls and each.node.lineno >= defined_at)
            if not used or each.defines or each.imports or (each.binds and not each.reads):
                before.append(each)
        needed = needed_for(self.reach(name), before, {name}, given)
        rebound = {name for each in needed if not each.imports for name in each.binds}
        return [each for each in needed if not each.imports or each.binds & rebound]

    def _surroundings(self, name: str) -> dict[str, Any]:
        reach = self.reach(name)
        script = [each for each in self.setup(name, set()) if not each.defines]
        variables = {variable for each in script for variable in each.binds}
        if name not in self.loops:
            variables.update(*(s.binds for s in self._statements if not (s.defines or s.imports)))
            variables.update(*(each.sets_globals for each in self._functions.values()))
        indirect = reached(
            {variable for each in script for variable in each.reads}, self._functions
        )
        parts = [self._functions[each] for each in reach & set(self._functions)]
        body = getattr(self._functions[name].node, "body", ()) if name in self._functions else ()
        methods = {getattr(node, "name", name) for node in body}
        in_other_loops = {
            getattr(node, "id", None) or getattr(node, "attr", None)
            for each in self._statements
            if each not in parts
            for loop in each.loops
            for node in ast.walk(loop)
        }
        return {
            "reaches": sorted(reach & set(self._functions) - {name}),
            "globals": sorted(reach & variables),
            "indirect": sorted(indirect & variables - reach),
            "loops": not parts or name in self.loops or any(each.loops for each in parts),
            "iterates": any(_is_main_loop(loop) for each in parts for loop in each.loops),
            "is_called_in_loop": bool({name, *methods} & in_other_loops),
        }

    def _function(self, name: str, value: Any, owner: Any = None) -> Any:
        code = getattr(inspect.unwrap(value), "__code__", None) if callable(value) else None
        place = inspect.iscode(code) and self._loader.place(code.co_filename, code.co_firstlineno)
        if not place:
            return None
        has_self = owner and inspect.isfunction(inspect.getattr_static(owner, name))
        parameters = _parameters(value)[bool(has_self) :]
        return {"name": name, "place": place, "parameters": parameters}


def _is_main_loop(loop: ast.For | ast.While) -> bool:
    """Whether it may be k-means' main loop: it breaks, is named so, or never uses its counter."""
    if isinstance(loop, ast.While):
        return True
    text = ast.dump(loop)
    is_unused = isinstance(loop.target, ast.Name) and text.count(f"id='{loop.target.id}'") == 1
    if re.search(r"(?i)='(k|len|\w*clusters)'", ast.dump(loop.iter)):
        return False
    return is_unused or bool(re.search(r"Break|(?i:iter\w*'|round|epoch|step|tries|times)", text))


def _parameters(function: Any) -> list[Any]:
    """Each as its name, whether it is required, whether it goes by name, and a numeric default."""
    found: list[Any] = []
    with suppress(TypeError, ValueError):
        for name, each in inspect.signature(function).parameters.items():
            if each.kind == each.VAR_POSITIONAL and not found:  # Behind a decorator.
                found += [[f"{name}{index}", True, False, None] for index in (0, 1)]
            elif each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                required = each.default is each.empty
                default = each.default if type(each.default) in (int, float) else None
                found.append(
                    [name, required, each.kind == each.KEYWORD_ONLY or not required, default]
                )
    return found
