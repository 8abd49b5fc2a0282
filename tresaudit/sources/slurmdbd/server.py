"""A connection that only reads, and that gives up in time."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import pymysql
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from tresaudit.common import resources
from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.sources.slurmdbd.login import Login

LONGEST_VALUE = 15 * 2**20
_LONGEST_CONNECT_S = 30
_GRANT = "SELECT on the whole database is needed: GRANT SELECT ON {database}.* TO the user"
_LOGIN = "check the user and the password, and whether the server requires TLS"
_SLOW = "try again, or raise --timeout"
_LOST = "the connection was lost or timed out; check the server and try again, or raise --timeout"
_NOT_SLURMS = "check that this is slurmdbd's database, of Slurm 20.11 or later"
_UNREACHABLE = "check that the server is up, and the host, port, socket and TLS settings"
_NO_GRANT = (1142, 1143)
_TABLE_IS_CLOSED = (*_NO_GRANT, 1146)
_REMEDIES = {
    **dict.fromkeys((2003, 2026), _UNREACHABLE),
    **dict.fromkeys((1044, *_NO_GRANT), _GRANT),
    **dict.fromkeys((1045, 1130, 1698, 3159), _LOGIN),
    **dict.fromkeys((1205, 1969, 3024), _SLOW),
    **dict.fromkeys((1053, 1317, 1927, 2006, 2013), _LOST),
    **dict.fromkeys((1049, 1054, 1146), _NOT_SLURMS),
}


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


class Server:
    def __init__(self, connection: Connection, name: str) -> None:
        self._connection, self.name = connection, name
        packet: int = connection.exec_driver_sql("select @@max_allowed_packet").scalar_one()
        self.longest_value = min(packet - 1024, LONGEST_VALUE)
        """Where the server cuts a packed value. This bounds the memory that a page takes."""
        connection.exec_driver_sql(f"set group_concat_max_len = {self.longest_value}")

    def rows(self, query: str, /, **parts: object) -> Sequence[Sequence[Any]]:
        """Runs `queries/slurmdbd/<query>.sql`. The parts are numbers, quoted names and SQL of our own."""
        return self._connection.exec_driver_sql(_statement(query, parts)).all()

    def rows_if_allowed(self, query: str, /, **parts: object) -> Sequence[Sequence[Any]] | None:
        """None if the table is missing, or the user may not read it."""
        try:
            return self.rows(query, **parts)
        except DBAPIError as error:
            if _code(error) in _TABLE_IS_CLOSED:
                return None
            raise

    def column(self, query: str, /, **parts: object) -> Sequence[Any]:
        return self._connection.exec_driver_sql(_statement(query, parts)).scalars().all()

    def tables(self) -> set[str]:
        return set(self._connection.exec_driver_sql("show tables").scalars())

    def is_denied(self, table: str) -> bool:
        """The server does not list such a table, nor tell whether it exists."""
        try:
            self.columns(table)
        except DBAPIError as error:
            if _code(error) not in _TABLE_IS_CLOSED:
                raise
            return _code(error) in _NO_GRANT
        return False

    def columns(self, table: str) -> set[str]:
        return set(self._connection.exec_driver_sql(f"show columns from {quoted(table)}").scalars())

    def indexes(self, table: str) -> dict[str, str]:
        """For each column that leads an index, the index with the most columns."""
        rows = self._connection.exec_driver_sql(f"show index from {quoted(table)}").mappings().all()
        widths = {row["Key_name"]: row["Seq_in_index"] for row in rows}
        leading = sorted((row for row in rows if row["Seq_in_index"] == 1), key=lambda row: widths[row["Key_name"]])
        return {row["Column_name"]: row["Key_name"] for row in leading}

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """One view of all tables. Keep it short: while it is open, the server cannot drop old versions of rows."""
        self._connection.exec_driver_sql("start transaction with consistent snapshot, read only")
        yield
        self._connection.exec_driver_sql("commit")


def _code(error: DBAPIError) -> object:
    return error.orig.args[0] if error.orig and error.orig.args else None


def _statement(query: str, parts: dict[str, object]) -> str:
    return resources.sql(f"slurmdbd/{query}").format_map(parts)


@contextmanager
def connected(login: Login, timeout_s: float) -> Iterator[Server]:
    """Whatever the server or the network does inside the block becomes a TresauditError."""
    connect = partial(_connect, login, timeout_s)
    # A server that refuses a statement can refuse the rollback too, and the pool would print a traceback.
    engine = create_engine("mysql+pymysql://", creator=connect, poolclass=NullPool, pool_reset_on_return=None)
    try:
        with engine.connect().execution_options(no_parameters=True) as connection:
            yield Server(connection, login.name)
    except DBAPIError as error:
        code, *said = error.orig.args if error.orig and error.orig.args else (0,)
        remedy = _REMEDIES.get(code, "look in the server's log").format(database=login.database)
        cause = shortened(" ".join(map(str, said)) or str(code), 300)
        raise TresauditError(f"cannot read {login.name} ({cause}); {remedy}") from None


def _connect(login: Login, timeout_s: float) -> "pymysql.Connection[Any]":
    try:
        connection = pymysql.connect(
            host=login.host,
            port=int(login.port or 0),
            unix_socket=login.socket,
            user=login.user or None,
            password=os.fsencode(login.password),
            database=login.database,
            ssl=login.tls,
            autocommit=True,
            connect_timeout=min(timeout_s, _LONGEST_CONNECT_S),
            # The server's own limit comes first, and ends the statement there too.
            read_timeout=timeout_s + 2,
            write_timeout=timeout_s + 2,
            program_name="tresaudit",
        )
    except RuntimeError as error:  # PyMySQL lacks the package for the account's way of logging in.
        if "cryptography" in str(error):
            remedy = "without TLS, MySQL 8's default login needs it: pip install 'PyMySQL[rsa]', or enable TLS"
        else:
            remedy = "install that package with pip"
        raise TresauditError(f"cannot log in to {login.name} ({error}); {remedy}") from None
    except (OSError, ValueError) as error:
        raise TresauditError(f"cannot log in to {login.name} ({error}); check the login's TLS files") from None
    is_mariadb = "mariadb" in connection.get_server_info().lower()
    limit = f"max_statement_time = {timeout_s}" if is_mariadb else f"max_execution_time = {math.ceil(timeout_s * 1000)}"
    with connection.cursor() as cursor:
        cursor.execute("set session transaction isolation level repeatable read, read only")
        cursor.execute(f"set {limit}, lock_wait_timeout = {math.ceil(timeout_s)}, sql_mode = ''")
        cursor.execute("show session status like 'Ssl_cipher'")
        if login.tls and not any(cipher for _, cipher in cursor):
            connection.close()
            raise TresauditError(f"{login.name} does not offer TLS; enable it there, or drop the ssl options")
    return connection
