"""What slurmdbd's rows show and sacct repairs or hides."""

from tresaudit.checks.needs import Need
from tresaudit.loading.load import Loaded

NEEDS = {"tables": Need("source = 'db'", "sacct repairs or hides these rows; read the tables with --db")}


def load(loaded: Loaded) -> None:
    loaded.db.run("evidence/table_notes")
