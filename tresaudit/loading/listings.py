"""Chooses the source and opens it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from tresaudit.common.periods import spelt_time
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.sources.files import read_file
from tresaudit.sources.listing import Listing
from tresaudit.sources.sacct import Sacct
from tresaudit.sources.selection import Selection
from tresaudit.sources.text import TextOptions

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.login import Login


def open_listings(request: Request, selection: Selection) -> list[Listing]:
    inputs = request.inputs
    if bool(inputs.files) + inputs.sacct + inputs.names_database > 1:
        raise TresauditError("give one source: files, --sacct or --db")
    from_database = inputs.names_database or (has_database(request) and not inputs.names_source)
    if inputs.wait is not None and (not selection.jobs or inputs.files or from_database):
        raise TresauditError("--wait needs --sacct and the jobs to wait for, with -j")
    if inputs.files:
        return read_files(request)
    if selection.start and selection.start > request.clock:
        raise TresauditError(f"-S {spelt_time(selection.start, request.zone)} has not come yet")
    return [read_database(request, selection) if from_database else read_sacct(request, selection)]


def read_sacct(request: Request, selection: Selection) -> Listing:
    sacct = Sacct(request.timeout_s, request.config.source.slice_hours)
    return sacct.read(selection, request.now, request.inputs.wait)


def read_database(request: Request, selection: Selection) -> Listing:
    from tresaudit.sources.slurmdbd.reader import read_tables  # SQLAlchemy is slow to import.

    return read_tables(database_login(request), request.timeout_s, selection, request.now)


def has_database(request: Request) -> bool:
    return any(_database_settings(request))


def database_login(request: Request) -> "Login":
    from tresaudit.sources.slurmdbd.login import find_login

    return find_login(*_database_settings(request))


def _database_settings(request: Request) -> tuple[str | None, Path | None, Path | None]:
    """A database on the command line takes nothing from the config, whose password is for another server."""
    inputs, configured = request.inputs, request.config.source
    if inputs.names_database:
        return inputs.db, inputs.slurmdbd_conf, inputs.db_option_file
    return os.environ.get("TRESAUDIT_DB") or configured.db, configured.slurmdbd_conf, configured.db_option_file


def read_files(request: Request) -> list[Listing]:
    inputs = request.inputs
    columns = tuple((inputs.columns or "").replace(",", " ").split())
    cluster = inputs.cluster_name and inputs.cluster_name.lower()
    options = TextOptions(request.zone, columns, request.delimiter, cluster, inputs.time_format, request.encoding)
    listings = [read_file(path, options) for path in dict.fromkeys(inputs.files)]
    for listing in listings:
        listing.observed_at = request.as_of
    return listings
