class TresauditError(Exception):
    """The job could not be done. The message is one line that names the cause and the remedy."""


class RowsMissing(UserWarning):
    """An answer was worked out without some of the source's rows."""
