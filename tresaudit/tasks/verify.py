"""Finds the damage in a store, and makes a store with damage usable again."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tresaudit import schema
from tresaudit.common import progress
from tresaudit.errors import TresauditError
from tresaudit.schema.accounts import HISTORIES
from tresaudit.store import UNKNOWN_DAY, Manifest, Store, Transaction, writing
from tresaudit.store.coverage import combined, covered_periods
from tresaudit.store.folder import Damaged
from tresaudit.store.layout import INVENTORY, MANIFEST, MANIFEST_COPY, SET_ASIDE, day_of, file_of, table_of
from tresaudit.store.manifest import File, parse_manifest

_KEY_IS_LOST = (
    f"Neither {MANIFEST} nor its copy could be read, so the anonymizing key is new and the erasures and the date of"
    " pruning are lost: run each `tresaudit prune` again after the next audit. Missing files may go unnoticed. The time"
    " before the earliest End may have been pruned, so it is not covered until it is audited again."
)
_HISTORY_IS_LOST = (
    "The next listing will count for all earlier time, and any change to closed periods will be carried."
    " Before you bill, give the earlier listings to --sacctmgr again, each with its --as-of."
)


@dataclass(frozen=True)
class Verdict:
    files: int
    has_checksums: bool
    damage: dict[str, str]
    """What is wrong with each file."""
    lost: dict[str, str]
    """The remedy for each file whose rows have yet to be read again."""


def verify_store(path: Path) -> Verdict:
    """Needs no write access, and may run beside an audit."""
    try:
        store = Store(path)
    except Damaged as error:
        store = Store(path, is_locked=True, manifest=_recovered_manifest(path))
        return _verdict(store, {error.name: error.fault})
    return store.at_one_commit(lambda: _verdict(store, {}))


def rebuild_store(path: Path) -> list[str]:
    """Sets damaged files aside and writes the manifest again. Returns what was done."""
    verdict = verify_store(path)
    if not verdict.damage:
        return []
    with writing(path, _recovered_manifest) as transaction:
        store, done = transaction.store, []
        if not _saved_manifests(store):
            done.append(_KEY_IS_LOST)
            _recover_counters(transaction)
            _recover_coverage(store)
        for name in _damaged_files(store):
            was = f"Set {name} aside in {SET_ASIDE}/" if store.content(name) else f"Took {name} off the index"
            transaction.set_aside(name)
            is_for_good = name not in store.manifest.files or table_of(name) == INVENTORY or day_of(name) == UNKNOWN_DAY
            is_for_good = is_for_good or schema.STORED[table_of(name)].is_final
            done.append(was + ("; only a backup can bring back what it held." if is_for_good else "."))
            if table_of(name) in HISTORIES:
                done.append(_HISTORY_IS_LOST)
        transaction.commit()
    return [*done, f"Wrote {MANIFEST} again."]


def _verdict(store: Store, damage: dict[str, str]) -> Verdict:
    manifest = store.manifest
    damage = damage | _damaged_files(store)
    if manifest.format > 1 and manifest.commits and not damage.get(MANIFEST):
        copy = store.content(MANIFEST_COPY)
        if parse_manifest(copy, store.path) != manifest:
            damage[MANIFEST_COPY] = "is missing" if copy is None else f"differs from {MANIFEST}"
    if damage:
        store.require_same_commit()
    lost = {name: manifest.remedy_for_lost(name) for name in sorted(manifest.lost)}
    return Verdict(len(manifest.files), manifest.format > 1, damage, lost)


def _damaged_files(store: Store) -> dict[str, str]:
    recorded = store.manifest.files
    damage = {name: f"is not in {MANIFEST}" for name in store.files_present() if name not in recorded}
    with progress.task("Verifying", len(recorded)) as report:
        for done, (name, file) in enumerate(recorded.items(), 1):
            try:
                _check(store, name, file)
            except Damaged as error:
                damage[name] = error.fault
            report(done)
    return dict(sorted(damage.items()))


def _check(store: Store, name: str, file: File) -> None:
    """A file without a checksum is judged by reading all of it."""
    store.open_whole(name).close()
    if file.crc32 is not None:
        return
    if table_of(name) == INVENTORY:
        try:
            msgspec.json.decode(store.content(name) or b"")
        except ValueError as error:
            raise Damaged(store.path, name, f"is damaged ({error})") from error
    elif (rows := len(store.read(table_of(name), day_of(name)))) != file.rows and file.rows is not None:
        raise Damaged(store.path, name, f"is damaged (it has {rows:,} rows, not {file.rows:,})")


def _saved_manifests(store: Store) -> list[Manifest]:
    return [each for name in (MANIFEST, MANIFEST_COPY) if (each := parse_manifest(store.content(name), store.path))]


def _recovered_manifest(path: Path) -> Manifest:
    """The newer of store.json and its copy. If both are lost, one of format 1, which needs no checksums."""
    folder = Store(path, manifest=Manifest())
    if saved := _saved_manifests(folder):
        newest = max(saved, key=lambda manifest: manifest.commits)
        return newest if newest.format > 1 else Store(path).manifest
    names = folder.files_present()
    if not any(table_of(name) in schema.STORED for name in names):
        raise TresauditError(f"{path} has no tables and no {MANIFEST} that can be read, so it is not a store")
    return Manifest(format=1, files=dict.fromkeys([*names, *_parents_of(names)], File()))


def _parents_of(names: list[str]) -> Iterator[str]:
    for name in names:
        if table_of(name) != INVENTORY and (parent := schema.STORED[table_of(name)].parent):
            yield file_of(parent, day_of(name))


def _recover_counters(transaction: Transaction) -> None:
    """The number of the last audit, and where the next night goes on."""
    import pyarrow.compute as pc

    store, now = transaction.store, datetime.now(UTC)
    manifest = store.manifest
    damaged = _damaged_files(store)
    for name in manifest.files.keys() - damaged.keys():
        table = table_of(name)
        if counter := {"audits": "audit", "findings": "raised_in"}.get(table):
            manifest.audits = max(manifest.audits, pc.max(store.read(table, day_of(name))[counter]).as_py() or 0)
        elif table == "jobs":
            jobs = store.read(table, day_of(name))
            manifest.audits = max(manifest.audits, 1)
            for column in "submit_time", "start_time", "end_time":
                past = jobs.filter(pc.less_equal(jobs[column], now)).group_by("cluster").aggregate([(column, "max")])
                for row in past.to_pylist():
                    cluster, time = row["cluster"] or "", row[f"{column}_max"]
                    manifest.latest[cluster] = max(time, manifest.latest.get(cluster, time))


def _recover_coverage(store: Store) -> None:
    """The table of audits also has the time that was pruned, in which no stored job ends."""
    import pyarrow.compute as pc

    first_end = datetime.now(UTC)
    for day in store.days("jobs"):
        with suppress(Damaged):
            if day <= first_end.date().isoformat():
                first_end = min(first_end, pc.min(store.read("jobs", day)["end_time"]).as_py() or first_end)
    covered = covered_periods(store)
    store.manifest.covered = combined(
        {cluster: [(max(start, first_end), end) for start, end in periods] for cluster, periods in covered.items()}
    )
