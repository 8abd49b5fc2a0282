"""One writer at a time, in a folder that is a store or can become one."""

import fcntl
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tresaudit import schema
from tresaudit.common import files
from tresaudit.errors import TresauditError
from tresaudit.store.folder import Damaged, Store
from tresaudit.store.layout import (
    COMMITTED,
    INVENTORY,
    LOCK,
    MANIFEST,
    MANIFEST_COPY,
    REPORT,
    SET_ASIDE,
    STAGING,
    table_of,
)
from tresaudit.store.manifest import Manifest
from tresaudit.store.transaction import Transaction, apply_committed

LOCK_WAIT_S = 900
_LOCK_RETRY_S = 0.05
_STAGING_OF_FORMAT_1 = ".staging"


@contextmanager
def writing(path: Path, recover: Callable[[Path], Manifest] | None = None) -> Iterator[Transaction]:
    """Holds the store's lock, waiting for another writer if need be. What is not committed is discarded.

    `recover` gives the manifest of a store whose own may be damaged.
    """
    if path.exists() and not path.is_dir():
        raise TresauditError(f"{path} is a file, and a store is a folder; give another name")
    _refuse_foreign_files(path, recover is not None)
    for made in files.make_folder(path):
        files.flush(made.parent)
    owner = owner_of(path)
    with _locked(path, owner):
        # A newer format is refused before anything is touched.
        store = Store(path, is_locked=True, manifest=recover(path) if recover else None)
        _refuse_files_in_the_way(path)
        shutil.rmtree(path / STAGING, ignore_errors=True)
        if store.manifest.format == 1 and not recover:
            shutil.rmtree(path / _STAGING_OF_FORMAT_1, ignore_errors=True)
        apply_committed(path, owner)
        files.remove_unfinished(path / REPORT)
        try:
            yield Transaction(store, owner)
        finally:
            shutil.rmtree(path / STAGING, ignore_errors=True)


def owner_of(store: Path) -> files.Owner | None:
    """To whom root must give what it writes in a store, or the store's own user could not go on."""
    if os.geteuid():
        return None
    statuses = (path.stat() for path in (store, store / MANIFEST, store / LOCK) if path.exists())
    return next(((status.st_uid, status.st_gid) for status in statuses if status.st_uid), None)


def _refuse_foreign_files(path: Path, is_recovering: bool) -> None:
    """A folder that is not yet a store may hold anything but what a store would replace."""
    taken = [name for name in (*schema.TABLES, INVENTORY, SET_ASIDE, REPORT, COMMITTED) if (path / name).exists()]
    # Looked for second, since another writer may be making the store just now.
    if not taken or any((path / name).exists() for name in (f"{COMMITTED}/{MANIFEST}", MANIFEST, MANIFEST_COPY)):
        return
    if not any(table_of(name) in schema.TABLES for name in Store(path, manifest=Manifest()).files_present()):
        raise TresauditError(f"{path} is not a store, and has its own {taken[0]}; move that, or use another folder")
    if not is_recovering:
        raise Damaged(path, MANIFEST, "is missing")


def _refuse_files_in_the_way(path: Path) -> None:
    """A store may hold other files, and a newer format can need the name of one for a table."""
    for name in *schema.TABLES, INVENTORY, SET_ASIDE:
        if (path / name).is_file():
            raise TresauditError(f"{path / name} is a file, and the store needs that name for a folder; move it")


@contextmanager
def _locked(store: Path, owner: files.Owner | None) -> Iterator[None]:
    descriptor = os.open(store / LOCK, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, files.FILE_MODE)
    try:
        status = os.fstat(descriptor)
        if status.st_uid == os.geteuid() and not status.st_size:
            files.set_permissions(descriptor, files.FILE_MODE, owner)
        deadline = time.monotonic() + LOCK_WAIT_S
        while not _try_lock(descriptor, store):
            if time.monotonic() > deadline:
                raise TresauditError(f"another tresaudit has been writing {store} for too long; try when it is done")
            time.sleep(_LOCK_RETRY_S)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int, store: Path) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    except OSError as error:
        raise TresauditError(
            f"the file system of {store} does not support flock ({error.strerror}), so writers could not take turns;"
            " mount Lustre with -o flock, run NFS's lock service, or keep the store elsewhere"
        ) from error
    return True
