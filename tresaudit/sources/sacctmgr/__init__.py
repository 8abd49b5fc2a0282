"""What sacctmgr lists besides jobs. To read another listing, declare its table and add a `Kind` here."""

from tresaudit.sources.sacctmgr.accounts import ASSOCIATIONS, QOS
from tresaudit.sources.sacctmgr.events import EVENT

KINDS = {kind.table.name: kind for kind in (ASSOCIATIONS, QOS, EVENT)}
