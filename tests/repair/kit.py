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


def set_tres(dump, job, old, new, actor=None):
    """As sacctmgr does: the job's row alone, and a line in the log."""
    dump.sql(f"update lab_job_table set tres_alloc = regexp_replace(tres_alloc, '{old}', '{new}') where id_job = {job}")
    if actor:
        dump.sql(
            f"""insert into txn_table (timestamp, action, name, cluster, actor, info)
            select {dump.taken}, 1476, concat('job_db_inx=', job_db_inx), 'lab', '{actor}',
            'tres_alloc=case when tres_alloc regexp' from lab_job_table where id_job = {job}"""
        )
