"""The order of a load."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.common.text import identifier
from tresaudit.errors import TresauditError
from tresaudit.loading import accounts, descriptions, exports, selecting, stored, working
from tresaudit.loading.distinct import create_sets
from tresaudit.loading.filter_columns import require_columns, warn_of_missing_columns
from tresaudit.loading.gone import find_gone_runs
from tresaudit.loading.ingest import Ingestion
from tresaudit.loading.listings import open_listings
from tresaudit.loading.pruned import apply_pruning
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.loading.turns import with_next_turn
from tresaudit.site.node_filter import select_nodes
from tresaudit.slurm.scontrol_jobs import ShownJob
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database, Supply

WORKING_TABLES = Supply(
    {
        "job_rows": "A loaded run, or the placeholder of orphan steps. `run` numbers it; `selected` if it is wanted.",
        "step_rows": "A step of a loaded run.",
        "tres_texts": "A distinct TRES string. Its `set_id` is a record's `req_set` or `alloc_set`.",
        "tres_entries": "An entry of a distinct TRES string.",
        "node_lists": "A distinct node list, which a record refers to as `node_set`. No name has two brackets.",
        "listings": "A file or a live read, with the times that its records span.",
        "problems": "A row that was rejected, or kept without some of its columns.",
        "changes": "A value of a finished record that a later reading has changed.",
        "seen_running": "A run that was read more than once, with how long it had run when it was last seen open.",
        "steps_listed_twice": "A step that was read more than once, though its job was not.",
        "erased_lines": "The command line of a job or step of an erased user, as it has just been read.",
        "stored_findings": "A finding that the store had before this audit, on a day that the audit can change.",
        "gone_runs": "A stored run that had not ended, and that the live source no longer has.",
        "purged_periods": "A time whose jobs a live source seems to have purged.",
        "context_periods": "A period for which every overlapping run is loaded.",
    }
)
_RECORDS = "select (select count(*) from job_rows) + (select count(*) from step_rows)"
_HAS_UNCERTAIN_RUN_IDS = """select exists (
    from job_rows where job_id_raw is null or submit_time is null or contains(job_id, '_'))"""


class Loaded(msgspec.Struct, frozen=True):
    """A database whose working tables hold each run and step once. docs/models.md describes them."""

    db: Database
    request: Request
    store: Store | None
    listings: list[Listing]
    selection: Selection
    described: descriptions.Described
    shown_jobs: list[tuple[int, ShownJob]]
    """What scontrol shows of a run, perhaps several times for one."""
    tres_maps: pa.Array
    """The map of each TRES string, by its number."""
    rows_read: int
    now: datetime
    site_tables: SiteTables

    @property
    def is_filtered(self) -> bool:
        return self.selection.is_filtered or self.request.inputs.selects_by_node

    @property
    def audit_number(self) -> int:
        return (self.store.manifest.audits if self.store else 0) + 1

    @property
    def windows(self) -> dict[str, tuple[datetime, datetime]]:
        return {cluster: window for listing in self.listings for cluster, window in listing.windows.items()}


def load(
    db: Database,
    request: Request,
    store: Store | None = None,
    listings: list[Listing] | None = None,
    ask_controller: bool = True,
) -> Loaded:
    """Reads the request's source, unless the listings are given."""
    inputs = request.inputs
    site = descriptions.read_described(request)
    selection = request.selection(request.now)
    if listings is None:
        selection = _resumed(db, store, request, selection) if store and not inputs.files else selection
        listings = open_listings(request, selection)

    site_tables = SiteTables(db, request, store, listings)
    ingestion = Ingestion(db, request.as_of)
    suspended_in_files = _read(db, listings, ingestion, is_stored=store is not None)
    now = time_of_reading(db, request)
    if inputs.files:
        selection = request.selection(now)
        _vet_files(db, request, selection, listings)
    elif ask_controller or inputs.selects_by_node:
        site = _with_controllers(site, request, store, listings)

    selection = accounts.with_sub_accounts(selection, site_tables)
    accounts.warn_of_unknown_accounts(db, selection, site_tables, "job_rows")
    selecting.mark_selected(db, selection, listings)
    has_stored_runs = _add_stored(db, store, request, selection, listings, ingestion)
    with ThreadPoolExecutor(1) as pool:
        parsed = pool.submit(create_sets, db, ingestion.tres.texts)
        _link_records(db, selection, listings, has_stored_runs)
        if db.value("select count(*) from repeated_runs"):
            parsed.result()
            working.merge_repeats(db, ingestion.latest_credible, request.zone)
        shown_jobs = descriptions.match_shown_jobs(db, site)
        if inputs.selects_by_node:
            nodes = select_nodes(site.slots, *inputs.node_filters, only_listed=bool(inputs.hostfile))
            selecting.keep_on_nodes(db, nodes, shown_jobs)
        if store:
            apply_pruning(db, store, selection.end, site.notes)
        db.run("load/finish")
        for listing, suspended in suspended_in_files:
            exports.doubt_cut_suspensions(db, listing, suspended)
        if inputs.files:
            exports.doubt_runs_left_out(db, listings, selection)
        tres_maps = parsed.result()
    db.build("runs", "run_steps")
    # Checks spell a wide job out as a row for each node.
    db.expect_rows(db.value(f"{_RECORDS} + (select coalesce(sum(hosts), 0) from node_sets)"))
    set_ids = pa.array(range(len(tres_maps)), pa.int32())
    db.share("tres_maps", pa.table({"set_id": set_ids, "counts": tres_maps}))
    return Loaded(
        db, request, store, listings, selection, site, shown_jobs, tres_maps, ingestion.rows_read, now, site_tables
    )


def time_of_reading(db: Database, request: Request) -> datetime:
    """What "now" means for the listings that have been read."""
    return request.as_of or db.value("select max(observed_at) from listings") or request.clock


def _resumed(db: Database, store: Store, request: Request, selection: Selection) -> Selection:
    selection = stored.resumed_selection(db, store, selection, request.now, request.look_back)
    return selection if request.inputs.selects_by_node else with_next_turn(db, store, selection)


def _read(
    db: Database, listings: list[Listing], ingestion: Ingestion, is_stored: bool
) -> list[tuple[Listing, list[str]]]:
    """Returns each file with its suspended runs that `sacct -T` may have cut."""
    suspended_in_files = []
    for number, listing in enumerate(listings):
        if is_stored and listing.hidden:
            raise TresauditError(f"nothing was stored, because {listing.hidden}")
        ingestion.add(number, listing)
        if listing.kind == "file":
            suspended_in_files.append((listing, exports.cut_suspensions(db)))
    return suspended_in_files


def _vet_files(db: Database, request: Request, selection: Selection, listings: list[Listing]) -> None:
    """Unlike a live source, an export may lack what selects its jobs or tells them apart."""
    require_columns(db, selection, request.inputs.selects_by_node)
    if len(listings) > 1:
        warn_of_missing_columns(db, selection, request.inputs.selects_by_node, "job_rows")
    selecting.require_cluster_names(db)
    if db.value("select exists (from job_rows where state in ('REVOKED', 'REQUEUED'))"):
        selecting.require_federations_clusters(db)
        exports.part_runs_of_repeated_hour(db, listings, request.zone)


def _with_controllers(
    site: descriptions.Described, request: Request, store: Store | None, listings: list[Listing]
) -> descriptions.Described:
    clusters = [name for listing in listings for name in listing.windows if name not in listing.deleted_clusters]
    must_answer = listings[0].kind == "sacct" or bool(store and store.snapshots() and shutil.which("scontrol"))
    return descriptions.ask_controllers(site, clusters, request, must_answer)


def _add_stored(
    db: Database,
    store: Store | None,
    request: Request,
    selection: Selection,
    listings: list[Listing],
    ingestion: Ingestion,
) -> bool:
    """Returns whether the store had any run to add."""
    if not store:
        db.execute("insert into context_periods values ('-infinity', 'infinity')")
        return False
    if not (request.inputs.selects_by_node or selection.is_filtered):
        find_gone_runs(db, store, selection, listings)
    has_stored_runs = stored.load_stored(db, store, ingestion, selection, request.zone)
    db.expect_rows(db.value(_RECORDS))
    return has_stored_runs


def _link_records(db: Database, selection: Selection, listings: list[Listing], has_stored_runs: bool) -> None:
    """Gives each step its run, and finds the records that were observed more than once."""
    if db.value("select exists (from loose_steps) or exists (from problems where rejected)"):
        db.run("load/link")
    selecting.mark_selected(db, selection, listings)
    if has_stored_runs:
        working.drop_unchanged(db)
    if db.value(_HAS_UNCERTAIN_RUN_IDS):
        db.run("load/run_ids")
        selecting.require_matching_ids(db)
    db.run("load/repeats")
    db.build("node_sets")


def records_sql(table: str, only_selected: bool) -> str:
    """A SELECT of `jobs` or `steps`, in the schema's columns, from the working tables."""
    rows, sides = ("runs", ("req", "alloc")) if table == "jobs" else ("run_steps", ("alloc",))
    maps = {"req_tres": "req.counts", "alloc_tres": "alloc.counts"}
    columns = ", ".join(f"{maps.get(n, identifier(n))} as {identifier(n)}" for n in schema.TABLES[table].names)
    joins = " ".join(f"left join tres_maps {side} on {side}.set_id = {side}_set" for side in sides)
    return f"select {columns} from {rows} {joins} {'where selected' if only_selected else ''}"


def create_record_views(db: Database) -> None:
    for table in "jobs", "steps":
        db.create_view(table, records_sql(table, only_selected=False))
