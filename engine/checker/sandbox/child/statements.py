"""A file's top-level statements, and which of them the checked functions depend on."""

from __future__ import annotations
import __future__

import ast
import dis
from collections.abc import Iterable, Iterator
from types import CodeType

_LOOPS = (ast.For, ast.While)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)
_ASKING = {"input", "stdin", "argv", "parse_args"}
_MAIN_GUARDS = [
    ast.dump(ast.parse(test, mode="eval").body)
    for test in ("__name__ == '__main__'", "'__main__' == __name__")
]


class Statement:
    def __init__(self, node: ast.stmt, file: str, flags: int, guarded: bool) -> None:
        self.node, self.guarded = node, guarded
        self.defines, self.imports = isinstance(node, _DEFINITIONS), isinstance(node, _IMPORTS)
        alone = ast.Module(body=[node], type_ignores=[])
        self.code = compile(alone, file, "exec", flags, dont_inherit=True)
        self.loops = [part for part in ast.walk(node) if isinstance(part, _LOOPS)]
        inside = list(_instructions(self.code))
        self.reads = _names(inside, "LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
        self.members = _names(inside, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM")
        """Names that it looks up in other modules and objects."""
        self.asks = bool(_ASKING & (self.reads | self.members))
        """Whether it asks the user for input."""
        self.binds = _names(dis.get_instructions(self.code), "STORE_NAME", "STORE_GLOBAL")
        self.sets_globals = _names(inside, "STORE_GLOBAL")
        self.alters = set(_altered(node)) & self.reads
        """Names whose objects it may change in place."""
        self.reads_at_once = _names(dis.get_instructions(self.code), "LOAD_NAME")
        """Of a definition: what its defaults, bases and decorators need."""


def read_statements(tree: ast.Module, file: str) -> list[Statement]:
    """In order. A main guard is replaced by the statements under it."""
    whole = compile(tree, file, "exec", dont_inherit=True)
    flags = whole.co_flags & __future__.annotations.compiler_flag
    found = []
    for node in tree.body:
        if isinstance(node, ast.If) and ast.dump(node.test) in _MAIN_GUARDS:
            found += [Statement(part, file, flags, True) for part in node.body]
            found += [Statement(part, file, flags, False) for part in node.orelse]
        else:
            found.append(Statement(node, file, flags, False))
    return found


def needed_for(
    names: set[str], statements: list[Statement], avoid: set[str], given: Iterable[str] = ()
) -> list[Statement]:
    """The statements that give `names` their values, less those that use a name in `avoid`.

    The names in `given` get their values from elsewhere.
    """
    modules = {name for each in statements if each.imports for name in each.binds}
    functions = definitions(statements)
    makes = {}
    for each in statements:
        called = reached(each.reads, functions)
        makes[each] = set(each.binds)
        if not each.defines:
            makes[each] |= each.alters - modules
            for name in called & set(functions):
                makes[each] |= functions[name].sets_globals | functions[name].alters - modules
            if called & avoid and not each.binds & avoid:
                del makes[each]
    needed = {each for each in makes if "sys" in each.alters and "path" in each.members}
    while True:
        names = names.union(*(each.reads for each in needed)).difference(given)
        more = {each for each in makes if makes[each] & names} - needed
        if not more:
            return [each for each in statements if each in needed]
        needed |= more


def definitions(statements: list[Statement]) -> dict[str, Statement]:
    return {name: each for each in statements if each.defines for name in each.binds}


def reached(names: set[str], functions: dict[str, Statement]) -> set[str]:
    """`names`, and all that the functions among them read, however indirectly."""
    wider = names.union(*(functions[name].reads for name in names if name in functions))
    return names if wider == names else reached(wider, functions)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _names(instructions: Iterable[dis.Instruction], *operations: str) -> set[str]:
    return {each.argval for each in instructions if each.opname in operations}


def _altered(statement: ast.stmt) -> Iterator[str]:
    """`a` in `a.b = c`, `a[b] = c` and `a.b(c)`."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target: ast.AST = node.value.func
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            target = node
        else:
            continue
        while isinstance(target, (ast.Attribute, ast.Subscript)):
            target = target.value
            if isinstance(target, ast.Name):
                yield target.id
