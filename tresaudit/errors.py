from collections.abc import Iterator
from contextlib import contextmanager


class TresauditError(Exception):
    """The job could not be done. The message is one line that names the cause and the remedy."""


class RowsMissing(UserWarning):
    """An answer was worked out without some of the source's rows."""


@contextmanager
def files_named() -> Iterator[None]:
    """What the system refuses becomes a TresauditError."""
    try:
        yield
    except OSError as error:
        raise TresauditError(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error
