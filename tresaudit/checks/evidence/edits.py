"""Who set a job's TRES with sacctmgr, as slurmdbd's log of changes tells."""

import pyarrow as pa

from tresaudit import schema
from tresaudit.loading.load import Loaded
from tresaudit.sources.listing import JobEdit
from tresaudit.workspace import Database, Supply

EDITS = Supply({"job_edits": "A `sacctmgr modify job` that set a loaded run's TRES, with its `actor` and `edited_at`."})
_EDIT = pa.schema({"cluster": pa.string(), "db_index": pa.uint64(), "actor": pa.string(), "edited_at": schema.TIME})


def create(db: Database, loaded: Loaded) -> None:
    edits = (edit for listing in loaded.listings for edit in listing.edits if edit.sets_tres)
    db.create_from_rows("logged_edits", _EDIT, [(e.cluster, e.db_index, _actor(e, loaded), e.time) for e in edits])
    db.execute(
        """create table job_edits as
        select run, actor, edited_at from logged_edits join job_rows using (cluster, db_index)"""
    )


def _actor(edit: JobEdit, loaded: Loaded) -> str:
    """A name that `prune --user` took out does not come back."""
    manifest = loaded.store and loaded.store.manifest
    return schema.ERASED if manifest and manifest.user_key(edit.actor) in manifest.erased_users else edit.actor
