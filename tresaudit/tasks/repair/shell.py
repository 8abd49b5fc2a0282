"""The edits as a shell script: sacctmgr where it can make them, and SQL for the others."""

from collections.abc import Iterator, Sequence

from tresaudit.tasks.repair.plan import Edit, Plan
from tresaudit.tasks.repair.sql import NONE_CHANGED, transaction_lines

# sacctmgr has no condition on the old value, and none that tells the runs of a job id apart.
_MODIFY = """
# modify CLUSTER JOB SUBMIT NEW OLD...: only if the job has one record, submitted then, with the old counts.
modify() {
    cluster=$1 job=$2 submit=$3 new=$4
    shift 4
    record=$(SLURM_TIME_FORMAT=%s sacct --clusters="$cluster" --jobs="$job" --allusers --duplicates --allocations \\
        --noheader --parsable2 --noconvert --format=Submit,AllocTRES)
    tres=",${record#"$submit|"}," fits=yes
    case $tres in *'|'* | ,,) fits= ;; esac
    for old; do
        case $old in
        *=) case $tres in *",$old"*) fits= ;; esac ;;
        *) case $tres in *",$old,"* | *",${old}M,"*) ;; *) fits= ;; esac ;;
        esac
    done
    if [ -z "$fits" ]; then
        echo "Skipped job $job: it lacks the old values, or has several records and needs --format sql."
    elif sacctmgr -i modify job where Cluster="$cluster" JobID="$job" set TRES="$new"; then
        changed=yes
    else
        echo "Could not set $new for job $job. Is each of them in AccountingStorageTRES?" >&2
        status=1
    fi
}"""


def shell_lines(plan: Plan, rollups: Sequence[str]) -> Iterator[str]:
    if not plan.edits:
        return
    yield "set -eu"
    yield "changed= status=0"
    # A run's edits build on each other, so they go the same way.
    needing_sql = {edit.run_id for edit in plan.edits if not edit.suits_sacctmgr}
    if by_sql := [edit for edit in plan.edits if edit.run_id in needing_sql]:
        yield from _through_client(by_sql)
    if by_sacctmgr := [edit for edit in plan.edits if edit.run_id not in needing_sql]:
        yield _MODIFY
        for edit in by_sacctmgr:
            yield from _through_sacctmgr(edit)
    yield ""
    yield "# For sreport. If this script stops after it has changed a record, run these by hand."
    yield '[ "$changed" ] || exit $status'
    yield from rollups
    yield "exit $status"


def _through_client(edits: Sequence[Edit]) -> Iterator[str]:
    yield ""
    yield "# This script's arguments go to the database client, such as: -h HOST -u slurm -p slurm_acct_db"
    yield "[ $# -gt 0 ] || set -- slurm_acct_db"
    yield "client=$(command -v mariadb || echo mysql)"
    yield "by_sql() {"
    yield """"$client" "$@" --skip-column-names <<'END_OF_SQL'"""
    yield from transaction_lines(edits)
    yield "END_OF_SQL"
    yield "}"
    yield 'result=$(by_sql "$@")'
    yield 'echo "$result"'
    yield f"case $result in '{NONE_CHANGED}'*) ;; *) changed=yes ;; esac"


def _through_sacctmgr(edit: Edit) -> Iterator[str]:
    new = ",".join(f"{change.tres}={change.new}" for change in edit.changes)
    old = " ".join(f"{change.tres}={'' if change.old is None else change.old}" for change in edit.changes)
    yield ""
    yield from (f"# {comment}" for comment in edit.comments)
    yield f"modify {edit.cluster} {edit.job_id} {edit.key['time_submit']} {new} {old}"
