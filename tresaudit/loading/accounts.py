"""What `-A` selects of the account tree."""

import difflib
import warnings
from dataclasses import replace

from tresaudit.common.text import counted, shortened
from tresaudit.errors import TresauditError
from tresaudit.loading.conditions import filters_sql, period_sql
from tresaudit.loading.site_tables import SiteTables
from tresaudit.site.account_tree import lineages
from tresaudit.sources.sacctmgr.accounts import ASSOCIATIONS
from tresaudit.sources.selection import Selection, SubAccount
from tresaudit.workspace import Database


def with_sub_accounts(selection: Selection, site: SiteTables) -> Selection:
    if not selection.with_sub_accounts:
        return selection
    if not (tree := site.rows("accounts")):
        raise TresauditError(
            f"--with-sub-accounts needs the account tree; give --sacctmgr a file of `{' '.join(ASSOCIATIONS.command)}`"
        )
    wanted = set(map(str.lower, selection.accounts))
    below = (each for each in lineages(tree) if wanted.intersection(each.path[:-1]))
    return replace(selection, sub_accounts=tuple(SubAccount(x.cluster, x.path[-1], x.since, x.until) for x in below))


def warn_of_unknown_accounts(db: Database, selection: Selection, site: SiteTables, records: str) -> None:
    """A misspelt account, or a parent, would look like one that ran nothing. `records` are not yet filtered."""
    if not selection.accounts:
        return
    used = set(db.column(f"select distinct lower(account) from {records} where account is not null"))
    if selection.with_sub_accounts:
        _warn_of_unplaced_accounts(db, selection, site, records)
    for name in (name for name in selection.accounts if name.lower() not in used):
        tree = site.rows("accounts")
        known, shown = used | {row["account"] for row in tree}, repr(shortened(name))
        if name.lower() not in known:
            nearest = difflib.get_close_matches(name.lower(), sorted(known), n=1, cutoff=0.4)
            fault = f"there is no account {shown}" if tree else f"no job that was read has the account {shown}"
            warnings.warn(fault + (f"; the nearest is {nearest[0]!r}" if nearest else ""), stacklevel=1)
        elif not selection.with_sub_accounts and any(row["parent_account"] == name.lower() for row in tree):
            warnings.warn(f"account {shown} has no job of its own; add --with-sub-accounts", stacklevel=1)


def _warn_of_unplaced_accounts(db: Database, selection: Selection, site: SiteTables, records: str) -> None:
    """One that was deleted before the tree was listed, or made since, could have stood below the selected ones."""
    others = f"{period_sql(selection.start, selection.end)} and {filters_sql(replace(selection, accounts=()))}"
    used = db.column(f"select distinct lower(account) from {records} where account is not null and {others}")
    wanted = set(map(str.lower, selection.accounts))
    paths = [each.path for each in lineages(site.rows("accounts"))]
    cut_off = {path[-1] for path in paths if path[0] != "root" and wanted.isdisjoint(path)}
    placed = {"root", *wanted, *(path[-1] for path in paths)} - cut_off
    if unplaced := set(used) - placed:  # Without their names, since this is printed under --anonymize too.
        warnings.warn(
            f"-A may leave out {counted(len(unplaced), 'account')} whose place in the account tree is not known; "
            "see the bill without -A",
            stacklevel=1,
        )
