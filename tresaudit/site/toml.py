"""Reads a TOML file into typed settings."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from tresaudit.errors import TresauditError

T = TypeVar("T")


class Settings(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """Base of everything that is read from TOML: an unknown key is an error."""


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), shape)
    except UnicodeDecodeError as error:
        raise TresauditError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise TresauditError(f"{path}: {error}") from error
