"""What each cluster had, and when its nodes were out of service."""

from tresaudit.schema.declaring import TEXT, TIME, TRES, Column, Table

EVENTS = Table(
    "events",
    "A row is a period in which a cluster had certain resources, or in which one of its nodes was out of service.",
    key=("cluster", "node", "kind", "start_time"),
    pruned_by=("end_time",),
    added_in=2,
    columns=(
        Column("cluster", TEXT, "Null if the listing names none."),
        Column("node", TEXT, "Null for a registration and for `unread`."),
        Column(
            "kind",
            TEXT,
            "`registration`, `down` (or drained), or `planned down`: in maintenance, powered down or FUTURE. "
            "`unread` is a period whose events were not read, or were purged first.",
        ),
        Column("start_time", TIME, "When it began."),
        Column("end_time", TIME, "Null if it had not ended when it was last listed."),
        Column("tres", TRES, "The cluster's or the node's TRES as a map of name to count, memory in MiB."),
        Column("observed_at", TIME, "When it was last listed without an end, or first with one."),
    ),
)
