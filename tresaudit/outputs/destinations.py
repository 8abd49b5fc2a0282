"""Where reports, statements and metrics may be written, and who then owns them."""

import os
from pathlib import Path

from tresaudit import schema
from tresaudit.common import files
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.site.config import find_config
from tresaudit.store import Store
from tresaudit.store.layout import INVENTORY, LOCK, MANIFEST, MANIFEST_COPY
from tresaudit.store.locking import owner_of


def require_writable(option: str, path: Path | None, request: Request, store: Path | None = None) -> None:
    """Fails before the long work. The store's own folder may be yet to be made."""
    if path is None:
        return
    inputs = request.inputs
    source = request.config.source
    given = [*inputs.files, *inputs.scontrol, *inputs.sacctmgr, inputs.config or find_config(), inputs.expect]
    given += [inputs.hostfile, inputs.slurmdbd_conf, inputs.db_option_file, source.slurmdbd_conf, source.db_option_file]
    if path.is_dir():
        raise TresauditError(f"{option}: {path} is a folder; give a file's name")
    if path.is_file() and any(other and other.exists() and path.samefile(other) for other in given):
        raise TresauditError(f"{option}: {path} is also an input; give another name")
    if _belongs_to_a_store(path.resolve()):
        raise TresauditError(f"{option}: {path} would be among a store's own files; give another name")
    if not path.parent.is_dir():
        if not (store and path.parent.resolve() == store.resolve()):
            raise TresauditError(f"{option}: there is no folder {path.parent}; make it first")
    elif not os.access(path if path.exists() and not path.is_file() else path.parent, os.W_OK):
        raise TresauditError(f"{option}: {path.parent} is not writable; give this option a file in another folder")


def _belongs_to_a_store(path: Path) -> bool:
    """Of any store, since a report of one can be written into another."""
    own = {MANIFEST, MANIFEST_COPY, LOCK, INVENTORY, *schema.TABLES}
    return any(each.name in own and each.with_name(MANIFEST).exists() for each in (path, *path.parents))


def owner_for(path: Path, store: Store | None) -> files.Owner | None:
    return owner_of(store.path) if store and path.parent.resolve() == store.path.resolve() else None
