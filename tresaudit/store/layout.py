"""The names in a store's folder."""

UNKNOWN_DAY = "unknown"
MANIFEST, MANIFEST_COPY = "store.json", "store.copy.json"
REPORT = "report.html"
INVENTORY, SET_ASIDE = "inventory", "damaged"
LOCK = ".lock"
STAGING, COMMITTED = ".tresaudit-staging", ".committed"
DROPPED = f"{COMMITTED}/dropped"
"""Lists the files that a commit removes."""
DATA_FILES = "day=*/data.parquet"


def file_of(table: str, day: str) -> str:
    return f"{table}/day={day}/data.parquet"


def table_of(name: str) -> str:
    return name.partition("/")[0]


def day_of(name: str) -> str:
    return name.split("/")[1].removeprefix("day=")
