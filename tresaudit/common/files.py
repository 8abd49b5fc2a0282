"""Files that are never seen half-written, and never readable by everyone."""

import os
import stat
import tempfile
from pathlib import Path

FILE_MODE = 0o640
_FOLDER_MODE = 0o750


def write_whole(path: Path, content: bytes, mode: int = FILE_MODE) -> None:
    if path.exists() and not path.is_file():  # Such as /dev/stdout.
        path.write_bytes(content)
        return
    if not path.parent.is_dir():
        raise FileNotFoundError(2, "No such folder", str(path.parent))
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(13, "This folder is not writable", str(path.parent))
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", suffix=".tmp", dir=path.parent)
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        temporary.chmod(mode)
        flush(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def make_folder(path: Path) -> None:
    """Whatever the umask, the group can read it. An inherited set-group-id bit is kept."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(_FOLDER_MODE, exist_ok=True)
        path.chmod(_FOLDER_MODE | path.stat().st_mode & stat.S_ISGID)
