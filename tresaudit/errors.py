import re
from collections.abc import Iterator
from contextlib import contextmanager

# A path keeps only one of the two slashes.
_DATABASE_URL = r"\b(?:jdbc:)?(?:mysql|mariadb|postgres)[\w+]*:/+"
# A password can hold anything, and a long URL may have been shortened before its @. The docs' own example stays.
_PASSWORD = re.compile(rf"({_DATABASE_URL}[^\s:/]*:)(?!PASSWORD@)(?:.*(?=@)|\S*)|([?&]passw(?:or)?d=)[^\s&]*", re.I)
_HIDDEN = "***"


class TresauditError(Exception):
    """The job could not be done. The message is one line that names the cause and the remedy."""

    def __init__(self, *args: object) -> None:
        super().__init__(*(without_passwords(each) if isinstance(each, str) else each for each in args))


class RowsMissing(UserWarning):
    """An answer was worked out without some of the source's rows."""


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(rf"\1\2{_HIDDEN}", text)


def refuse_database_url(value: object) -> None:
    """For a value that is not meant to be one. As a name, it would be shown, or made into a folder."""
    if re.match(rf"\s*{_DATABASE_URL}", str(value), re.I):
        raise TresauditError("a database URL is given where it is not expected; only --db takes one")


@contextmanager
def files_named() -> Iterator[None]:
    """What the system refuses becomes a TresauditError."""
    try:
        yield
    except OSError as error:
        named = TresauditError(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        raise named from (None if _HIDDEN in str(named) else error)
    except TresauditError as error:
        if _HIDDEN in str(error):  # A traceback would show the password in the error that caused this one.
            raise error from None
        raise
