"""The child's entry."""

import importlib
import os
import sys
import types

if __name__ == "__main__":
    # As a package of another name: `engine` needs NumPy, and the student may have one too.
    package = sys.modules["groupup_child"] = types.ModuleType("groupup_child")
    package.__path__ = [sys.path.pop(0)]
    packages = os.environ.get("GROUPUP_PACKAGES", "").split(os.pathsep)
    sys.path += [each for each in packages if each and each not in sys.path]
    importlib.import_module("groupup_child.keeper").keep(*sys.argv[1:])
