"""Starts DuckDB, offline and with tresaudit's macros. That needs no interpreter, so it can go beside the imports."""

from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

import duckdb

from tresaudit.common import resources

_started_early: list[Future[duckdb.DuckDBPyConnection]] = []


def start_early() -> None:
    """For the next call of `new_instance`."""
    if not _started_early:
        _started_early.append(ThreadPoolExecutor(1).submit(_start))


def new_instance() -> duckdb.DuckDBPyConnection:
    """It has one thread, and the caller must limit its memory."""
    return _started_early.pop().result() if _started_early else _start()


def empty_database() -> duckdb.DuckDBPyConnection:
    """For looking at SQL, each time with a new cursor. Starting one takes far longer than that."""
    return start_empty_database().result()


@cache
def start_empty_database() -> Future[duckdb.DuckDBPyConnection]:
    """A command that will price something calls this before its imports."""
    return ThreadPoolExecutor(1).submit(duckdb.connect, config={"threads": 1, "enable_external_access": False})


def _start() -> duckdb.DuckDBPyConnection:
    instance = duckdb.connect(
        config={
            "threads": 1,
            "preserve_insertion_order": False,
            # A checkpoint compresses the tables, which takes longer than all that is done with them.
            "checkpoint_threshold": "1000TB",
            "enable_optimistic_write": False,
            # A store's file has just been read for its checksum, so the kernel has it at hand.
            "enable_external_file_cache": False,
            "async_threads": 0,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            # In DuckDB 2.0.1 it takes two joins with one table for the same, and so gives `tres` wrong rows.
            "disabled_optimizers": "common_subplan",
        }
    )
    instance.execute(resources.sql("macros/records"))
    return instance
