"""The command line: options in, text out. Commands import what they use late, so that --help stays quick."""

import os
import sys

from tresaudit.cli.app import app
from tresaudit.errors import TresauditError
from tresaudit.text import printable


def main() -> None:
    try:
        app(prog_name="tresaudit")
    except TresauditError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("TRESAUDIT_DEBUG"):
            raise
        _fail(f"internal error, please report it (TRESAUDIT_DEBUG=1 shows where): {error!r}")


def _fail(message: str) -> None:
    print(f"tresaudit: {printable(message)}", file=sys.stderr)
    sys.exit(2)
