import os

# Tests run side by side; a BLAS thread per core in each would only slow them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.pop("GROUPUP_DATA", None)
