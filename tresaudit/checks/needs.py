"""What a check can need. One that lacks it is skipped with the reason, and resolves nothing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    has: str
    """A condition on a row of `runs`; or, if the need is not `of_jobs`, on nothing."""
    lacking: str
    """Why the check is skipped, and what would enable it."""
    of_jobs: bool = True


def _field(name: str, has: str) -> tuple[str, Need]:
    return name, Need(has, f"no job has {name}; add it to sacct's --format")


FIELD_NEEDS = dict(
    [
        _field("AllocTRES", "alloc_set is not null"),
        _field("ReqTRES", "req_set is not null"),
        _field("NodeList", "node_list is not null"),
        _field("State", "state is not null"),
        _field("Submit", "submit_time is not null"),
        _field("Start", "start_time is not null"),
        _field("End", "end_time is not null"),
        (
            "Timelimit",
            Need("time_limit_s is not null", "no job has a time limit; if they do, add Timelimit to --format"),
        ),
        _field("Partition", '"partition" is not null'),
        _field("SubmitLine", "submit_line is not null"),
        ("steps", Need("steps_listed", "no steps were read; run sacct without -X")),
    ]
)
