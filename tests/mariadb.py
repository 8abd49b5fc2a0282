"""A private MariaDB, into which the captures' dumps are loaded."""

import getpass
import itertools
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pymysql
import pytest

from tests.support import read_table, require

PASSWORD = "s3cr3t-Pw"


@dataclass
class Dump:
    """One capture in a database of its own, which a test may alter."""

    server: "MariaDB"
    name: str
    taken: int

    @property
    def url(self):
        return f"mysql+pymysql://audit:{PASSWORD}@localhost/{self.name}?unix_socket={self.server.socket}"

    @property
    def options(self):
        """The `Inputs` that read all of it as of its capture."""
        now = datetime.fromtimestamp(self.taken, UTC).strftime("%Y-%m-%dT%H:%M:%S")
        return {"db": self.url, "starttime": "2020-01-01", "endtime": now, "as_of": now}

    @property
    def arguments(self):
        return [x for key, value in self.options.items() for x in (f"--{key.replace('_', '-')}", value)]

    def sql(self, statements):
        return self.server.sql(f"use {self.name}; {statements}")


class MariaDB:
    def __init__(self, folder, port):
        self.folder, self.socket, self.port = folder, folder / "sock", port
        self._numbers = itertools.count()

    def connect(self):
        flags = pymysql.constants.CLIENT.MULTI_STATEMENTS
        return pymysql.connect(unix_socket=str(self.socket), user="root", autocommit=True, client_flag=flags)

    def sql(self, statements):
        """Runs statements as root, and returns the last one's rows."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(statements)
            rows = cursor.fetchall()
            while cursor.nextset():
                rows = cursor.fetchall()
            return list(rows)

    def load(self, capture):
        name = f"dump{next(self._numbers)}"
        self.sql(f"create database {name}; grant select on {name}.* to audit@localhost")
        dump = pa.input_stream(str(capture / "dump.sql.zst")).read()
        subprocess.run(["mariadb", "--no-defaults", "-S", self.socket, "-u", "root", name], input=dump, check=True)
        return Dump(self, name, max(int(row["unix_time"]) for row in read_table(capture / "commands.tsv")) + 1)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def mariadb(mariadb_server):
    """All files share the server, so a test that adds a user gives it a name of its own."""
    return mariadb_server


@contextmanager
def running_mariadb():
    """On a socket and a loopback port, with a certificate for 127.0.0.1 in `cert.pem`."""
    require("mariadbd", "mariadb-install-db", "mariadb", "openssl")
    # A socket needs a shorter path than pytest's folders have.
    with tempfile.TemporaryDirectory(prefix="db-") as name:
        server = MariaDB(Path(name), free_port())
        certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*certify.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=name, capture_output=True)
        common = ["--no-defaults", f"--datadir={name}/data", f"--tmpdir={name}", f"--user={getpass.getuser()}"]
        common += ["--innodb-flush-log-at-trx-commit=0", "--innodb-log-file-size=16M"]
        install = ["mariadb-install-db", *common, "--skip-test-db", "--auth-root-authentication-method=normal"]
        subprocess.run(install, check=True, capture_output=True)
        network = [f"--socket={server.socket}", "--bind-address=127.0.0.1", f"--port={server.port}"]
        network += [f"--ssl-cert={name}/cert.pem", f"--ssl-key={name}/key.pem", "--debug-no-sync"]
        with subprocess.Popen(["mariadbd", *common, *network], stderr=subprocess.DEVNULL) as process:
            try:
                while not server.socket.exists():
                    assert process.poll() is None
                    time.sleep(0.1)
                server.sql(f"create user audit@localhost identified by '{PASSWORD}'")
                yield server
            finally:
                process.kill()
