"""Reads a TOML file into typed settings."""

import re
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from tresaudit.common.files import read_text
from tresaudit.errors import TresauditError

T = TypeVar("T")


class Settings(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Base of everything that is read from TOML: an unknown key is an error."""


def read_toml(path: Path, shape: type[T]) -> T:
    return _settings(read_text(path), path, shape)


def read_sql_file(path: Path, shape: type[T]) -> tuple[T, str]:
    """The TOML in the comment that opens the file, and the SQL after it."""
    found = re.fullmatch(r"\s*/\*(.*?)^\*/(.*)", read_text(path), re.DOTALL | re.MULTILINE)
    if not found:
        raise TresauditError(f"{path} must open with its settings between /* and a line of */")
    return _settings(found[1], path, shape), found[2].strip()


def _settings(text: str, path: Path, shape: type[T]) -> T:
    def beside_the_file(kind: type, value: object) -> Path:
        if not isinstance(value, str):
            raise TypeError("Expected a path in quotes")
        return path.parent / Path(value).expanduser()

    try:
        return msgspec.convert(tomllib.loads(text), shape, dec_hook=beside_the_file)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        reason = str(error).replace(r"Expected `str` matching regex '\\S'", "This must not be left blank")
        raise TresauditError(f"{path}: {reason}") from error
