"""What a file offers to be called: its functions, its classes and the loops of its script."""

from __future__ import annotations

import ast
import inspect
import re
from contextlib import suppress
from typing import Any

from .loading import Loader
from .statements import Statement, definitions, needed_for, reached


class Outline:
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
        """What the script does for it, up to the first use."""
        before, used = [], False
        for each in self._statements:
            calls = not each.defines and name in reached(each.reads, self._functions)
            if name in self.loops:
                used = used or each is self.loops[name]
            else:
                used = used or (calls and each.node.lineno >= self._line(name))
            if not used or each.defines or each.imports or (each.binds and not each.reads):
                before += [] if used and name in self.loops else [each]
        needed = needed_for(self.reach(name), before, {name}, given)
        rebound = {name for each in needed if not each.imports for name in each.binds}
        return [each for each in needed if not each.imports or each.binds & rebound]

    def _line(self, name: str) -> int:
        return self._functions[name].node.lineno if name in self._functions else 0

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
            "has_rounds": any(_is_rounds(loop) for each in parts for loop in each.loops),
            "looped": bool({name, *methods} & in_other_loops),
        }

    def _function(self, name: str, value: Any, owner: Any = None) -> Any:
        code = getattr(inspect.unwrap(value), "__code__", None) if callable(value) else None
        place = inspect.iscode(code) and self._loader.place(code.co_filename, code.co_firstlineno)
        if not place:
            return None
        has_self = owner and inspect.isfunction(inspect.getattr_static(owner, name))
        parameters = _parameters(value)[bool(has_self) :]
        return {"name": name, "place": place, "parameters": parameters}


def _is_rounds(loop: ast.For | ast.While) -> bool:
    """A `for` counts rounds if it breaks, is named so, or only counts, and not up to k."""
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
