"""One module per command."""

COMMANDS = ("explore", "run", "suggest", "sweep", "assign", "check", "lesson", "samples")
THREAD_VARIABLES = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")
