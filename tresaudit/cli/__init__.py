"""The command line: options in, text out. Commands import what they use late, so that --help stays quick."""

import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from itertools import pairwise

from tresaudit.cli.app import program
from tresaudit.cli.output import warn
from tresaudit.cli.tuning import tune_process
from tresaudit.common import progress
from tresaudit.errors import TresauditError, files_named, refuse_database_url, without_passwords


def main() -> None:
    tune_process()
    run_command(sys.argv[1:])


def run_command(arguments: Sequence[str]) -> None:
    """Ends with SystemExit."""
    progress.is_wanted = sys.stderr.isatty()
    warnings.showwarning = lambda message, *_, **__: warn(f"tresaudit: warning: {message}")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _refuse_misplaced_urls(arguments)
        with files_named():
            program(arguments[:1])(arguments, prog_name="tresaudit")
    except TresauditError as error:
        _fail(str(error))
    except Exception as error:
        if os.environ.get("TRESAUDIT_DEBUG"):
            raise
        if isinstance(error, MemoryError) or re.search("launch worker thread|start new thread", str(error)):
            _fail("out of memory or threads; lower --memory-mib and --threads, or raise the limits of `ulimit -a`")
        _fail(f"internal error, please report it (TRESAUDIT_DEBUG=1 shows where): {error!r}")


def _refuse_misplaced_urls(arguments: Sequence[str]) -> None:
    """Before Typer sees them, since it quotes what it cannot use."""
    for before, argument in pairwise(["", *arguments]):
        if before != "--db" and not argument.startswith("--db="):
            refuse_database_url(re.sub(r"^--?[\w-]+=", "", argument))


def _fail(message: str) -> None:
    warn(f"tresaudit: {without_passwords(message)}")
    sys.exit(2)
