"""Runs a printed script against a dump."""

import subprocess

from tests.support import run


def printed(*arguments):
    done = run("repair", *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def client_arguments(dump):
    return ["--no-defaults", "-S", str(dump.server.socket), "-u", "root", dump.name]


def apply(dump, sql):
    """Through the real client, which has commands of its own. Returns what the SQL says of itself."""
    command = ["mariadb", *client_arguments(dump), "--skip-column-names"]
    return subprocess.run(command, input=sql, capture_output=True, text=True, check=True).stdout.strip()


def checksums(dump):
    return dump.sql("checksum table lab_job_table, lab_step_table")
