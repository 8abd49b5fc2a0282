"""Credentials and failures. Every connection goes to the private server, or to a path or port of the test's own."""

import socket
import traceback

import pytest

import tresaudit
from tests.mariadb import PASSWORD
from tests.mariadb import mariadb as mariadb
from tests.support import NEWEST, audited, queried, refusal, run, run_process
from tresaudit.errors import TresauditError
from tresaudit.sources.slurmdbd import reader
from tresaudit.sources.slurmdbd.login import find_login


@pytest.fixture(scope="module")
def dump(mariadb):
    return mariadb.load(NEWEST)


def reads(**options):
    return queried("select job_id from jobs", jobs="1", **options) == [("1",)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_way_to_log_in(mariadb, dump, write, monkeypatch):
    options = f'[mysqld]\nuser=x\n[client]\nuser = audit\npassword="{PASSWORD}" # c\nsocket={mariadb.socket}\n'
    assert reads(db_option_file=write("my.cnf", f"{options}database={dump.name}\n"))
    storage = f"StorageUser=audit\nStoragePass={PASSWORD}\nStorageLoc={dump.name}\n"
    assert reads(slurmdbd_conf=write("dbd.conf", f"StorageHost=127.0.0.1\nStoragePort={mariadb.port}\n{storage}"))
    assert reads(config=write("tresaudit.toml", f'[source]\ndb = "{dump.url}"\n'))
    monkeypatch.setenv("MYSQL_UNIX_PORT", str(mariadb.socket))
    assert reads(slurmdbd_conf=write("dbd.conf", f"StorageHost=localhost\n{storage}"))
    monkeypatch.setenv("TRESAUDIT_DB", dump.url.replace(f":{PASSWORD}", ""))
    monkeypatch.setenv("TRESAUDIT_DB_PASSWORD", PASSWORD)
    assert reads()


def test_files_as_people_write_them(write):
    write("secret.conf", "\ufeffstoragepass = a\\#b # why\r\n")
    text = "Include secret.conf\r\n#StorageUser=no\r\nSTORAGEUSER=slurm StorageParameters=SSL_CA=/ca.pem\r\n"
    login = find_login(None, write("slurmdbd.conf", text), None)
    assert (login.user, login.password, login.ssl_ca, login.database) == ("slurm", "a#b", "/ca.pem", "slurm_acct_db")
    text = "\ufeff!includedir /x\r\n[Client]\r\npassword='a#b\\\\c'\r\nssl-mode=REQUIRED\r\n; user=no\r\n"
    login = find_login("mysql://me@db/other", None, write("my.cnf", text))
    assert (login.user, login.password, login.host, login.database) == ("me", "a#b\\c", "db", "other")
    assert login.tls == {"check_hostname": False}
    assert "a#b" not in repr(login)


@pytest.mark.parametrize("option", ["skip-ssl", "disable_ssl"])
def test_a_later_option_turns_tls_off_as_for_the_mysql_client(write, option):
    assert find_login(None, None, write("my.cnf", f"[client]\nssl-ca=/ca.pem\n{option}\n")).tls is None


def test_tls(mariadb, dump):
    mariadb.sql(f"create user tls@localhost require ssl; grant select on {dump.name}.* to tls@localhost")
    url = f"mysql://tls@127.0.0.1:{mariadb.port}/{dump.name}"
    assert reads(db=f"{url}?ssl_ca={mariadb.folder}/cert.pem")
    with pytest.raises(TresauditError, match="certificate verify failed"):
        reads(db=f"{url}?ssl_capath={mariadb.folder}/data")
    with pytest.raises(TresauditError, match="TLS files"):
        reads(db=f"{url}?ssl_ca={mariadb.folder}/absent.pem")


@pytest.mark.parametrize(
    "url",
    [
        f"audit:{PASSWORD}@host/db",
        f"mysql://audit:{PASSWORD}/db",
        f"mysql://audit:a@{PASSWORD}@host/db",
        f"mysql://audit:{PASSWORD}@host:port/db",
        f"postgresql://audit:{PASSWORD}@host/db",
        f"mysql://audit@host/db?{PASSWORD}=1",
        f"mysql://audit@host/db?port={PASSWORD}",
    ],
)
def test_a_bad_url_is_not_quoted(url):
    with pytest.raises(TresauditError) as raised:
        find_login(url, None, None)
    assert PASSWORD not in str(raised.value)
    assert raised.value.__context__ is None


URL = f"mysql+pymysql://audit:{PASSWORD}@localhost/db?unix_socket=absent"
OPTIONS = ("--store", "--html", "--scontrol", "--db-option-file", "--format")


@pytest.mark.parametrize(
    "arguments",
    [[URL], ["audit", URL], ["checks", "a", URL], ["audit", f"--config={URL}"]]
    + [["audit", "jobs", option, URL] for option in OPTIONS],
)
def test_a_url_in_place_of_a_name_is_neither_shown_nor_made_a_file(arguments, write, tmp_path, monkeypatch):
    monkeypatch.chdir(write("jobs", "JobID\n1\n").parent)
    said = refusal(*arguments)
    assert ("only --db" in said, PASSWORD in said, len(list(tmp_path.iterdir()))) == (True, False, 1)


@pytest.mark.parametrize("url", [URL, URL.replace("@", "/a b@c@"), f"mariadb://localhost/db?password={PASSWORD}"])
def test_no_traceback_of_the_library_shows_a_password(url, write, monkeypatch):
    monkeypatch.chdir(write("jobs", "JobID\n1\n").parent)
    for call in (
        lambda: tresaudit.read_records(url),
        lambda: tresaudit.read_records("jobs", config=url),
        lambda: tresaudit.read_records("jobs", starttime=url + "x" * 60),
        lambda: tresaudit.read_records(db_option_file=url),
        lambda: tresaudit.run_audit("jobs", scontrol=url),
        lambda: tresaudit.run_audit("jobs", store=url),
        lambda: tresaudit.open_store(url).jobs,
    ):
        with pytest.raises(TresauditError) as raised:
            call()
        assert PASSWORD not in "".join(traceback.format_exception(raised.value))


def test_a_login_that_needs_a_missing_package_names_it(monkeypatch):
    """MariaDB lacks MySQL 8's login, so this raises what PyMySQL then does."""

    def connect(**_):
        raise RuntimeError("'cryptography' package is required for sha256_password or caching_sha2_password")

    monkeypatch.setattr("pymysql.connect", connect)
    assert "pip install 'PyMySQL[rsa]'" in refusal("audit", "--db", URL)


def test_the_password_is_in_no_output(dump, tmp_path):
    done = run("audit", *dump.arguments, "--store", tmp_path / "store", "--format", "json")
    assert dump.name in done.stdout
    assert PASSWORD not in done.stdout + done.stderr
    assert not any(PASSWORD.encode() in content for content in contents(tmp_path / "store").values())
    for table in "jobs", "steps", "findings", "audits":
        assert PASSWORD not in str(queried(f"from {table}", store=tmp_path / "store"))


def test_failures_name_their_cause_and_leave_the_store(mariadb, dump, tmp_path, monkeypatch):
    store = tmp_path / "store"
    audited(store=store, **dump.options)
    before = contents(store)
    mariadb.sql(f"create user part@localhost identified by '{PASSWORD}'")
    dump.sql("grant select on cluster_table to part@localhost; grant select on lab_job_table to part@localhost")
    for url, cause in (
        (dump.url.replace(PASSWORD, PASSWORD + "x"), "Access denied"),
        (dump.url.replace("audit", "part"), "GRANT SELECT"),
        (dump.url + "-absent", "check that the server is up"),
    ):
        said = refusal("audit", "--db", url, "--store", store)
        assert cause in said
        assert PASSWORD not in said

    def names_then_lose_the_connection(server):
        monkeypatch.setattr(reader, "tres_names", lose_the_connection)
        return tres_names(server)

    def lose_the_connection(server):
        mariadb.sql("kill user audit")
        return tres_names(server)

    tres_names = reader.tres_names
    monkeypatch.setattr(reader, "JOBS_IN_A_PAGE", 50)
    monkeypatch.setattr(reader, "tres_names", names_then_lose_the_connection)
    with pytest.raises(TresauditError, match="connection was lost"):
        audited(store=store, **dump.options)
    assert contents(store) == before


def test_a_locked_table_and_a_silent_server_time_out(mariadb, dump):
    with mariadb.connect() as other:
        other.query(f"lock table {dump.name}.lab_step_table write")
        with pytest.raises(TresauditError, match="raise --timeout"):
            reads(db=dump.url, timeout=0.5)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(TresauditError, match="timed out"):
        reads(db=f"mysql://audit@127.0.0.1:{silent.getsockname()[1]}/db", timeout=0.1)


def test_a_job_and_its_steps_are_of_one_moment(mariadb, monkeypatch):
    dump, fetch = mariadb.load(NEWEST), reader.fetch_packed

    def end_the_job_after_its_steps_are_read(server, query, *args, **parts):
        rows = fetch(server, query, *args, **parts)
        dump.sql(f"update lab_job_table set state = 3, time_end = {dump.taken} where id_job = 155")
        return rows

    monkeypatch.setattr(reader, "fetch_packed", end_the_job_after_its_steps_are_read)
    states = "select state from jobs union select state from steps where step = 'batch'"
    assert queried(states, db=dump.url, jobs="155") == [("RUNNING",)]


def test_a_deleted_cluster_without_a_grant_is_not_left_out_unsaid(mariadb, write, tmp_path):
    dump = mariadb.load(NEWEST)
    dump.sql(f"create user some@localhost identified by '{PASSWORD}'")
    dump.sql("; ".join(f"grant select on {table} to some@localhost" for (table,) in dump.sql("show tables")))
    dump.sql("insert ignore into cluster_table (creation_time, name, deleted) values (1, 'old', 1)")
    assert "deleted cluster" not in run("query", "from jobs limit 0", *dump.arguments).stderr
    dump.sql("create table old_job_table like lab_job_table")
    source = ["--db", dump.url.replace("audit", "some"), "-j", "1"]
    assert "jobs of the deleted cluster old are left out" in run("query", "from jobs", *source).stderr
    assert "GRANT SELECT" in refusal("audit", *source, "-M", "old")

    period = ["-S", f"uts{dump.taken - 86400}", "-E", f"uts{dump.taken}", "--as-of", f"uts{dump.taken}"]
    run("audit", *source[:2], *period, "--as-slice", "--store", tmp_path / "slice")
    run("merge", tmp_path / "slice", "--store", tmp_path / "store", *period[-2:])
    closing = ["bill", "--store", tmp_path / "store", *period, "--close"]
    assert "does not cover old" in refusal(*closing)
    retired = ["--config", write("config", "[store]\nretired_clusters = { old = 2020-01-01 }")]
    assert "is now closed" in run(*closing, *retired).stderr
    assert "deleted cluster" not in run("bill", *source[:2], *period, *retired).stderr


def test_an_account_that_is_out_of_queries_gets_one_line(mariadb, dump):
    mariadb.sql(f"create user few@localhost identified by '{PASSWORD}' with max_queries_per_hour 20")
    dump.sql("grant select on * to few@localhost")
    done = run_process("audit", "--db", dump.url.replace("audit", "few"), "-j", "1")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
