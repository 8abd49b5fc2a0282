"""Blanks one user's identity in a store's rows. The usage stays."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import schema
from tresaudit.schema.declaring import Privacy, Table
from tresaudit.store import UNKNOWN_DAY


class Erasure:
    def __init__(self, user: str, impersonal_checks: Sequence[str]) -> None:
        self._user, self._impersonal_checks = user, pa.array(impersonal_checks)
        self._runs_of_days: list[pa.Array] = []
        self.has_met_user = False

    @property
    def runs(self) -> int:
        return sum(map(len, self._runs_of_days))

    def applied_to(self, day: str, tables: dict[str, pa.Table]) -> dict[str, pa.Table]:
        """UNKNOWN_DAY must come last, since its rows can be of any day's runs."""
        runs = tables["jobs"].filter(_is_of(self._user, tables["jobs"]))["run_id"].combine_chunks()
        self._runs_of_days.append(runs)
        self.has_met_user |= any(pc.any(_is_of(self._user, rows)).as_py() for rows in tables.values())
        runs = pa.concat_arrays(self._runs_of_days) if day == UNKNOWN_DAY else runs
        return {name: self._blanked(schema.STORED[name], rows, runs) for name, rows in tables.items()}

    def _blanked(self, table: Table, rows: pa.Table, own_runs: pa.Array) -> pa.Table:
        is_own = _is_of(self._user, rows)
        if "run_id" in rows.column_names:
            is_own = pc.or_(is_own, pc.is_in(rows["run_id"], own_runs))
        flag = {"erased": True} if "erased" in rows.column_names else {}
        rows = _replaced(rows, is_own, {**dict.fromkeys(table.names(Privacy.PERSONAL)), **flag})
        for column in table.names(Privacy.USER_SELECTOR):
            rows = _replaced(rows, pc.equal(rows[column], self._user).fill_null(False), {column: schema.ERASED})
        for column in table.names(Privacy.FREE_TEXT, Privacy.CHECK_TEXT):
            text = rows[column]
            may_quote = pc.and_(is_own, text.is_valid())
            if column in table.names(Privacy.CHECK_TEXT):
                is_number = pc.match_substring_regex(text, r"^[\d:+ -]*$").fill_null(True)
                is_impersonal = pc.is_in(rows["check_id"], self._impersonal_checks)
                may_quote = pc.and_not(may_quote, pc.or_(is_number, is_impersonal))
            # A row that is not the user's, such as a finding on an expectation or a waiver, can still have the name.
            names_user = pc.match_substring_regex(text, rf"(^|\W){re.escape(self._user)}(\W|$)").fill_null(False)
            rows = _replaced(rows, pc.or_(may_quote, names_user), {column: schema.ERASED})
        return rows


def _is_of(user: str, rows: pa.Table) -> pa.ChunkedArray:
    users = rows["user"] if "user" in rows.column_names else pa.nulls(len(rows), pa.string())
    return pc.equal(users, user).fill_null(False)


def _replaced(rows: pa.Table, where: pa.ChunkedArray, values: dict[str, object]) -> pa.Table:
    for column, value in values.items():
        changed = pc.if_else(where, pa.scalar(value, rows[column].type), rows[column])
        rows = rows.set_column(rows.column_names.index(column), column, changed)
    return rows
