"""Chooses the source and opens it."""

from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.sources.listing import Listing
from tresaudit.sources.sacct import Sacct
from tresaudit.sources.selection import Selection
from tresaudit.sources.text import TextOptions, read_file


def open_listings(request: Request, selection: Selection) -> list[Listing]:
    inputs, configured = request.inputs, request.config.source
    if bool(inputs.files) + inputs.sacct + inputs.names_database > 1:
        raise TresauditError("give one source: files, --sacct or --db")
    is_configured = bool(configured.db or configured.slurmdbd_conf or configured.db_option_file)
    from_database = inputs.names_database or (is_configured and not inputs.names_source)
    if inputs.wait is not None and (not selection.jobs or inputs.files or from_database):
        raise TresauditError("--wait needs --sacct and the jobs to wait for, with -j")
    if inputs.files:
        return _files(request)
    return [read_database(request, selection) if from_database else read_sacct(request, selection)]


def read_sacct(request: Request, selection: Selection) -> Listing:
    sacct = Sacct(request.timeout_s, request.config.source.slice_hours)
    return sacct.read(selection, request.now, request.inputs.wait)


def read_database(request: Request, selection: Selection) -> Listing:
    raise TresauditError("reading the database is not available; use --sacct")


def _files(request: Request) -> list[Listing]:
    inputs = request.inputs
    columns = tuple((inputs.columns or "").replace(",", " ").split())
    cluster = inputs.cluster_name and inputs.cluster_name.lower()
    options = TextOptions(request.zone, columns, request.delimiter, cluster, inputs.time_format, request.encoding)
    listings = [read_file(path, options) for path in dict.fromkeys(inputs.files)]
    for listing in listings:
        listing.observed_at = request.as_of
    return listings
