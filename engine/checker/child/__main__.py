"""The child's entry. Any Python can parse this file, so that an old one can say its version."""

import importlib
import json
import os
import sys
import types

OLDEST = (3, 7)

if __name__ == "__main__":
    usable = sys.version_info >= OLDEST
    greeting = {"version": sys.version.split()[0], "usable": usable}
    os.write(int(sys.argv[1]), (json.dumps(greeting) + "\n").encode())
    if usable:
        # As a package of another name: `engine` needs NumPy, and the student may have one too.
        package = sys.modules["groupup_child"] = types.ModuleType("groupup_child")
        package.__path__ = [sys.path.pop(0)]
        importlib.import_module("groupup_child.keeper").keep(*sys.argv[1:])
