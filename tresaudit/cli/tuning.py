"""Settings of the whole process, which the command line may make and the library may not."""

import atexit
import gc
import os
import sys
from importlib import import_module


class _Without:
    """Makes a package seem absent. pyarrow and DuckDB would import it just to look for its types."""

    def __init__(self, package: str) -> None:
        self._package = package

    def find_spec(self, name: str, *_: object) -> None:
        if name == self._package:
            raise ModuleNotFoundError(f"the command line does without {name}", name=name)


_WITHOUT_PANDAS = _Without("pandas")


def tune_process() -> None:
    sys.meta_path.insert(0, _WITHOUT_PANDAS)  # Only the Python API needs it.
    # numpy would start a thread for each of a login node's cores, for linear algebra that is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once glibc has freed a block this large, it reuses smaller ones and spares their page faults.
    bytes(31 << 20)
    # Arrow then shares those blocks with DuckDB. Its own allocator would take huge pages for each thread.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # The threads make many short calls into Arrow and DuckDB, and wait for the interpreter after each.
    sys.setswitchinterval(0.0001)
    # Nearly every object comes from an import, and lives to the end.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def import_arrow_without_numpy() -> None:
    """Importing numpy is a tenth of a question to a store. Only reading a source or writing a store hands Arrow's
    arrays to it. Arrow never looks for it again, so this is only for a process that ends with its command.
    """
    is_tuned = _WITHOUT_PANDAS in sys.meta_path
    if is_tuned and "numpy" not in sys.modules:
        sys.meta_path.insert(0, refusal := _Without("numpy"))
        import_module("pyarrow")
        sys.meta_path.remove(refusal)
