"""Files. One that is written is never seen half-written, and by default is not readable by everyone."""

import glob
import os
import stat
import tempfile
from pathlib import Path

from tresaudit.errors import TresauditError

FILE_MODE = 0o640
_FOLDER_MODE = 0o750
_UNFINISHED = ".tresaudit-tmp"

Owner = tuple[int, int]
"""A user's and a group's id."""


def write_whole(path: Path, content: bytes, mode: int = FILE_MODE, owner: Owner | None = None) -> None:
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        path.write_bytes(content)
        return
    if not path.parent.is_dir():
        raise FileNotFoundError(2, "No such folder", str(path.parent))
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(13, "This folder is not writable", str(path.parent))
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=_UNFINISHED, dir=path.parent)
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        seal(temporary, mode, owner)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def remove_unfinished(path: Path) -> None:
    """What a `write_whole` of this file left when it was killed."""
    for stale in path.parent.glob(f".{glob.escape(path.name)}.*{_UNFINISHED}"):
        stale.unlink()


def seal(path: Path, mode: int, owner: Owner | None) -> None:
    """Gives a new file its mode and owner, and waits until it is on the disk."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
    try:
        set_permissions(descriptor, mode, owner)
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def set_permissions(descriptor: int, mode: int, owner: Owner | None) -> None:
    if owner:
        os.fchown(descriptor, *owner)
    os.fchmod(descriptor, mode)


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: Path, owner: Owner | None = None) -> list[Path]:
    """Returns those that it made. The group can read them whatever the umask, and a set-group-id bit is kept."""
    if path.is_dir():
        return []
    above = make_folder(path.parent, owner)
    path.mkdir(_FOLDER_MODE, exist_ok=True)
    if owner:
        os.chown(path, *owner, follow_symlinks=False)
    path.chmod(_FOLDER_MODE | path.stat().st_mode & stat.S_ISGID)
    return [*above, path]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TresauditError(f"{path} is not UTF-8 text; save it as UTF-8") from error
