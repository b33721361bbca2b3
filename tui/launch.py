"""The `groupup` command's entry point: all that concerns the process as a whole."""

import gc
import os
import signal

COMMANDS = ("explore", "run", "suggest", "sweep", "check", "samples")
THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

# Python's 700 makes it search the freshly imported modules for garbage again and again.
_OBJECTS_PER_COLLECTION = 50_000


def main() -> None:
    # Set before NumPy loads: it starts a thread per core, which a shared server cannot spare.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        from tui.cli import groupup

        groupup(prog_name="groupup")
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    finally:
        gc.freeze()  # Spares the last search, which only delays the shell's prompt.
