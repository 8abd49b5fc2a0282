"""The edits as one transaction on slurmdbd's tables. It leaves `mod_time`, so that an undo restores every byte."""

from collections.abc import Iterator, Mapping, Sequence

from tresaudit.tasks.repair.plan import Change, Edit

Ids = Mapping[str | None, str]
"""For each TRES, the variable that holds its id, which differs from one database to the next."""

NONE_CHANGED = "Changed 0 "
_EXTERN_STEP = -4
_HOUR_S = 3600
_TIME_COLUMNS = {"Start": "time_start", "End": "time_end"}
_HOURLY_USAGE = {"assoc_usage_hour_table": "id_assoc", "wckey_usage_hour_table": "id_wckey"}


def transaction_lines(edits: Sequence[Edit]) -> Iterator[str]:
    if not edits:
        return
    names = sorted({change.tres for edit in edits for change in edit.changes if change.tres})
    ids: Ids = {name: f"@tres{number}" for number, name in enumerate(names, 1)}
    yield "start transaction;"
    yield "set @changed = 0, @skipped = '';"
    for name in names:
        kind, _, rest = name.partition("/")
        yield f"set {ids[name]} = (select id from tres_table where type = '{kind}' and name = '{rest}');"
    for edit in edits:
        yield ""
        yield from (f"-- {comment}" for comment in edit.comments)
        yield from _statements(edit, ids)
    yield ""
    yield "commit;"
    yield f"select concat('Changed ', @changed, ' of {len(edits)} by SQL.',"
    for name in names:
        yield f"    if({ids[name]} is null, ' slurmdbd has no TRES {name}; see AccountingStorageTRES.', ''),"
    yield "    if(@skipped = '', '', concat(' Not found with the old values: job', @skipped, '.'))) as result;"


def _statements(edit: Edit, ids: Ids) -> Iterator[str]:
    """The job's own row changes last, since the other statements are guarded by it too."""
    jobs = f"`{edit.cluster}_job_table`"
    key = " and ".join(f"{column} = {value}" for column, value in edit.key.items())
    if edit.counted_from:  # An export cannot always show that sacct -T has moved it.
        key += f" and time_start = {edit.counted_from}"
    as_it_was = _all([key, *(_has_old_value(change, ids) for change in edit.changes)])
    # A rollup writes only the usage that there is, so what falls to nothing would keep its old sum.
    for lost in _lost_usage(edit, ids):
        for table, owner in _HOURLY_USAGE.items():
            yield f"update `{edit.cluster}_{table}` set alloc_secs = 0\nwhere {lost}"
            yield f"    and id = (select {owner} from {jobs} where {as_it_was});"
    if copied := [change for change in edit.changes if change.in_extern_too]:
        its_job = f"job_db_inx = (select job_db_inx from {jobs} where {as_it_was})"
        guards = [f"id_step = {_EXTERN_STEP}", *(_has_old_value(change, ids) for change in copied), its_job]
        yield f"update `{edit.cluster}_step_table` set\n{_assignments(copied, ids)}\nwhere {_all(guards)};"
    yield f"update {jobs} set\n{_assignments(edit.changes, ids)}\nwhere {as_it_was};"
    number = next(iter(edit.key.values()))
    yield f"set @changed = @changed + row_count(), @skipped = concat(@skipped, if(row_count(), '', ' {number}'));"


def _lost_usage(edit: Edit, ids: Ids) -> Iterator[str]:
    for change in edit.changes:
        if change.tres:
            if edit.span and not change.new:
                yield f"id_tres = {ids[change.tres]} and {_hours_of(*edit.span)}"
        elif change.field == "Start" and change.new == edit.key.get("time_submit"):
            continue  # The record that a resize closed has those hours.
        elif change.old and change.new and (change.new > change.old) == (change.field == "Start"):
            first, last = sorted((change.old, change.new))
            yield _hours_of(first, last)


def _hours_of(first: int, last: int) -> str:
    return f"time_start > {first - _HOUR_S} and time_start < {last}"


def _has_old_value(change: Change, ids: Ids) -> str:
    if not change.tres:
        return f"{_TIME_COLUMNS[change.field]} = {change.old}"
    if change.old is None:
        return f"locate(concat(',', {ids[change.tres]}, '='), concat(',', tres_alloc)) = 0"
    return f"find_in_set(concat({ids[change.tres]}, '={change.old}'), tres_alloc)"


def _assignments(changes: Sequence[Change], ids: Ids) -> str:
    """Each works on the result of the one before, and leaves the other entries in their places."""
    return ",\n".join(f"    {_assignment(change, ids)}" for change in changes)


def _assignment(change: Change, ids: Ids) -> str:
    if not change.tres:
        return f"{_TIME_COLUMNS[change.field]} = {change.new}"
    number = ids[change.tres]
    if change.old is None:
        return f"tres_alloc = concat_ws(',', nullif(tres_alloc, ''), concat({number}, '={change.new}'))"
    old, new = ("','" if n is None else f"concat(',', {number}, '={n},')" for n in (change.old, change.new))
    return f"tres_alloc = trim(',' from replace(concat(',', tres_alloc, ','), {old}, {new}))"


def _all(conditions: Sequence[str]) -> str:
    return "\n    and ".join(conditions)
