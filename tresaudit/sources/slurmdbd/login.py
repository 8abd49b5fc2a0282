"""Where the database is and who logs in. No message here quotes its input, which can hold a password."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path

from sqlalchemy.engine import make_url
from sqlalchemy.exc import ArgumentError

from tresaudit.errors import TresauditError

_URL_FORM = "mysql+pymysql://USER:PASSWORD@HOST:PORT/slurm_acct_db, with any @ in the password written %40"
_SCHEMES = ("mysql", "mariadb", "mysql+pymysql", "mariadb+pymysql")
_USUAL_SOCKETS = ("/run/mysqld/mysqld.sock", "/var/lib/mysql/mysql.sock", "/run/mysql/mysql.sock")
_OPTION_GROUPS = ("client", "client-server", "client-mariadb", "tresaudit")
_OPTION = re.compile(r"""([\w-]+)\s*(?:=\s*(?:"(.*?)"|'(.*?)'|([^#]*?)))?\s*(?:#.*)?""")
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "r": "\r", "s": " ", "\\": "\\", '"': '"', "'": "'"}
_STORAGE_KEYS = {"host": "host", "port": "port", "user": "user", "pass": "password", "loc": "database"}
_NO = ("0", "false", "no", "off")


@dataclass(frozen=True)
class Login:
    """Each field is also a key of the URL's query and of an option file."""

    host: str = "localhost"
    port: str = ""
    unix_socket: str = ""
    user: str = ""
    password: str = field(default="", repr=False)
    database: str = "slurm_acct_db"
    ssl: str = ""
    ssl_ca: str = ""
    ssl_capath: str = ""
    ssl_cert: str = ""
    ssl_key: str = ""
    ssl_cipher: str = ""
    ssl_check_hostname: str = ""

    @property
    def name(self) -> str:
        return f"{self.database} at {self.socket or f'{self.host}:{self.port or 3306}'}"

    @property
    def socket(self) -> str | None:
        """As for slurmdbd and the mysql client, `localhost` is the server's socket."""
        if self.host != "localhost":
            return None
        usual = (path for path in _USUAL_SOCKETS if not self.port and Path(path).is_socket())
        return self.unix_socket or os.environ.get("MYSQL_UNIX_PORT") or next(usual, None)

    @property
    def tls(self) -> dict[str, object] | None:
        given = {
            key: value for key in ("ca", "capath", "cert", "key", "cipher") if (value := getattr(self, f"ssl_{key}"))
        }
        if self.ssl.lower() in _NO or not (given or self.ssl):
            return None
        return {**given, "check_hostname": self.ssl_check_hostname.lower() not in _NO}


_KEYS = [each.name for each in fields(Login)]


def find_login(url: str | None, slurmdbd_conf: Path | None, option_file: Path | None) -> Login:
    """Each of these overrides those before it: slurmdbd.conf, the option file, the environment, the URL."""
    layers = [
        _from_slurmdbd_conf(slurmdbd_conf) if slurmdbd_conf else {},
        _from_option_file(option_file) if option_file else {},
        {"password": os.environ.get("TRESAUDIT_DB_PASSWORD", "")},
        _from_url(url) if url else {},
    ]
    login = Login(**{key: value for layer in layers for key, value in layer.items() if value})
    if login.port and not (login.port.isdecimal() and 0 < int(login.port) < 65536):
        raise TresauditError("the database's port is not a number from 1 to 65535")
    return login


def _from_url(text: str) -> dict[str, str]:
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        url = None
    # With a second @, the end of a password could be taken for the host, and be shown.
    if url is None or url.drivername.lower() not in _SCHEMES or text.count("@") > 1:
        raise TresauditError(f"the database's URL cannot be read; write it as {_URL_FORM}")
    options = {key: values[-1] for key, values in url.normalized_query.items() if key != "charset"}
    if not set(options) <= set(_KEYS):
        raise TresauditError(f"the database's URL has an unknown option; those known are {', '.join(_KEYS)}")
    parts = {"host": url.host, "port": url.port, "user": url.username, "password": url.password}
    given = {key: str(value) for key, value in {**parts, "database": url.database}.items() if value} | options
    return given | ({"host": "localhost"} if "unix_socket" in options else {})


def _from_option_file(path: Path) -> dict[str, str]:
    options, group = {}, None
    for line in _lines(path):
        if header := re.match(r"\[(.*?)\]", line):
            group = header[1].strip().lower()
        elif group in _OPTION_GROUPS and (found := _OPTION.fullmatch(line)):
            key = found[1].lower().replace("-", "_").removeprefix("loose_")
            value = next((value for value in found.groups()[1:] if value is not None), "1" * (key == "ssl"))
            if key in ("skip_ssl", "disable_ssl"):
                key, value = "ssl", "0"
            key = {"socket": "unix_socket", "ssl_verify_server_cert": "ssl_check_hostname"}.get(key, key)
            options[key] = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[0]), value)
    if options.get("ssl_mode", "").lower().startswith(("required", "verify")):
        options |= {"ssl": "1", "ssl_check_hostname": str(options["ssl_mode"].lower() == "verify_identity")}
    if not (known := {key: value for key, value in options.items() if key in _KEYS}):
        raise TresauditError(f"{path} has no login under [client]; give a MySQL option file in UTF-8")
    return known


def _from_slurmdbd_conf(path: Path) -> dict[str, str]:
    storage = _storage_settings(path, frozenset())
    if not storage:
        raise TresauditError(f"{path} has no Storage* keys; give slurmdbd.conf, not slurm.conf")
    if "passscript" in storage and "pass" not in storage and not os.environ.get("TRESAUDIT_DB_PASSWORD"):
        raise TresauditError(f"{path} has StoragePassScript, which is not run; set TRESAUDIT_DB_PASSWORD")
    login = {name: storage[key] for key, name in _STORAGE_KEYS.items() if key in storage}
    if login.get("host", "localhost") == "localhost" and login.get("port") == "3306":
        del login["port"]
    for parameter in storage.get("parameters", "").split(","):
        key, _, value = parameter.partition("=")
        if key.lower() in _KEYS:
            login[key.lower()] = value
    return login


def _storage_settings(path: Path, including: frozenset[Path]) -> dict[str, str]:
    if path.resolve() in including:
        raise TresauditError(f"{path} includes itself")
    settings: dict[str, str] = {}
    for line in _lines(path):
        line = re.sub(r"\\(.)|#.*", r"\1", line).strip()
        if included := re.fullmatch(r"include\s+(.+)", line, re.I):
            settings |= _storage_settings(path.parent / included[1], including | {path.resolve()})
        for key, quoted, plain in re.findall(r'(\w+)\s*=\s*(?:"([^"]*)"|(\S*))', line):
            if key.lower().startswith("storage"):
                settings[key.lower().removeprefix("storage")] = quoted or plain
    return settings


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()]
