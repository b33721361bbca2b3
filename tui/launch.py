"""The `groupup` command's entry point."""

import os

THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


def main() -> None:
    # Set before NumPy loads: it starts a thread per core, which a shared server cannot spare.
    for variable in THREAD_VARIABLES:
        os.environ.setdefault(variable, "1")
    from tui.cli import groupup

    groupup(prog_name="groupup")
