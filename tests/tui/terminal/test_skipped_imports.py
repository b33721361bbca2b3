"""Parts of libraries that are left out at the start."""

import subprocess
import sys

from tui.terminal.imports import skipping


def test_a_skipped_module_is_real_afterwards(tmp_path, monkeypatch):
    (tmp_path / "slow_part.py").write_text("ANSWER = 42")
    monkeypatch.syspath_prepend(tmp_path)
    with skipping("slow_part", "subprocess"):
        from slow_part import ANSWER as STAND_IN

        assert sys.modules["subprocess"] is subprocess  # It was there already.
    from slow_part import ANSWER

    assert isinstance(STAND_IN, type) and ANSWER == 42
    assert sys.modules["subprocess"] is subprocess
