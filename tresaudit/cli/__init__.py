"""The command line: options in, text out. Commands import what they use late, so that --help stays quick."""

import io
import os
import sys
import warnings

from tresaudit import progress
from tresaudit.cli.app import program
from tresaudit.cli.output import warn
from tresaudit.errors import TresauditError


class _WithoutPandas:
    """Only the Python API needs pandas. pyarrow and DuckDB would import it just to look for its types."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line does without pandas", name=name)


def main() -> None:
    sys.meta_path.insert(0, _WithoutPandas())
    # numpy would start a thread for each of a login node's cores, for linear algebra that is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    progress.is_wanted = sys.stderr.isatty()
    warnings.showwarning = lambda message, *_, **__: warn(f"tresaudit: warning: {message}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        program(sys.argv[1:2])(prog_name="tresaudit")
    except TresauditError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("TRESAUDIT_DEBUG"):
            raise
        _fail(f"internal error, please report it (TRESAUDIT_DEBUG=1 shows where): {error!r}")


def _fail(message: str) -> None:
    warn(f"tresaudit: {message}")
    sys.exit(2)
