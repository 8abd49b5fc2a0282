"""The account tree and the QOS factors, with their history."""

from tresaudit.schema.declaring import NUMBER, TEXT, TIME, Column, Privacy, Table

_SINCE = Column("since", TIME, "When this was set or first seen. It holds until the next row, the first also before.")

ACCOUNTS = Table(
    "accounts",
    "A row is an account's place in the tree, from a time on. A run belongs to the tree in which it was submitted.",
    key=("cluster", "account", "since"),
    added_in=2,
    columns=(
        Column("cluster", TEXT, "Null if the listing names none."),
        Column("account", TEXT, "The account, in lower case.", privacy=Privacy.GROUP),
        Column("parent_account", TEXT, "Null for the root.", privacy=Privacy.GROUP),
        _SINCE,
    ),
)

QOS_FACTORS = Table(
    "qos_factors",
    "A row is a QOS's UsageFactor, from a time on. A run has the factor with which it started.",
    key=("qos", "since"),
    added_in=2,
    columns=(
        Column("qos", TEXT, "The quality of service, in lower case.", privacy=Privacy.GROUP),
        Column("usage_factor", NUMBER, "What Slurm multiplies a job's usage by."),
        _SINCE,
    ),
)

HISTORIES = (ACCOUNTS.name, QOS_FACTORS.name)
"""The tables by which old runs are billed, and which no later listing brings back."""
